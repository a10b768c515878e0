"""Paths as the file system's own bytes, so that every name survives being stored."""

import os
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

StrPath = str | os.PathLike[str]

_SEPARATOR = os.fsencode(os.sep)


def as_path(path: bytes) -> Path:
    return Path(os.fsdecode(path))


def real(path: StrPath) -> bytes:
    """The absolute spelling, with `~` and links resolved."""
    return os.fsencode(os.path.realpath(os.path.expanduser(path)))


def comparable(path: bytes) -> bytes:
    """Equal for names that differ only in Unicode form: macOS writes Hangul decomposed."""
    return os.fsencode(unicodedata.normalize("NFC", os.path.normcase(os.fsdecode(path))))


def bounds(folder: bytes) -> tuple[bytes, bytes]:
    """The half-open range of the paths beneath `folder`."""
    stem = folder.rstrip(_SEPARATOR)
    return stem + _SEPARATOR, stem + bytes([_SEPARATOR[0] + 1])


def is_within(path: bytes, folder: bytes) -> bool:
    return path == folder or path.startswith(bounds(folder)[0])


def nearest(path: bytes, folders: Sequence[bytes]) -> bytes | None:
    """The innermost of `folders` that holds `path`."""
    return max((folder for folder in folders if is_within(path, folder)), key=len, default=None)


def parents(path: bytes) -> Iterator[bytes]:
    while (parent := os.path.dirname(path)) != path:
        yield parent
        path = parent


def existing(path: bytes) -> bytes:
    """`path`, or the file that is there under the same name in another Unicode form."""
    return path if os.path.lexists(path) else as_on_disk(path)


def as_on_disk(path: bytes) -> bytes:
    """`path` as its folders list it. Many disks accept any letter case or Unicode form."""
    parent, name = os.path.split(path)
    if not name:
        return path
    parent = as_on_disk(parent)
    try:
        listed = os.listdir(parent)
    except OSError:
        listed = []
    if name not in listed:
        any_case = os.path.lexists(os.path.join(parent, name))

        def key(spelling: bytes) -> str:
            text = os.fsdecode(comparable(spelling))
            return text.casefold() if any_case else text

        name = next((other for other in listed if key(other) == key(name)), name)
    return os.path.join(parent, name)


def spellings(path: StrPath) -> list[bytes]:
    """The names that a library may know a file by, since a scan keeps the names of links."""
    typed = os.path.abspath(os.path.expanduser(path))
    in_real_folder = os.path.join(
        real(os.path.dirname(typed)), os.fsencode(os.path.basename(typed))
    )
    return [existing(name) for name in (os.fsencode(typed), in_real_folder, real(typed))]
