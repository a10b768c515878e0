"""A photo as a search returns it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from sqlalchemy import ColumnElement, Connection

from searchlite import paths
from searchlite.errors import UnreadablePhoto
from searchlite.store import files, folders


@dataclass(frozen=True)
class Photo:
    id: int
    path: Path
    copies: tuple[Path, ...]  # other files with the same bytes
    offline: bool  # its drive is unplugged
    width: int
    height: int
    size: int  # in bytes
    taken: datetime | None
    taken_from: str | None  # exif, takeout, name or file
    camera: str | None
    latitude: float | None
    longitude: float | None


@dataclass(frozen=True)
class Hit(Photo):
    score: float  # a cosine
    match: bool  # False: only among the nearest
    reason: str  # "caption" where its captions hold the query's words, else "meaning"


def describe(
    connection: Connection, photo_ids: Sequence[int], condition: ColumnElement[bool] | None = None
) -> dict[int, Photo]:
    """Each photo under the name of a file that meets `condition` and, if it can be, is online."""
    presence = folders.presence(connection)

    def offline(path: bytes) -> bool:
        return presence.offline_at(path) is not None

    described = {}
    for photo_id, rows in files.locations(connection, photo_ids, condition).items():
        first, *others = sorted(rows, key=lambda row: (not row.wanted, offline(row.path), row.path))
        described[photo_id] = Photo(
            photo_id,
            paths.as_path(first.path),
            tuple(paths.as_path(row.path) for row in others),
            offline(first.path),
            first.width,
            first.height,
            first.size,
            first.taken,
            first.taken_from,
            first.camera,
            first.latitude,
            first.longitude,
        )
    return described


def newest(
    connection: Connection, k: int, offset: int, condition: ColumnElement[bool] | None
) -> list[Photo]:
    photo_ids = files.newest(connection, condition, offset + k)[offset:]
    described = describe(connection, photo_ids, condition)
    return [described[photo_id] for photo_id in photo_ids]


def one(connection: Connection, photo_id: int) -> Photo:
    if photo := describe(connection, [photo_id]).get(photo_id):
        return photo
    raise UnreadablePhoto("That photo is not in the library any more.")
