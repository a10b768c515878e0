"""Copies results out, into a folder or a zip."""

import filecmp
import os
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from searchlite.collection.photos import Photo
from searchlite.disk import atomic
from searchlite.errors import SearchliteError
from searchlite.formats.text import tidy
from searchlite.paths import StrPath

_BLOCK = 2**20


def copy_out(photos: Iterable[Photo], target: StrPath) -> list[Path]:
    """A name that is taken gets a number, unless it holds the same bytes already."""
    sources, folder = (
        [photo.reachable() or photo.path for photo in photos],
        Path(target).expanduser(),
    )
    if absent := [source for source in sources if not source.is_file()]:
        raise SearchliteError(
            f"Nothing was copied: {absent[0]} is not there. Plug its drive in, or ingest again."
        )
    folder.mkdir(parents=True, exist_ok=True)
    next_number: dict[str, int] = {}
    return [_copy(source, folder, next_number) for source in sources]


def zipped(photos: Iterable[Photo]) -> Iterator[bytes]:
    """A piece at a time. Photos do not compress, so they are only stored."""
    pieces: list[bytes] = []

    def write(data: bytes) -> int:
        pieces.append(data)
        return len(data)

    sink: Any = SimpleNamespace(write=write, flush=lambda: None)
    taken: set[str] = set()
    next_number: dict[str, int] = {}
    with zipfile.ZipFile(sink, "w") as archive:
        for source in filter(None, (photo.reachable() for photo in photos)):
            for number in count(next_number.get(source.name, 1)):
                if (
                    name := tidy(_numbered(source, number)).replace("\\", "_")
                ).lower() not in taken:
                    break
            taken.add(name.lower())
            next_number[source.name] = number + 1
            entry = zipfile.ZipInfo.from_file(source, name, strict_timestamps=False)
            with source.open("rb") as file, archive.open(entry, "w") as stored:
                while block := file.read(_BLOCK):
                    stored.write(block)
                    yield b"".join(pieces)
                    pieces.clear()
    yield b"".join(pieces)


def _numbered(source: Path, number: int) -> str:
    return source.name if number == 1 else f"{source.stem} ({number}){source.suffix}"


def _copy(source: Path, folder: Path, next_number: dict[str, int]) -> Path:
    for number in count(next_number.get(source.name, 1)):
        target = folder / _numbered(source, number)
        if target.is_file() and filecmp.cmp(source, target, shallow=False):
            break
        if not os.path.lexists(target):
            with suppress(atomic.NameTaken):
                with atomic.creating(target) as draft:
                    shutil.copyfile(source, draft)
                    os.utime(draft, ns=(source.stat().st_atime_ns, source.stat().st_mtime_ns))
                break
    next_number[source.name] = number + 1
    return target
