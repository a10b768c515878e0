"""Finds the photos that a caption file, or a list of pairs, names."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeAlias

from searchlite import paths
from searchlite.captions.references import PhotoRef, id_or_path
from searchlite.disk.spelling import Speller
from searchlite.errors import SearchliteError, UsageError
from searchlite.formats.captions.files import read_captions
from searchlite.formats.captions.rows import Row
from searchlite.formats.kinds import MEDIA_SUFFIXES, suffix
from searchlite.formats.text import MAX_CAPTION, is_unicode, tidy
from searchlite.paths import StrPath
from searchlite.store import files
from searchlite.store.database import Connection

_MAX_NAME = 4096
_USUAL = ("jpg", "jpeg", "png", "webp")


Captions: TypeAlias = StrPath | Iterable[tuple[PhotoRef, str]]  # a caption file, or pairs


@dataclass(frozen=True)
class Located:
    rows: list[tuple[Row, bytes]]
    problems: list[str]  # each names its line

    @property
    def paths(self) -> list[bytes]:
        return [path for _, path in self.rows]

    def resolve(
        self, find: Callable[[Row, bytes], int | str]
    ) -> tuple[list[tuple[int, str]], list[str]]:
        """Each row's photo and text, and all the problems. `find` gives a photo, or why not."""
        pairs, problems = [], list(self.problems)
        for row, path in self.rows:
            if isinstance(found := find(row, path), str):
                problems.append(_problem(row, found))
            else:
                pairs.append((found, row.text))
        return pairs, problems


def nothing_found(problems: list[str]) -> SearchliteError:
    advice = "Check the paths, which are relative to the caption file."
    if problems[0].startswith("pair "):
        advice = "Each pair is a photo, then its text."
    return SearchliteError(f"No row names a readable photo ({problems[0]}).\n{advice}")


def locate_captions(connection: Connection, captions: Captions, encoding: str | None) -> Located:
    """A file's paths may use either slash, and any case that leaves no doubt."""
    if isinstance(captions, str | os.PathLike):
        source = Path(captions).expanduser()
        rows, base, slash = read_captions(source, encoding), paths.real(source.parent), "/"
    else:
        rows, base, slash = _rows(connection, captions), b"", "\\"
    speller = Speller(any_case=True)

    @cache
    def find(name: str) -> bytes:
        path = speller.listed(name.replace("\\", slash).replace("\0", ""), base)
        if os.path.lexists(path):
            return path
        return next(filter(os.path.isfile, map(speller.listed, _with_suffixes(path))), path)

    found, problems = [], []
    for row in rows:
        try:
            if fault := _fault(row):
                problems.append(_problem(row, fault))
            else:
                found.append((row, find(row.name)))
        except UnicodeError:
            problems.append(_problem(row, "the path holds half a character"))
    known = files.by_path(connection, list({path for _, path in found}))
    named = [(row, p if p in known else speller.in_real_folder(p)) for row, p in found]
    return Located(named, problems)


def _rows(connection: Connection, pairs: Iterable[tuple[PhotoRef, str]]) -> list[Row]:
    def name(photo: PhotoRef) -> str:
        if isinstance(named := id_or_path(connection, photo), int):
            return str(files.last_paths(connection, [named]).get(named, f"photo {named}"))
        return os.fspath(named)

    try:
        rows = [
            Row(f"pair {number}", name(photo), tidy(text) if is_unicode(text) else text)
            for number, (photo, text) in enumerate(pairs, 1)
        ]
    except (AttributeError, TypeError, ValueError):
        rows = []
    if not rows:
        raise UsageError("Give a caption file, or pairs of a photo's path, id or hit and a text.")
    return rows


def _with_suffixes(path: bytes) -> list[str]:
    """Trainers often name a photo without its suffix."""
    name = os.fsdecode(path)
    return [] if suffix(name) in MEDIA_SUFFIXES else [f"{name}.{ending}" for ending in _USUAL]


def _fault(row: Row) -> str | None:
    if len(row.name) > _MAX_NAME:
        return "too long for a path"
    if not row.name or not row.text:
        return "no caption" if row.name else "left out"
    if len(row.text) > MAX_CAPTION:
        return f"caption longer than {MAX_CAPTION:,} characters"
    return None if is_unicode(row.text) else "the caption holds half a character"


def _problem(row: Row, reason: str) -> str:
    name = row.name if len(row.name) <= _MAX_NAME else row.name[:40] + "…"
    return f"{row.place}: {name or 'no photo named'}: {reason}"
