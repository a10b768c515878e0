"""A user's file, which one process hashes and another decodes."""

import hashlib
import io
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

from searchlite.errors import UnreadablePhoto
from searchlite.formats.kinds import (
    MAX_BYTES,
    MAX_VIDEO_BYTES,
    SIGNATURE_BYTES,
    VIDEO_SUFFIXES,
    starts_a_picture,
    suffix,
)

_BLOCK = 2**22


class Unavailable(UnreadablePhoto):
    """No fault of the file's content: another try may succeed."""


@dataclass(frozen=True)
class Original:
    """Reading fails once the file has changed, so a digest and a picture always go together."""

    path: bytes
    size: int
    times: tuple[int, int]

    @classmethod
    def at(cls, path: bytes | os.PathLike[str]) -> Self:
        with _reporting():
            status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise UnreadablePhoto("not a regular file")
        if not status.st_size:
            raise UnreadablePhoto("empty file")
        found = cls(os.fsencode(path), status.st_size, (status.st_mtime_ns, status.st_ctime_ns))
        if found.size > (limit := MAX_VIDEO_BYTES if found.suffix in VIDEO_SUFFIXES else MAX_BYTES):
            raise UnreadablePhoto(f"larger than the limit of {limit // 10**9:,} GB")
        return found

    @property
    def suffix(self) -> str:
        return suffix(os.fsdecode(os.path.basename(self.path)))

    @property
    def is_video(self) -> bool:
        return self.suffix in VIDEO_SUFFIXES and (
            self.size > MAX_BYTES or not starts_a_picture(self.read(SIGNATURE_BYTES))
        )

    @contextmanager
    def opened(self) -> Iterator[io.BufferedReader]:
        with _reporting():
            file = open(self.path, "rb", opener=_without_waiting)  # noqa: SIM115
        with file:
            yield file
        if self.at(self.path) != self:
            raise Unavailable("changed while it was being read")

    def read(self, count: int = -1) -> bytes:
        with self.opened() as file, _reporting():
            return file.read(count)

    def digest(self, go_on: Callable[[], object] = lambda: None) -> bytes:
        """`go_on` may raise, to give up on a long video."""
        digest = hashlib.sha256()
        with self.opened() as file, _reporting():
            while block := file.read(min(self.size, _BLOCK)):
                go_on()
                digest.update(block)
        return digest.digest()


def _without_waiting(path: str, flags: int) -> int:
    """Opening a pipe that has taken the file's place would wait for ever."""
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0))


@contextmanager
def _reporting() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unavailable(f"unreadable: {error.strerror}") from None
