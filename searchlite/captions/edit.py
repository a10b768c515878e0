"""Adds, lists, removes and exports the captions of a library's photos."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from searchlite.captions.references import PhotoRef, photo_ids
from searchlite.disk import atomic
from searchlite.errors import UsageError
from searchlite.formats.captions.files import write_captions
from searchlite.formats.text import MAX_CAPTION, as_typed, tidy
from searchlite.paths import StrPath
from searchlite.store import captions, files, photos
from searchlite.store.captions import Origin, Pair
from searchlite.store.database import Database


@dataclass(frozen=True)
class Caption:
    photo_id: int
    path: Path | None  # None once prune has forgotten the file, or another photo has its name
    text: str
    origin: Origin


def add(database: Database, text: str, chosen: Sequence[PhotoRef]) -> int:
    text = caption_text(text)
    with database.reading() as connection:
        pairs = [Pair(photo_id, text) for photo_id in photo_ids(connection, chosen)]
    with database.writing() as connection:
        return captions.add(connection, pairs, "typed")


def listed(database: Database, chosen: Sequence[PhotoRef]) -> list[Caption]:
    with database.reading() as connection:
        ids = photo_ids(connection, chosen)
        rows = captions.of_photos(connection, ids) if ids else captions.listed(connection)
        places = files.last_paths(connection, {row.photo_id for row in rows})
    return [Caption(row.photo_id, places.get(row.photo_id), row.text, row.origin) for row in rows]


def remove(database: Database, chosen: Sequence[PhotoRef], text: str | None) -> int:
    if not chosen and text is None:
        raise UsageError("Name the photos, the caption's text, or both.")
    text = text and tidy(as_typed(text))
    with database.reading() as connection:
        ids = photo_ids(connection, chosen)
    with database.writing() as connection:
        if ids:
            doomed = [c for c in captions.of_photos(connection, ids) if text in (None, c.text)]
            count = len(doomed)
        else:  # also from the originals that edits stand in for
            doomed = captions.with_text(connection, text or "", only_listed=False)
            count = len(captions.with_text(connection, text or "", only_listed=True))
        captions.remove(connection, doomed)
    return count


def export(database: Database, file: StrPath) -> int:
    everything, target = listed(database, ()), Path(file).expanduser()
    with database.reading() as connection:
        digests = photos.digests_of(connection, {caption.photo_id for caption in everything})
    rows = [(c.path, c.text, digests[c.photo_id]) for c in everything if c.path]
    with atomic.creating(target) as draft, draft.open("wb") as output:
        write_captions(output, target, rows)
    return len(rows)


def caption_text(typed: str) -> str:
    if not 0 < len(text := tidy(as_typed(typed))) <= MAX_CAPTION:
        raise UsageError(f"A caption needs from 1 to {MAX_CAPTION:,} characters.")
    return text
