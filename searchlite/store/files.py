"""Queries on files and the photos that they hold."""

import os
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    Select,
    bindparam,
    delete,
    exists,
    func,
    select,
    true,
    update,
)
from sqlalchemy.dialects.sqlite import insert

from searchlite import paths
from searchlite.store.clauses import PRESENT, among, beneath, having_any
from searchlite.store.schema import files, photos, sketches

Values = dict[str, Any]
Stamps = dict[bytes, tuple[bytes, str]]


def stamps(connection: Connection, root: bytes) -> Stamps:
    """The stamp and state of each file beneath `root` that was there at the last look."""
    query = select(files.c.path, files.c.stamp, files.c.state)
    rows = connection.execute(query.where(beneath(files.c.path, root) | (files.c.path == root)))
    return {path: (stamp, state) for path, stamp, state in rows if state != "missing"}


def photos_by_digest(connection: Connection, digests: Sequence[bytes]) -> dict[bytes, Row[Any]]:
    rows = having_any(connection, select(photos), photos.c.digest, digests)
    return {row.digest: row for row in rows}


def digests_of(connection: Connection, photo_ids: Iterable[int]) -> dict[int, bytes]:
    query = select(photos.c.id, photos.c.digest).where(among(photos.c.id, photo_ids))
    return dict(connection.execute(query).all())


def by_path(connection: Connection, wanted: Sequence[bytes]) -> dict[bytes, Row[Any]]:
    query = select(*files.c["path", "photo_id", "state", "stamp", "problem"])
    return {row.path: row for row in having_any(connection, query, files.c.path, wanted)}


def file_at(connection: Connection, spellings: Sequence[bytes]) -> Row[Any] | None:
    """The file that is known by one of these names, if it has ever held a photo."""
    rows = by_path(connection, spellings)
    return next((rows[p] for p in spellings if p in rows and rows[p].photo_id), None)


def named(connection: Connection, names: Container[bytes]) -> dict[bytes, int]:
    """The present files that have one of `names`, in any folder. Reads every path."""
    rows = connection.execute(select(files.c.path, files.c.photo_id).where(PRESENT))
    return {path: photo_id for path, photo_id in rows if os.path.basename(path) in names}


def outside(connection: Connection, roots: Sequence[bytes]) -> list[bytes]:
    found, start = list[bytes](), b""
    query = select(files.c.path)
    for low, high in sorted(map(paths.bounds, roots)):
        found += connection.scalars(query.where(files.c.path >= start, files.c.path < low))
        start = max(start, high)
    return [*found, *connection.scalars(query.where(files.c.path >= start))]


def photos_where(connection: Connection, condition: ColumnElement[bool]) -> dict[bytes, int]:
    rows = connection.execute(select(files.c.path, files.c.photo_id).where(condition))
    return {row.path: row.photo_id for row in rows}


def last_paths(connection: Connection, photo_ids: Iterable[int]) -> dict[int, Path]:
    """A file of each photo: a present one if there is any."""
    query = select(files.c.photo_id, files.c.path).where(among(files.c.photo_id, photo_ids))
    rows = connection.execute(query.order_by(PRESENT, files.c.path.desc()))
    return {row.photo_id: paths.as_path(row.path) for row in rows}


def with_sketches(connection: Connection, photo_ids: Iterable[int]) -> Sequence[Row[Any]]:
    query = select(photos, sketches.c.pixels).join(sketches).where(among(photos.c.id, photo_ids))
    return connection.execute(query).all()


def eligible(connection: Connection, condition: ColumnElement[bool] | None = None) -> list[int]:
    """The photo of each present file that meets `condition`, so a photo may come twice."""
    return list(connection.scalars(_eligible(condition)))


def count_eligible(
    connection: Connection, condition: ColumnElement[bool] | None, up_to: int
) -> int:
    first = _eligible(condition).limit(up_to).subquery()
    return connection.execute(select(func.count()).select_from(first)).scalar_one()


def _eligible(condition: ColumnElement[bool] | None) -> Select[int]:
    return select(files.c.photo_id).where(PRESENT, true() if condition is None else condition)


