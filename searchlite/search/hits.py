"""A photo as a search returns it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path

from sqlalchemy import ColumnElement, Connection

from searchlite import paths
from searchlite.photos.scan import is_offline
from searchlite.store import files, settings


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


def describe(
    connection: Connection, photo_ids: Sequence[int], condition: ColumnElement[bool] | None = None
) -> dict[int, Photo]:
    """Each photo under the name of a file that meets `condition` and, if it can be, is online."""
    roots, root_is_offline = settings.roots(connection), cache(is_offline)

    def offline(path: bytes) -> bool:
        root = paths.nearest(path, roots)
        return root is not None and root_is_offline(root)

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
