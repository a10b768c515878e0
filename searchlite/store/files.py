"""Queries on files: where each photo is, or was."""

import os
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from sqlalchemy import (
    ColumnElement,
    Connection,
    Integer,
    Select,
    Text,
    bindparam,
    cast,
    delete,
    exists,
    func,
    select,
    update,
)
from sqlalchemy.dialects.sqlite import insert

from searchlite import paths
from searchlite.formats.dates import TakenFrom
from searchlite.store.clauses import PRESENT, among, beneath, having_any
from searchlite.store.schema import files, photos, places
from searchlite.store.selection import EVERYTHING, Selection, condition
from searchlite.vectors import Ids

State = Literal["present", "missing", "skipped", "other"]
Stamps = dict[bytes, tuple[bytes, State]]


class Known(NamedTuple):
    path: bytes
    stamp: bytes
    state: State
    problem: str | None
    photo_id: int | None  # the last that was read here


class Present(NamedTuple):
    path: bytes
    stamp: bytes
    photo_id: int
    size: int
    taken: datetime | None
    taken_from: TakenFrom | None
    latitude: float | None = None
    longitude: float | None = None


class Failed(NamedTuple):
    path: bytes
    stamp: bytes
    state: State
    problem: str | None


class Location(NamedTuple):
    path: bytes
    size: int
    taken: datetime | None
    taken_from: TakenFrom | None
    latitude: float | None
    longitude: float | None
    width: int
    height: int
    camera: str | None
    digest: bytes
    kind: str
    duration: float | None
    place: str | None
    place_en: str | None
    selected: bool


class Named(NamedTuple):
    id: int
    photo_id: int
    path: bytes
    latitude: float | None
    longitude: float | None
    place_id: int | None


def stamps(connection: Connection, root: bytes) -> Stamps:
    """The stamp and state of each file beneath `root` that was there at the last look."""
    query = select(files.c.path, files.c.stamp, files.c.state)
    rows = connection.execute(query.where(beneath(files.c.path, root) | (files.c.path == root)))
    return {path: (stamp, state) for path, stamp, state in rows if state != "missing"}


def by_path(connection: Connection, wanted: Sequence[bytes]) -> dict[bytes, Known]:
    rows = having_any(connection, select(*files.c[Known._fields]), files.c.path, wanted)
    return {row.path: Known(*row) for row in rows}


def at_paths(connection: Connection, wanted: Sequence[bytes]) -> list[Named]:
    rows = having_any(connection, select(*files.c[Named._fields]), files.c.path, wanted)
    return list(map(Named._make, rows))


def of_photos(connection: Connection, photo_ids: Iterable[int]) -> list[Named]:
    query = select(*files.c[Named._fields]).where(among(files.c.photo_id, photo_ids))
    return list(map(Named._make, connection.execute(query)))


def present_of(connection: Connection, photo_ids: Iterable[int]) -> dict[int, list[Known]]:
    query = select(*files.c[Known._fields]).where(among(files.c.photo_id, photo_ids), PRESENT)
    found = defaultdict(list)
    for row in connection.execute(query):
        found[row.photo_id].append(Known(*row))
    return found


def years(connection: Connection) -> range:
    """From the oldest file's to the newest's."""
    first, last = (connection.scalar(select(end(files.c.taken))) for end in (func.min, func.max))
    return range(first.year, last.year + 1) if first and last else range(0)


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


def photos_beneath(connection: Connection, folder: bytes) -> dict[bytes, int]:
    query = select(files.c.path, files.c.photo_id).where(PRESENT, beneath(files.c.path, folder))
    return dict(connection.execute(query).all())


def last_paths(connection: Connection, photo_ids: Iterable[int]) -> dict[int, Path]:
    """A file of each photo: a present one if there is any."""
    query = select(files.c.photo_id, files.c.path).where(among(files.c.photo_id, photo_ids))
    rows = connection.execute(query.order_by(PRESENT, files.c.path.desc()))
    return {row.photo_id: paths.as_path(row.path) for row in rows}


def locations(
    connection: Connection, photo_ids: Iterable[int], wanted: Selection = EVERYTHING
) -> dict[int, list[Location]]:
    """Each photo's present files."""
    query = (
        select(files.c.photo_id, *files.c[Location._fields[:6]], *photos.c[Location._fields[6:12]])
        .add_columns(places.c.korean, places.c.english, func.coalesce(condition(wanted), 0))
        .select_from(files.join(photos).outerjoin(places))
        .where(among(files.c.photo_id, photo_ids), PRESENT)
    )
    found = defaultdict(list)
    for photo_id, *columns in connection.execute(query):
        found[photo_id].append(Location(*columns))
    return found


def eligible(connection: Connection, wanted: Selection = EVERYTHING) -> list[int]:
    """The photo of each present file that is wanted, so a photo may come twice."""
    return list(connection.scalars(_eligible(wanted)).all())


def few_eligible(connection: Connection, wanted: Selection, fewer_than: int) -> list[int] | None:
    """None if there are more."""
    found = list(connection.scalars(_eligible(wanted).limit(fewer_than)).all())
    return found if len(found) < fewer_than else None