def eligible_among(
    connection: Connection, photo_ids: Iterable[int], condition: ColumnElement[bool] | None = None
) -> list[int]:
    # The condition is selected and not required, or SQLite might start from its index instead.
    query = select(files.c.photo_id, true() if condition is None else condition)
    rows = connection.execute(query.where(among(files.c.photo_id, photo_ids), PRESENT))
    return [photo_id for photo_id, wanted in rows if wanted]


def newest(connection: Connection, condition: ColumnElement[bool] | None, count: int) -> list[int]:
    query = _eligible(condition)
    distinct: dict[int, None] = {}
    with connection.scalars(query.order_by(files.c.taken.desc(), files.c.photo_id.desc())) as rows:
        while len(distinct) < count and (part := rows.fetchmany(count)):
            distinct.update(dict.fromkeys(part))
    return list(distinct)[:count]


def repeated_photos(connection: Connection) -> list[int]:
    query = select(files.c.photo_id).where(PRESENT).group_by(files.c.photo_id)
    return list(connection.scalars(query.having(func.count() > 1)))


def add_photos(connection: Connection, rows: list[Values]) -> None:
    if rows:
        connection.execute(insert(photos).on_conflict_do_nothing(), rows)


def add_sketches(connection: Connection, rows: list[Values]) -> None:
    if rows:
        connection.execute(insert(sketches).on_conflict_do_nothing(), rows)


def put(connection: Connection, rows: list[Values]) -> None:
    """Adds files, or updates the given columns of those that are known."""
    if rows:
        statement = insert(files)
        changes = {name: statement.excluded[name] for name in rows[0] if name != "path"}
        whole = [row | {"comparable": paths.comparable(row["path"])} for row in rows]
        connection.execute(statement.on_conflict_do_update(["path"], set_=changes), whole)


def mark_missing(connection: Connection, gone: Iterable[bytes]) -> None:
    here = files.c.path == bindparam("gone")
    if rows := [{"gone": path} for path in gone]:
        # Of a file that never held a photo there is nothing to keep.
        connection.execute(delete(files).where(here, files.c.photo_id.is_(None)), rows)
        connection.execute(update(files).where(here).values(state="missing", problem=None), rows)


def read_again(connection: Connection, file_paths: Iterable[bytes]) -> None:
    """At the next ingest that finds them."""
    if rows := [{"file": path} for path in file_paths]:
        here = files.c.path == bindparam("file")
        connection.execute(update(files).where(here).values(stamp=b""), rows)


def found_elsewhere(connection: Connection, folder: bytes, offline: Sequence[bytes]) -> int:
    """How many files beneath `folder` have a copy that is beneath none of `offline`."""
    copies = files.alias()
    copied = exists().where(
        copies.c.photo_id == files.c.photo_id,
        copies.c.state == "present",
        *(~beneath(copies.c.path, other) for other in offline),
    )
    return count(connection, PRESENT & beneath(files.c.path, folder) & copied)


def locations(
    connection: Connection, photo_ids: Iterable[int], condition: ColumnElement[bool] | None = None
) -> dict[int, list[Row[Any]]]:
    """Each photo's files. `wanted` says which of them meet `condition`."""
    query = (
        select(files, photos.c.width, photos.c.height, photos.c.camera, photos.c.digest)
        .add_columns(func.coalesce(true() if condition is None else condition, 0).label("wanted"))
        .join(photos)
        .where(among(files.c.photo_id, photo_ids), PRESENT)
    )
    found = defaultdict(list)
    for row in connection.execute(query):
        found[row.photo_id].append(row)
    return found


def problems(connection: Connection) -> list[tuple[bytes, str]]:
    query = select(files.c.path, files.c.problem).where(files.c.problem.is_not(None))
    return [(path, problem) for path, problem in connection.execute(query.order_by(files.c.path))]


def count(connection: Connection, condition: ColumnElement[bool]) -> int:
    return connection.execute(select(func.count()).where(condition)).scalar_one()


def count_photos(connection: Connection) -> int:
    distinct = select(files.c.photo_id).where(PRESENT).distinct()
    return connection.execute(select(func.count()).select_from(distinct.subquery())).scalar_one()


def any_present(connection: Connection) -> bool:
    return connection.scalar(select(files.c.id).where(PRESENT).limit(1)) is not None
