"""Paths as the file system's own bytes, so that every name survives being stored."""

import ntpath
import os
import posixpath
import re
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

StrPath = str | os.PathLike[str]

# The C locale says nothing about text, and the bytes are then UTF-8 in practice.
_C_LOCALE = sys.getfilesystemencoding() == "ascii"
# Python stands a surrogate in for each byte that the locale cannot decode.
_UNDECODED = re.compile("[\udc80-\udcff]+")


def as_path(path: bytes) -> Path:
    return Path(os.fsdecode(path))


def legible(name: str) -> str:
    """A name or argument from the system as the text that it spells, even in the C locale."""
    if not _C_LOCALE:
        return name
    return _UNDECODED.sub(lambda run: os.fsencode(run[0]).decode(errors="surrogateescape"), name)


def encoded(name: str) -> bytes:
    """In UTF-8 where the locale cannot spell it. A lone surrogate raises UnicodeEncodeError."""
    try:
        return os.fsencode(name)
    except UnicodeEncodeError:
        return name.encode(errors="surrogateescape")


def real(path: StrPath) -> bytes:
    """The absolute spelling, with `~` and links resolved."""
    return os.path.realpath(os.path.expanduser(encoded(os.fspath(path))))


def comparable(path: bytes) -> bytes:
    """Equal for names that differ only in Unicode form: macOS writes Hangul decomposed."""
    return encoded(unicodedata.normalize("NFC", os.path.normcase(legible(os.fsdecode(path)))))


def caseless(path: bytes) -> str:
    """Equal for names that differ only in Unicode form and letter case."""
    return legible(os.fsdecode(comparable(path))).casefold()


def folded(name: str) -> str:
    """As names are matched with sidecars' and with globs."""
    return unicodedata.normalize("NFC", legible(name)).lower().replace(os.sep, "/")


def bounds(folder: bytes) -> tuple[bytes, bytes]:
    """The half-open range of the paths beneath `folder`."""
    separator = _separator(folder)
    stem = folder.rstrip(separator)
    return stem + separator, stem + bytes([separator[0] + 1])


def _separator(path: bytes) -> bytes:
    """By the absolute path's own look, since a library may have come from another system."""
    return b"/" if path.startswith(b"/") else b"\\"


def parent(path: bytes) -> bytes:
    return posixpath.dirname(path) if path.startswith(b"/") else ntpath.dirname(path)


def is_within(path: bytes, folder: bytes) -> bool:
    return path == folder or path.startswith(bounds(folder)[0])


def nearest(path: bytes, folders: Sequence[bytes]) -> bytes | None:
    """The innermost of `folders` that holds `path`."""
    return max((folder for folder in folders if is_within(path, folder)), key=len, default=None)


def outermost(path: bytes, folders: Sequence[bytes]) -> bytes | None:
    return min((folder for folder in folders if is_within(path, folder)), key=len, default=None)


def parents(path: bytes) -> Iterator[bytes]:
    while (above := parent(path)) != path:
        yield above
        path = above
