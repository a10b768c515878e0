"""FAISS indexes on disk. A file's name says what it was made from, and holds its checksum."""

import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import faiss

from searchlite.disk import atomic

_CHUNK = 1 << 22


@dataclass(frozen=True)
class Span:
    """The vector rows with ids above `after`, up to `last`, whose nonce is `nonce`."""

    after: int
    last: int
    nonce: int


class IndexFiles:
    def __init__(self, folder: Path, name: str) -> None:
        self._folder = folder
        self._name = name

    def spans(self) -> Iterator[tuple[Span, Path]]:
        """The newest first."""
        for path in sorted(self._folder.glob(f"{self._name}_*.faiss"), reverse=True):
            with suppress(ValueError):
                last, after, nonce, _ = (int(part, 16) for part in path.stem.split("_")[1:])
                yield Span(after, last, nonce), path

    def load(self, path: Path) -> Any | None:
        """None if it is damaged. FAISS itself would open a partly zeroed file."""
        try:
            # Through Python, because FAISS cannot open a non-ASCII path on Windows.
            with path.open("rb") as file:
                checksum = 0
                while chunk := file.read(_CHUNK):
                    checksum = zlib.crc32(chunk, checksum)
                if f"{checksum:08x}" != path.stem[-8:]:
                    return None
                file.seek(0)
                return faiss.read_index(faiss.PyCallbackIOReader(file.read, _CHUNK))
        except OSError:
            return None

    def clear(self, but: Path | None = None) -> None:
        for path in self._folder.glob(f"{self._name}_*.faiss"):
            if path != but:
                with suppress(OSError):  # Windows will not delete a file that is being read
                    path.unlink()

    def save(self, index: Any, span: Span) -> None:
        """A disk that is full or read-only costs the next search some time, and no more."""
        with suppress(OSError):
            self._folder.mkdir(0o700, exist_ok=True)
            data = faiss.serialize_index(index)
            name = f"{self._name}_{span.last:012x}_{span.after:x}_{span.nonce:x}"
            target = self._folder / f"{name}_{zlib.crc32(data):08x}.faiss"
            atomic.replace(target, data.data)
            self.clear(but=target)
            atomic.sweep(self._folder)
