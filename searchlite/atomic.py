"""Writes a new file whole or not at all, overwriting nothing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def new_file(file: Path) -> Iterator[BinaryIO]:
    """What is written takes the name as the block ends. Raises FileExistsError if it is taken."""
    # Under another name, so that not even a killed process leaves something in a retry's way.
    draft = file.with_name(f".searchlite-{os.urandom(8).hex()}.part")
    try:
        output = draft.open("xb")
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(file)) from None
    try:
        with output:
            yield output
            output.flush()
            os.fsync(output.fileno())
        _rename(draft, file)
    finally:
        draft.unlink(missing_ok=True)


def _rename(draft: Path, file: Path) -> None:
    # A rename overwrites, and memory cards have no hard links, so the name is claimed first.
    try:
        file.touch(exist_ok=False)
    except FileExistsError:
        raise FileExistsError(f"{file} exists already. Choose another name.") from None
    try:
        draft.replace(file)
    except BaseException:
        file.unlink()
        raise