def count_eligible(connection: Connection, wanted: Selection, up_to: int) -> int:
    first = _eligible(wanted).limit(up_to).subquery()
    return connection.execute(select(func.count()).select_from(first)).scalar_one()


def eligible_among(
    connection: Connection, photo_ids: Iterable[int], wanted: Selection = EVERYTHING
) -> list[int]:
    # The condition is selected and not required, or SQLite might start from its index instead.
    query = select(files.c.photo_id, condition(wanted))
    rows = connection.execute(query.where(among(files.c.photo_id, photo_ids), PRESENT)).all()
    return [photo_id for photo_id, passes in rows if passes]


def newest(connection: Connection, wanted: Selection, count: int | None) -> list[int]:
    query = _eligible(wanted).order_by(files.c.taken.desc(), files.c.photo_id.desc())
    distinct: dict[int, None] = {}
    with connection.scalars(query) as photo_ids:
        for photo_id in photo_ids:
            if len(distinct) == count:
                break
            distinct[photo_id] = None
    return list(distinct)


def timeline(connection: Connection, wanted: Selection, count: int | None) -> tuple[Ids, Ids]:
    """The photos as `newest` gives them, and their months as numbers such as 202405, or 0."""
    month = func.coalesce(func.replace(func.substr(files.c.taken, 1, 7), "-", ""), 0)
    # As one number, since a million rows of two take three times as long to fetch.
    packed = (files.c.photo_id * 10**6 + cast(month, Integer)).label("packed")
    query = select(packed).where(PRESENT, condition(wanted))
    query = query.order_by(files.c.taken.desc(), files.c.photo_id.desc())
    rows = connection.scalars(query.limit(count and 10 * count))  # a photo may have many files
    ids, months = np.divmod(np.fromiter(rows, np.int64), 10**6)
    firsts = np.sort(np.unique(ids, return_index=True)[1])[:count]
    return ids[firsts], months[firsts]


def times_of(connection: Connection, photo_ids: Iterable[int], wanted: Selection) -> dict[int, str]:
    """As text that sorts by time. Of copies, the latest that is wanted."""
    query = select(files.c.photo_id, cast(files.c.taken, Text), condition(wanted))
    rows = connection.execute(query.where(among(files.c.photo_id, photo_ids), PRESENT))
    return dict(sorted((id, taken) for id, taken, passes in rows if passes and taken))


def repeated_photos(connection: Connection) -> list[int]:
    query = select(files.c.photo_id).where(PRESENT).group_by(files.c.photo_id)
    return list(connection.scalars(query.having(func.count() > 1)))


def put_present(connection: Connection, rows: Iterable[Present]) -> None:
    _put(connection, [row._asdict() | {"state": "present", "problem": None} for row in rows])


def put_failed(connection: Connection, rows: Iterable[Failed]) -> None:
    _put(connection, [row._asdict() for row in rows])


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


def problems(connection: Connection) -> list[tuple[bytes, str]]:
    query = select(files.c.path, files.c.problem).where(files.c.problem.is_not(None))
    return [(path, problem) for path, problem in connection.execute(query.order_by(files.c.path))]


def count(connection: Connection, state: State) -> int:
    return _count(connection, files.c.state == state)


def count_beneath(connection: Connection, folder: bytes) -> int:
    """Present files. The first look is quicker, but blind to another system's folded paths."""
    folded = beneath(files.c.comparable, paths.comparable(folder))
    return _count(connection, PRESENT & folded) or _count(
        connection, PRESENT & beneath(files.c.path, folder)
    )


def count_moved(connection: Connection, folder: bytes, offline: Sequence[bytes]) -> int:
    """The files beneath `folder` that have a later copy, which is beneath none of `offline`."""
    inside, copies = beneath(files.c.path, folder), files.alias()
    copied = exists().where(
        copies.c.photo_id == files.c.photo_id,
        copies.c.state == "present",
        copies.c.id > (connection.scalar(select(func.max(files.c.id)).where(inside)) or 0),
        *(~beneath(copies.c.path, other) for other in offline),
    )
    return _count(connection, PRESENT & inside & copied)


def count_photos(connection: Connection) -> int:
    distinct = select(files.c.photo_id).where(PRESENT).distinct()
    return connection.execute(select(func.count()).select_from(distinct.subquery())).scalar_one()


def any_present(connection: Connection) -> bool:
    return connection.scalar(select(files.c.id).where(PRESENT).limit(1)) is not None


def _eligible(wanted: Selection) -> Select[int]:
    return select(files.c.photo_id).where(PRESENT, condition(wanted))


def _count(connection: Connection, counted: ColumnElement[bool]) -> int:
    return connection.execute(select(func.count()).select_from(files).where(counted)).scalar_one()


def _put(connection: Connection, rows: list[dict[str, Any]]) -> None:
    """Adds files, or updates the given columns of those that are known."""
    if rows:
        statement = insert(files)
        changes = {name: statement.excluded[name] for name in rows[0] if name != "path"}
        whole = [row | {"comparable": paths.comparable(row["path"])} for row in rows]
        connection.execute(statement.on_conflict_do_update(["path"], set_=changes), whole)
