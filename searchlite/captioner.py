"""Adds, lists, removes and exports the captions of a library's photos."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row

from searchlite import paths
from searchlite.captions.files import write_captions
from searchlite.captions.rows import MAX_CAPTION, as_typed, tidy
from searchlite.errors import SearchliteError, UsageError
from searchlite.paths import StrPath
from searchlite.photos.scan import has_changed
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
    if not 0 < len(text := tidy(as_typed(text))) <= MAX_CAPTION:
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
    text = text and tidy(as_typed(text))
    chosen = [c for c in listed(database, photos) if text in (None, c.text)] if photos else []
    with database.writing() as connection:
        if not photos:
            return captions.remove_text(connection, text or "")
        return captions.remove(connection, [Pair(c.photo_id, c.text) for c in chosen])


def export(database: Database, file: StrPath) -> int:
    everything = listed(database, ())
    with database.reading() as connection:
        digests = files.digests_of(connection, {caption.photo_id for caption in everything})
    rows = [(c.path, c.text, digests[c.photo_id]) for c in everything if c.path]
    write_captions(Path(file).expanduser(), rows)
    return len(rows)


def _ids(connection: Connection, photos: Sequence[PhotoRef]) -> list[int]:
    def id_of(photo: PhotoRef) -> int:
        if isinstance(photo, int):
            if 0 < photo < 2**63 and files.digests_of(connection, [photo]):
                return photo
        elif file := files.file_at(connection, paths.spellings(photo)):
            if _holds_another(connection, file):
                raise SearchliteError(
                    f"{photo} has changed since the last ingest. Run `searchlite ingest` first."
                )
            return int(file.photo_id)
        raise SearchliteError(f"{photo} is not in the library. Ingest its folder first.")

    return [id_of(photo) for photo in photos]


def _holds_another(connection: Connection, file: Row[Any]) -> bool:
    """A file that is out of reach is taken for the photo that it last held."""
    if not os.path.isfile(file.path):
        return False
    if file.state == "present" and not has_changed(file.path, file.stamp):
        return False
    with open(file.path, "rb") as content:
        digest = hashlib.file_digest(content, "sha256").digest()
    return digest != files.digests_of(connection, [file.photo_id])[file.photo_id]
