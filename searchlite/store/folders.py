"""Queries on the folders that a library covers."""

from collections.abc import Iterable, Mapping

from sqlalchemy import Connection, Table, bindparam, delete, insert, select

from searchlite.disk.presence import Identity, Presence
from searchlite.store import schema
from searchlite.store.clauses import beneath
from searchlite.store.schema import folders


def roots(connection: Connection) -> list[bytes]:
    return sorted(connection.scalars(select(schema.roots.c.path)))


def set_roots(connection: Connection, wanted: Iterable[bytes]) -> None:
    _replace(connection, schema.roots, wanted)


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
