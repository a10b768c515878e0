"""Files that sit beside a photo and describe it."""

import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from searchlite.formats import dates
from searchlite.formats.metadata import Position, valid_position

SUFFIXES = frozenset({"json", "txt", "xmp"})
_MAX_BYTES = 1_000_000

# Google Takeout cuts a sidecar's name to this length before it adds ".json".
_TAKEOUT_NAME = 46
_TAKEOUT_COPY = re.compile(r"(.*?)(?:-edited|-수정됨)?(\(\d+\))?(\.[^.]*)", re.DOTALL)


@dataclass(frozen=True)
class Takeout:
    taken: datetime | None = None
    position: Position | None = None


def caption_names(photo: str) -> Iterable[str]:
    for ending in ("txt", "xmp"):
        yield f"{photo}.{ending}"
        yield f"{photo.rpartition('.')[0]}.{ending}"


def possible_names(photo: str) -> Iterable[str]:
    """The names that sidecars of `photo` may have. All names are NFC and lower case."""
    yield from caption_names(photo)
    yield f"{photo}.json"
    if match := _TAKEOUT_COPY.fullmatch(photo):
        stem, copy, ending = match.groups("")
        for name in (f"{stem}{ending}.supplemental-metadata", f"{stem}{ending}", stem):
            yield f"{name[:_TAKEOUT_NAME]}{copy}.json"
        yield f"{photo}.supplemental-metadata"[:_TAKEOUT_NAME] + ".json"


def read_takeout(sidecars: Iterable[bytes]) -> Takeout:
    for content in contents(sidecars, b".json"):
        try:
            record = json.loads(content)
            taken = dates.from_timestamp(int(record["photoTakenTime"]["timestamp"]))
            place = record.get("geoData") or {}
            position = (float(place.get("latitude", 0)), float(place.get("longitude", 0)))
        except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError):
            continue  # some other program's JSON
        return Takeout(taken, valid_position(*position))
    return Takeout()


def contents(sidecars: Iterable[bytes], ending: bytes) -> Iterable[bytes]:
    for path in sidecars:
        if path.lower().endswith(ending) and os.access(path, os.R_OK):
            with open(path, "rb") as file:
                yield file.read(_MAX_BYTES)
