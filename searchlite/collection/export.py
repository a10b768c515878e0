"""Copies results out."""

import filecmp
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path

from searchlite.collection.photos import Photo
from searchlite.disk import atomic
from searchlite.errors import SearchliteError
from searchlite.paths import StrPath


def copy_out(photos: Iterable[Photo], target: StrPath) -> list[Path]:
    """A name that is taken gets a number, unless it holds the same bytes already."""
    sources, folder = [photo.path for photo in photos], Path(target).expanduser()
    if absent := [source for source in sources if not source.is_file()]:
        raise SearchliteError(
            f"Nothing was copied: {absent[0]} is not there. Plug its drive in, or ingest again."
        )
    folder.mkdir(parents=True, exist_ok=True)
    next_number: dict[str, int] = {}
    return [_copy(source, folder, next_number) for source in sources]


def _copy(source: Path, folder: Path, next_number: dict[str, int]) -> Path:
    for number in count(next_number.get(source.name, 1)):
        target = folder / (
            source.name if number == 1 else f"{source.stem} ({number}){source.suffix}"
        )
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
