"""A library's photos as JPEGs to look at, with a bounded cache of the small ones."""

import math
import os
import threading
import zlib
from contextlib import suppress
from pathlib import Path

from searchlite import machine, paths
from searchlite.captions.references import PhotoRef, photo_id
from searchlite.context import Context
from searchlite.disk import atomic
from searchlite.disk.scan import has_changed
from searchlite.errors import UnreadablePhoto, UsageError
from searchlite.formats.original import Original, Unavailable
from searchlite.store import files

THUMBNAIL_SIDE = 480
MAX_SIDE = 4096
_EDITION = 2  # raise it when pictures come to look different
CACHE_BYTES = 500_000_000


class Thumbnails:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._folder = context.database.derived / "thumbnails"
        self._room = 0  # bytes that may be written before the folder is measured again
        self._writing = threading.Lock()
        # A page asks for dozens at once, and each holds its file in memory until it is decoded.
        self._decoding = threading.Semaphore(machine.cores())

    def of(self, photo: PhotoRef | bytes, side: int | None, at: float | None) -> bytes:
        at = getattr(photo, "at", None) if at is None else at
        if at is not None and not 0 <= at < math.inf:
            raise UsageError("A video's moment is a number of seconds from its start.")
        if side is not None and not 0 < side <= MAX_SIDE:
            raise UsageError(f"A picture's side is from 1 to {MAX_SIDE} pixels.")
        if isinstance(photo, bytes):
            with self._decoding:
                return self._context.decoders.for_display(photo, side or THUMBNAIL_SIDE, not side)
        with self._context.database.reading() as connection:
            found = photo_id(connection, photo)
            rows = files.locations(connection, [found])[found]
            known = files.by_path(connection, [row.path for row in rows])
        if not rows:
            raise UnreadablePhoto("That photo is not in the library.")
        moment = f"-{at:.3f}" if at is not None and rows[0].kind == "video" else ""
        cached = self._folder / f"{rows[0].digest.hex()}{moment}-{_EDITION}.thumbnail"
        if side is None:
            with suppress(OSError):
                kept = cached.read_bytes()
                # Half a JPEG may still decode, so only a checksum tells.
                if kept[:-4] and kept[-4:] == _checksum(kept[:-4]):
                    with suppress(OSError):  # the disk may be read-only
                        os.utime(cached)
                    return kept[:-4]
        for row in rows:
            with suppress(OSError, Unavailable), self._decoding:
                original = Original.at(row.path)
                # A file that has changed since the ingest would be shown for the wrong photo.
                same = not has_changed(row.path, known[row.path].stamp)
                if same or original.digest() == row.digest:
                    decoders = self._context.decoders
                    jpeg = decoders.for_display(original, side or THUMBNAIL_SIDE, not side, at)
                    if side is None:
                        self._keep(cached, jpeg + _checksum(jpeg))
                    return jpeg
        raise UnreadablePhoto(
            f"{paths.as_path(rows[0].path)} is offline or has changed. "
            "Plug it in, or ingest again.",
            code="gone",
        )

    def _keep(self, target: Path, data: bytes) -> None:
        with suppress(OSError), self._writing:
            self._folder.parent.mkdir(0o700, exist_ok=True)
            self._folder.mkdir(0o700, exist_ok=True)
            if self._room < len(data):
                self._make_room()
            atomic.replace(target, data)
            self._room -= len(data)

    def _make_room(self) -> None:
        """Keeps the most recently shown."""
        self._room, used = CACHE_BYTES // 10, 0
        for entry in sorted(os.scandir(self._folder), key=lambda entry: -entry.stat().st_mtime):
            used += entry.stat().st_size
            if used > CACHE_BYTES - self._room:
                os.unlink(entry)


def _checksum(jpeg: bytes) -> bytes:
    return zlib.crc32(jpeg).to_bytes(4)
