"""Finds the files that a caption file names."""

import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, reduce
from pathlib import Path

from searchlite import paths
from searchlite.captions.files import read_captions
from searchlite.captions.rows import MAX_CAPTION, Row, is_unicode
from searchlite.errors import SearchliteError
from searchlite.paths import StrPath

_MAX_NAME = 4096


@dataclass
class Located:
    rows: list[tuple[Row, bytes]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # each names its line

    def reject(self, row: Row, reason: str) -> None:
        self.problems.append(f"{row.place}: {row.name or 'no photo named'}: {reason}")

    def nothing_found(self) -> SearchliteError:
        return SearchliteError(
            f"No row names a readable photo ({self.problems[0]}).\n"
            "Check the paths, which are relative to the caption file."
        )


def locate_captions(file: StrPath, encoding: str | None = None) -> Located:
    source = Path(file).expanduser()
    located, rows = Located(), read_captions(source, encoding)
    find = _finder(paths.real(source.parent))
    for row in rows:
        if len(row.name) > _MAX_NAME:
            located.reject(row._replace(name=row.name[:40] + "…"), "too long for a path")
        elif not row.name or not row.text:
            located.reject(row, "no caption" if row.name else "left out")
        elif len(row.text) > MAX_CAPTION:
            located.reject(row, f"caption longer than {MAX_CAPTION:,} characters")
        elif not is_unicode(row.text):
            located.reject(row, "the caption holds half a character")
        else:
            try:
                located.rows.append((row, find(row.name)))
            except UnicodeError:
                located.reject(row, "the path holds half a character")
    return located


def _finder(base: bytes) -> Callable[[str], bytes]:
    """Names may use either slash, either Unicode form and, if that leaves no doubt, any case."""

    @cache
    def listing(folder: bytes) -> dict[object, list[bytes]]:
        spellings: dict[object, list[bytes]] = defaultdict(list)
        if os.path.isdir(folder) and os.access(folder, os.R_OK):
            for entry in os.listdir(folder):
                for key in set(_keys(entry)):
                    spellings[key].append(entry)
        return spellings

    def child(folder: bytes, name: bytes) -> bytes:
        choices = (listing(folder).get(key, []) for key in _keys(name))
        return os.path.join(folder, next((c[0] for c in choices if len(c) == 1), name))

    @cache
    def on_disk(folder: bytes) -> bytes:
        root, *below = reversed([folder, *paths.parents(folder)])
        return reduce(child, map(os.path.basename, below), root)

    @cache
    def find(name: str) -> bytes:
        spelled = os.path.expanduser(paths.encoded(name.replace("\\", "/").replace("\0", "")))
        folder, file = os.path.split(os.path.normpath(os.path.join(base, spelled)))
        return child(on_disk(folder), file)

    return find


def _keys(name: bytes) -> tuple[object, ...]:
    return ("exact", name), ("composed", paths.comparable(name)), ("folded", paths.caseless(name))
