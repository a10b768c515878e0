"""Files that sit beside a photo and describe it."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from searchlite.formats import dates, descriptions, positions, xmp
from searchlite.formats.descriptions import Words
from searchlite.formats.metadata import XMP_MADE, XMP_TAKEN
from searchlite.formats.positions import Position
from searchlite.formats.text import MAX_CAPTION, as_text, tidy

SUFFIXES = frozenset({"caption", "json", "txt", "xmp"})
# Lightroom's masks make a sidecar of some megabytes.
_MAX_BYTES = 20_000_000
# More lines than this are a document that happens to share the photo's name.
_MAX_LINES = 50

# Google Takeout cuts a sidecar's name to this length before it adds ".json".
_TAKEOUT_NAME = 46
_COPY = re.compile(r"(.*?)(\(\d+\))?(\.[^.]*)", re.DOTALL)
# An edited copy has no JSON of its own. Its name ends in "-edited", in the account's language.
_EDITED_WORDS = (
    "edited,수정됨,편집됨,編集済み,已修改,已编辑,已編輯,bearbeitet,modifié,modificato,editado,"
    "editada,ha editado,editat,bewerkt,redigerad,redigeret,redigert,muokattu,edytowane,upraveno,"
    "upravené,szerkesztve,düzenlendi,düzenlenmiş,изменено,измененный,змінено,редактирано,uređeno,"
    "diedit,แก้ไขแล้ว,đã chỉnh sửa"
).split(",")
_EDITED = re.compile(r"-((?:[^\x00-\x40\x5b-\x60]| )+)(?=(?:\(\d+\))?\.[^.]*$)")


@dataclass(frozen=True)
class Beside:
    """What a file's sidecars say."""

    corrected: datetime | None = None  # by an XMP
    made: datetime | None = None  # an XMP's lesser date, which may be that of a scan
    takeout: datetime | None = None
    position: Position | None = None
    words: Words = Words()  # noqa: RUF009


def caption_names(photo: str) -> list[str]:
    """Like all the names here, NFC and in lower case."""
    stem = photo.rpartition(".")[0] or photo
    return [name + ending for ending in (".txt", ".caption", ".xmp") for name in (photo, stem)]


def takeout_names(photo: str) -> Iterator[str]:
    """The likeliest first."""
    yield f"{photo}.json"
    if match := _COPY.fullmatch(photo):
        stem, copy, ending = match.groups("")
        if len(stem + copy) <= _TAKEOUT_NAME:  # or it would be the first copy's name
            yield f"{photo}.supplemental-metadata"[:_TAKEOUT_NAME] + ".json"
        for name in (
            f"{stem}{ending}.supplemental-metadata",
            f"{stem}{ending}",
            stem,
            f"{stem}.supplemental-metadata",
        ):
            yield f"{name[:_TAKEOUT_NAME]}{copy}.json"


def unedited_names(photo: str, in_export: bool) -> list[str]:
    """What the photo is called of which this may be the edited copy. An edit is often a JPEG.

    In an export every other photo has its own JSON, so any word will do. A long name's is cut.
    """
    match = _EDITED.search(photo)
    if not match or not (in_export or any(word.startswith(match[1]) for word in _EDITED_WORDS)):
        return []
    stem, _, ending = _EDITED.sub("", photo).rpartition(".")
    return [f"{stem}.{one}" for one in dict.fromkeys((ending, "heic", "jpg", "jpeg", "png"))]


def read(sidecars: Sequence[bytes]) -> Beside:
    if not sidecars:
        return Beside()
    packets = [xmp.properties(content) for content in _contents(sidecars, b".xmp")]
    taken, position, words = next(
        filter(None, map(_takeout, _contents(sidecars, b".json"))), (None, None, Words())
    )
    for packet in packets:
        words |= descriptions.in_xmp(packet, None)
    lines = _lines(sidecars, b".txt")
    return Beside(
        _first_date(packets, XMP_TAKEN),
        _first_date(packets, XMP_MADE),
        taken,
        next(filter(None, map(positions.from_xmp, packets)), position),
        words | Words(lines | _lines(sidecars, b".caption"), lines),
    )


def _first_date(packets: list[xmp.Properties], names: Iterable[str]) -> datetime | None:
    texts = (text for name in names for packet in packets for text in packet.get(name, ()))
    return next(filter(None, map(dates.from_tag, texts)), None)


def _takeout(content: bytes) -> tuple[datetime | None, Position | None, Words] | None:
    def position(place: Mapping[str, Any]) -> Position | None:
        return positions.valid(float(place.get("latitude", 0)), float(place.get("longitude", 0)))

    try:
        record = json.loads(content)
        taken = dates.from_timestamp(int(record["photoTakenTime"]["timestamp"]))
        places = (position(record.get(key) or {}) for key in ("geoData", "geoDataExif"))
        texts = [str(record.get(key) or "") for key in ("description", "title")]
        people = [str(person.get("name") or "") for person in record.get("people") or ()]
        words = descriptions.prose(texts) | descriptions.keywords(people)
        return taken, next(filter(None, places), None), words
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError):
        return None  # some other program's JSON


def _lines(sidecars: Sequence[bytes], ending: bytes) -> frozenset[str]:
    texts = []
    for content in _contents(sidecars, ending):
        lines = list(filter(str.strip, (as_text(content) or "").splitlines()))
        texts += lines if len(lines) <= _MAX_LINES else []
    return frozenset(filter(None, (tidy(text)[:MAX_CAPTION] for text in texts)))


def _contents(sidecars: Iterable[bytes], ending: bytes) -> Iterator[bytes]:
    for path in sidecars:
        if path.lower().endswith(ending) and os.access(path, os.R_OK):
            with open(path, "rb") as file:
                yield file.read(min(os.fstat(file.fileno()).st_size, _MAX_BYTES))
