"""Queries on the folders that a library covers."""

import os
from collections.abc import Iterable, Mapping

from sqlalchemy import (
    Connection,
    LargeBinary,
    Table,
    Text,
    bindparam,
    cast,
    delete,
    exists,
    insert,
    select,
)

from searchlite.disk.presence import Identity, Presence
from searchlite.store import schema
from searchlite.store.clauses import PRESENT, beneath
from searchlite.store.schema import folders


def roots(connection: Connection) -> list[bytes]:
    return sorted(connection.scalars(select(schema.roots.c.path)))


def set_roots(connection: Connection, wanted: Iterable[bytes]) -> None:
    _replace(connection, schema.roots, wanted)


def with_photos(connection: Connection) -> list[bytes]:
    """The roots, and the folders beneath them that held photos at the last look."""
    path, files = folders.c.path, schema.files
    low, high = (
        cast(cast(path, Text).concat(end), LargeBinary) for end in (os.sep, chr(ord(os.sep) + 1))
    )
    holds = exists().where(files.c.path >= low, files.c.path < high, PRESENT)
    return sorted({*roots(connection), *connection.scalars(select(path).where(holds))})


def labelled(connection: Connection) -> list[bytes]:
    return sorted(connection.scalars(select(schema.labelled_folders.c.path)))


def set_labelled(connection: Connection, wanted: Iterable[bytes]) -> None:
    _replace(connection, schema.labelled_folders, wanted)


def presence(connection: Connection, covered: list[bytes] | None = None) -> Presence:
    """To be used while `connection` is open. `covered` stands in for the stored roots."""

    def remembered(folder: bytes) -> Identity | None:
        query = select(folders.c.inode, folders.c.mounted).where(folders.c.path == folder)
        row = connection.execute(query).first()
        return Identity(*row) if row else None

    return Presence(roots(connection) if covered is None else covered, remembered)


def identities(connection: Connection, top: bytes) -> dict[bytes, Identity]:
    query = select(folders).where(beneath(folders.c.path, top) | (folders.c.path == top))
    return {row.path: Identity(row.inode, row.mounted) for row in connection.execute(query)}


def set_identities(connection: Connection, changes: Mapping[bytes, Identity | None]) -> None:
    """None forgets a folder."""
    if changes:
        here = folders.c.path == bindparam("folder")
        connection.execute(delete(folders).where(here), [{"folder": path} for path in changes])
    if rows := [{"path": path, **new._asdict()} for path, new in changes.items() if new]:
        connection.execute(insert(folders), rows)


def _replace(connection: Connection, table: Table, wanted: Iterable[bytes]) -> None:
    connection.execute(delete(table))
    if rows := [{"path": path} for path in set(wanted)]:
        connection.execute(insert(table), rows)
