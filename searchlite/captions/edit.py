"""Adds, lists, removes and exports the captions of a library's photos."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from searchlite.captions.references import PhotoRef, photo_ids
from searchlite.disk import atomic
from searchlite.errors import SearchliteError, UsageError
from searchlite.formats.captions.files import write_captions
from searchlite.formats.text import MAX_CAPTION, as_typed, tidy
from searchlite.model.heads import name_key
from searchlite.paths import StrPath
from searchlite.store import captions, files, heads, photos, rejections
from searchlite.store.captions import Origin, Pair
from searchlite.store.database import Database


@dataclass(frozen=True)
class Caption:
    photo_id: int
    path: Path | None  # None once prune has forgotten the file, or another photo has its name
    text: str
    origin: Origin


@dataclass(frozen=True)
class Rejection:
    photo_id: int
    path: Path | None
    text: str  # in lower case


def add(database: Database, text: str, chosen: Sequence[PhotoRef]) -> int:
    text = caption_text(text)
    with database.reading() as connection:
        pairs = [Pair(photo_id, text) for photo_id in photo_ids(connection, chosen)]
    with database.writing() as connection:
        rejections.withdraw(connection, name_key(text), (pair.photo_id for pair in pairs))
        return captions.add(connection, pairs, "typed")


def reject(database: Database, text: str, chosen: Sequence[PhotoRef]) -> int:
    """A caption that says otherwise stays, so that taking the rejection back loses nothing."""
    key = name_key(caption_text(text))
    with database.reading() as connection:
        ids = photo_ids(connection, chosen)
    with database.writing() as connection:
        return rejections.add(connection, key, ids)


def rejected(database: Database) -> list[Rejection]:
    with database.reading() as connection:
        pairs = sorted(rejections.everything(connection))
        places = files.last_paths(connection, {pair.photo_id for pair in pairs})
    return [Rejection(photo_id, places.get(photo_id), text) for photo_id, text in pairs]


def rename(database: Database, old: str, new: str) -> int:
    old, new = caption_text(old), caption_text(new)
    with database.reading() as connection:
        if not (count := len(captions.with_text(connection, old, only_listed=True))):
            raise SearchliteError(f"No photo has the caption {old}. `caption list` shows them.")
    if old != new:
        with database.writing() as connection:
            captions.rename(connection, old, new)
            rejections.rename(connection, name_key(old), name_key(new))
            heads.rename(connection, old, new)
    return count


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
        key = name_key(text or "")
        refused = set(rejections.photos_for(connection, [key]))
        undone = rejections.withdraw(connection, key, ids or None)
        if ids:  # from a photo that was rejected, only the rejection goes
            having = captions.of_photos(connection, set(ids) - refused)
            doomed = [c for c in having if text in (None, c.text)]
            count = len(doomed)
        else:  # also from the originals that edits stand in for
            doomed = captions.with_text(connection, text or "", only_listed=False)
            count = len(captions.with_text(connection, text or "", only_listed=True))
        captions.remove(connection, doomed)
    return count + undone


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
        raise UsageError(f"A caption needs from 1 to {MAX_CAPTION:,} characters.", code="caption")
    return text
