"""Queries on photos: each distinct content, with what the passes have found in it."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy import Connection, bindparam, exists, func, select, update
from sqlalchemy.dialects.sqlite import insert

from searchlite.formats.dates import TakenFrom
from searchlite.store.clauses import among, having_any
from searchlite.store.schema import files, photos, sketches

if TYPE_CHECKING:
    from searchlite.formats.metadata import Kind

Versions = Mapping[str, int]  # of the passes that have run


class Facts(NamedTuple):
    width: int
    height: int
    taken: datetime | None = None
    taken_from: TakenFrom | None = None
    camera: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    kind: "Kind" = "photo"
    duration: float | None = None


class StoredPhoto(NamedTuple):
    id: int
    facts: Facts
    passes: Versions


class Sketch(NamedTuple):
    id: int
    width: int
    height: int
    taken: datetime | None
    camera: str | None
    pixels: bytes


def by_digest(connection: Connection, digests: Sequence[bytes]) -> dict[bytes, StoredPhoto]:
    query = select(*photos.c["digest", "id", "passes", *Facts._fields])
    rows = having_any(connection, query, photos.c.digest, digests)
    return {row[0]: StoredPhoto(row[1], Facts(*row[3:]), json.loads(row[2])) for row in rows}


def digests_of(connection: Connection, photo_ids: Iterable[int]) -> dict[int, bytes]:
    query = select(photos.c.id, photos.c.digest).where(among(photos.c.id, photo_ids))
    return dict(connection.execute(query).all())


def sketches_of(connection: Connection, photo_ids: Iterable[int]) -> list[Sketch]:
    query = select(*photos.c[Sketch._fields[:-1]], sketches.c.pixels).join(sketches)
    return list(map(Sketch._make, connection.execute(query.where(among(photos.c.id, photo_ids)))))


def of_kind(connection: Connection, photo_ids: Iterable[int], kind: "Kind") -> set[int]:
    query = select(photos.c.id, photos.c.kind).where(among(photos.c.id, photo_ids))
    return {photo_id for photo_id, own in connection.execute(query) if own == kind}


def stills_of_at_least(connection: Connection, photo_ids: Iterable[int], side: int) -> list[int]:
    large = func.max(photos.c.width, photos.c.height) >= side
    query = select(photos.c.id).where(
        among(photos.c.id, photo_ids), large, photos.c.kind != "video"
    )
    return list(connection.scalars(query))


def mark_screenshots(connection: Connection, photo_ids: Iterable[int]) -> None:
    if plain := of_kind(connection, photo_ids, "photo"):
        connection.execute(
            update(photos).where(among(photos.c.id, plain)).values(kind="screenshot")
        )


def put_facts(connection: Connection, facts: Mapping[bytes, Facts]) -> None:
    """By digest. Adds the photos that are new."""
    known = by_digest(connection, list(facts))
    if new := [{"digest": d, **f._asdict()} for d, f in facts.items() if d not in known]:
        connection.execute(insert(photos), new)
    if old := [{"photo": photo.id, **facts[d]._asdict()} for d, photo in known.items()]:
        connection.execute(update(photos).where(photos.c.id == bindparam("photo")), old)


def put_sketches(connection: Connection, pixels: Mapping[int, bytes]) -> None:
    if rows := [{"photo_id": photo_id, "pixels": grey} for photo_id, grey in pixels.items()]:
        connection.execute(insert(sketches).prefix_with("OR REPLACE"), rows)


def add_passes(connection: Connection, photo_ids: Iterable[int], run: Versions) -> None:
    _change_passes(connection, photo_ids, lambda before: {**before, **run})


def forget_pass(connection: Connection, photo_ids: Iterable[int], name: str) -> None:
    _change_passes(connection, photo_ids, lambda run: {n: run[n] for n in run if n != name})


def behind(connection: Connection, is_behind: Callable[[Versions], bool]) -> list[int]:
    """The photos that await a pass, and have a file."""
    stored = [run for run in _distinct_passes(connection) if is_behind(json.loads(run))]
    has_file = exists().where(files.c.photo_id == photos.c.id)
    query = select(photos.c.id).where(photos.c.passes.in_(stored), has_file)
    return list(connection.scalars(query)) if stored else []


def _change_passes(
    connection: Connection, photo_ids: Iterable[int], change: Callable[[Versions], Versions]
) -> None:
    these = among(photos.c.id, photo_ids)
    for before in connection.scalars(select(photos.c.passes).where(these).distinct()).all():
        if (after := _encoded(change(json.loads(before)))) != before:
            # Joined to nothing, so that SQLite starts from the ids and not from this index.
            chosen = update(photos).where(these, photos.c.passes + "" == before)
            connection.execute(chosen.values(passes=after))


def _distinct_passes(connection: Connection) -> list[str]:
    """There are only a few, so stepping through the index beats DISTINCT, which reads it all."""
    found = [""]
    while value := connection.scalar(
        select(func.min(photos.c.passes)).where(photos.c.passes > found[-1])
    ):
        found.append(value)
    return found[1:]


def _encoded(passes: Versions) -> str:
    return json.dumps(dict(passes), sort_keys=True, separators=(",", ":"))
