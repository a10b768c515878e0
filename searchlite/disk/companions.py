"""Finds a photo's sidecars: in its folder, or in another part of a Google Takeout export."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from searchlite.formats import sidecars
from searchlite.paths import folded

Listing = Mapping[str, str]  # paths by their folded names

_PART = re.compile("takeout|테이크아웃", re.IGNORECASE)
_EXPORT = re.compile(
    r"takeout|테이크아웃|google (?:[pf]h?oto|포토)|photos from \d{4}", re.IGNORECASE
)


class Companions:
    """It remembers the listings of an export's parts, so make one for each scan."""

    def __init__(self) -> None:
        self._listing = cache(listing)
        self._parts = cache(_parts)

    def finder(self, folder: str, here: Listing) -> Callable[[str], list[str]]:
        """Gives the sidecars of a photo in `folder`, by its name."""
        elsewhere = self._elsewhere(folder)
        has_json = elsewhere or any(name.endswith(".json") for name in here)
        in_export = bool(_EXPORT.search(folder))

        def takeout(name: str, photos: Iterable[str]) -> list[str]:
            wanted = [json for photo in photos for json in sidecars.takeout_names(photo)]
            # Where a part holds a photo of this name itself, its JSON is about that one.
            places = [here, *(other for other in elsewhere if name not in other)]
            return [place[json] for place in places for json in wanted if json in place]

        def find(photo: str) -> list[str]:
            name = folded(photo)
            found = [here[caption] for caption in sidecars.caption_names(name) if caption in here]
            if has_json:
                found += takeout(name, [name]) or takeout(
                    name, sidecars.unedited_names(name, in_export)
                )
            return found and list(dict.fromkeys(found))

        return find if here or elsewhere else lambda _: []

    def _elsewhere(self, folder: str) -> list[Listing]:
        """The same folder in the export's other parts."""
        if not _PART.search(folder):
            return []
        path = Path(folder)
        part = next((step for step in (path, *path.parents) if _PART.search(step.name)), path)
        others = (other / path.relative_to(part) for other in self._parts(part))
        return [found for other in others if (found := self._listing(str(other)))]


def with_sidecars(files: Iterable[bytes]) -> set[bytes]:
    """Those of `files`, there or not, that have a sidecar lying at their place."""
    companions = Companions()
    finder = cache(lambda folder: companions.finder(folder, listing(folder)))
    parted = {file: os.path.split(os.fsdecode(file)) for file in files}
    return {file for file, (folder, name) in parted.items() if finder(folder)(name)}


def listing(folder: str) -> Listing:
    with suppress(OSError):
        return {folded(name): os.path.join(folder, name) for name in os.listdir(folder)}
    return {}


def _parts(part: Path) -> list[Path]:
    """Archives unpack as "Takeout 2" beside "Takeout", or each into a folder of its own."""
    found = list[Path]()
    with suppress(OSError):
        found += (other for other in part.parent.iterdir() if _PART.search(other.name))
    with suppress(OSError):
        stem = part.parent.name.rstrip("0123456789() ")
        if stem != part.parent.name:
            uncles = (u for u in part.parent.parent.iterdir() if u.name.startswith(stem))
            found += (uncle / part.name for uncle in uncles)
    return sorted(set(found) - {part})
