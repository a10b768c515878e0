"""Writes a file whole or not at all."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from searchlite.errors import SearchliteError

_ABANDONED_SECONDS = 3600


class NameTaken(SearchliteError):
    """A file that was to be new is there already."""


@contextmanager
def replacing(file: Path, mode: int = 0o600) -> Iterator[Path]:
    """An empty draft, which takes the place of `file` as the block ends."""
    draft = file.with_name(f".searchlite-{os.urandom(8).hex()}.part")
    try:
        draft.touch(mode)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(file)) from None
    try:
        yield draft
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def replace(file: Path, data: bytes | memoryview) -> None:
    with replacing(file) as draft:
        draft.write_bytes(data)


@contextmanager
def creating(file: Path) -> Iterator[Path]:
    """As `replacing`, for a file of the user's: it overwrites nothing, and reaches the disk."""
    claimed = False
    try:
        with replacing(file, 0o666) as draft:
            yield draft
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            # A rename overwrites, and memory cards have no hard links, so the name is claimed.
            file.touch(exist_ok=False)
            claimed = True
    except FileExistsError:
        raise NameTaken(f"{file} exists already. Choose another name.") from None
    except BaseException:
        if claimed:
            file.unlink()
        raise


def sweep(folder: Path) -> None:
    """Deletes the drafts that killed processes have left."""
    for draft in folder.glob("*.part*"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()
