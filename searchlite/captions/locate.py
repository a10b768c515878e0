"""Finds the files that a caption file names."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from searchlite import paths
from searchlite.captions.files import read_captions
from searchlite.captions.rows import MAX_CAPTION, Row
from searchlite.errors import SearchliteError
from searchlite.paths import StrPath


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
    found = locate({row.name for row in rows}, paths.real(source.parent))
    for row in rows:
        if not row.name or not row.text:
            located.reject(row, "no caption" if row.name else "left out")
        elif len(row.text) > MAX_CAPTION:
            located.reject(row, f"caption longer than {MAX_CAPTION:,} characters")
        else:
            located.rows.append((row, found[row.name]))
    return located


def locate(names: Iterable[str], base: bytes) -> dict[str, bytes]:
    """Names may use either slash, either Unicode form and, if that leaves no doubt, any case."""

    @cache
    def listing(folder: bytes) -> dict[object, list[bytes]]:
        spellings: dict[object, list[bytes]] = defaultdict(list)
        if os.path.isdir(folder) and os.access(folder, os.R_OK):
            for entry in os.listdir(folder):
                for key in set(_keys(entry)):
                    spellings[key].append(entry)
        return spellings

    @cache
    def on_disk(path: bytes) -> bytes:
        folder, name = os.path.split(path)
        if not name:
            return path
        folder = on_disk(folder)
        choices = (listing(folder).get(key, []) for key in _keys(name))
        return os.path.join(folder, next((c[0] for c in choices if len(c) == 1), name))

    def absolute(name: str) -> bytes:
        spelled = os.fsencode(os.path.expanduser(name.replace("\\", "/").replace("\0", "")))
        return os.path.normpath(os.path.join(base, spelled))

    return {name: on_disk(absolute(name)) for name in names}


def _keys(name: bytes) -> tuple[object, ...]:
    composed = os.fsdecode(paths.comparable(name))
    return ("exact", name), ("composed", composed), ("folded", composed.casefold())
