"""Adds, lists, removes and exports the captions of a library's photos."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection

from searchlite import paths
from searchlite.captions.files import write_captions
from searchlite.captions.rows import MAX_CAPTION, tidy
from searchlite.errors import SearchliteError, UsageError
from searchlite.paths import StrPath
from searchlite.store import captions, files
from searchlite.store.captions import Pair
from searchlite.store.database import Database

PhotoRef = StrPath | int  # a file, or a photo's id


@dataclass(frozen=True)
class Caption:
    photo_id: int
    path: Path | None  # None once prune has forgotten the file, or another photo has its name
    text: str
    origin: str  # typed, sidecar, embedded or folder


def add(database: Database, text: str, photos: Sequence[PhotoRef]) -> int:
    if not 0 < len(text := tidy(text)) <= MAX_CAPTION:
        raise UsageError(f"A caption needs from 1 to {MAX_CAPTION:,} characters.")
    with database.reading() as connection:
        pairs = [Pair(photo_id, text) for photo_id in _ids(connection, photos)]
    with database.writing() as connection:
        return captions.add(connection, pairs, "typed")


def listed(database: Database, photos: Sequence[PhotoRef]) -> list[Caption]:
    with database.reading() as connection:
        ids = _ids(connection, photos)
        rows = (
            captions.of_photos(connection, ids)
            if ids
            else captions.where(connection, captions.WORTH_LISTING)
        )
        places = files.last_paths(connection, {row.photo_id for row in rows})
    return [Caption(row.photo_id, places.get(row.photo_id), row.text, row.origin) for row in rows]


def remove(database: Database, photos: Sequence[PhotoRef], text: str | None) -> int:
    if not photos and text is None:
        raise UsageError("Name the photos, the caption's text, or both.")
    chosen = [c for c in listed(database, photos) if text is None or c.text == tidy(text)]
    with database.writing() as connection:
        return captions.remove(connection, [Pair(c.photo_id, c.text) for c in chosen])


def export(database: Database, file: StrPath) -> int:
    rows = [(c.path, c.text, b"") for c in listed(database, ()) if c.path]
    write_captions(Path(file).expanduser(), rows)
    return len(rows)


def _ids(connection: Connection, photos: Sequence[PhotoRef]) -> list[int]:
    def id_of(photo: PhotoRef) -> int:
        if isinstance(photo, int):
            found = photo if files.with_sketches(connection, [photo]) else None
        else:
            found = files.photo_at(connection, paths.spellings(photo))
        if found is None:
            raise SearchliteError(f"{photo} is not in the library. Ingest its folder first.")
        return found

    return [id_of(photo) for photo in photos]
