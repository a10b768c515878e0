"""Reads files, and has worker processes decode them."""

import os
import stat
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cached_property, partial

from searchlite import machine
from searchlite.errors import UnreadablePhoto
from searchlite.formats import decode
from searchlite.formats.decode import Decoded, NeedsRoom
from searchlite.formats.framing import Framing
from searchlite.formats.kinds import LARGE_BYTES, LARGE_PIXELS, MAX_BYTES
from searchlite.worker import Result, Worker, WorkerDied

# Ten times what the largest allowed file takes.
_PATIENCE_SECONDS = 300
# Pillow holds four bytes a pixel, and most decoders a copy of their own beside it.
_LEAST_BYTES_PER_PIXEL, _SHARED_BYTES_PER_PIXEL = 5, 8
# The pool has no more places than can each take a camera's picture.
_USUAL_PIXELS = 25_000_000


class Decoders:
    """A pool of processes that grows on demand, as far as the cores and the memory allow."""

    def __init__(self) -> None:
        self._idle: list[Worker] = []
        self._large = threading.RLock()

    @cached_property
    def _share(self) -> tuple[threading.Semaphore, int]:
        """The places in the pool, and how many pixels each may hold."""
        budget = machine.free_memory() // 2 // _SHARED_BYTES_PER_PIXEL
        places = max(1, min(machine.cores() + 1, budget // _USUAL_PIXELS))
        return threading.Semaphore(places), min(LARGE_PIXELS, budget // places)

    @contextmanager
    def reading(self, path: bytes | os.PathLike[str]) -> Iterator[bytes]:
        """The file's content. Only one large file is held at a time."""
        # Without O_NONBLOCK, opening a pipe would wait for ever.
        nonblocking = getattr(os, "O_NONBLOCK", 0)
        with open(path, "rb", opener=lambda p, flags: os.open(p, flags | nonblocking)) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise UnreadablePhoto("not a regular file")
            if status.st_size > MAX_BYTES:
                raise UnreadablePhoto(f"larger than the limit of {MAX_BYTES // 10**9} GB")
            if not status.st_size:
                raise UnreadablePhoto("empty file")
            with self._large if status.st_size > LARGE_BYTES else nullcontext():
                try:
                    data = file.read()
                except MemoryError:
                    raise NeedsRoom from None
                yield data

    def for_model(self, data: bytes, framing: Framing) -> Decoded:
        return self._decode(partial(decode.for_model, data, framing))

    def for_display(self, data: bytes, side: int) -> bytes:
        return self._decode(partial(decode.for_display, data, side))

    def views(self, data: bytes, framing: Framing, seed: str) -> list[bytes]:
        """Two random edits of the photo."""
        return self._decode(partial(decode.views, data, framing, seed))

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    def _decode(self, job: Callable[[int], Result]) -> Result:
        """`job` is given the number of pixels that it may hold."""
        places, room = self._share
        try:
            with places:
                return self._call(partial(job, room))
        except (NeedsRoom, WorkerDied):
            pass  # a first death may be no fault of the file: memory was short, or it was killed
        with self._large:
            room = machine.free_memory() // _LEAST_BYTES_PER_PIXEL
            try:
                return self._call(partial(job, room), fresh=True)
            except WorkerDied:
                raise UnreadablePhoto("crashes or stalls the image decoder") from None

    def _call(self, job: Callable[[], Result], fresh: bool = False) -> Result:
        worker = self._borrow(fresh)
        reusable = False
        try:
            result = worker.call(job, patience=_PATIENCE_SECONDS)
            reusable = not fresh
            return result
        except UnreadablePhoto:
            reusable = not fresh
            raise
        finally:
            if reusable:
                self._idle.append(worker)
            else:
                worker.close()

    def _borrow(self, fresh: bool) -> Worker:
        try:
            return Worker(quiet=True) if fresh else self._idle.pop()
        except IndexError:
            return Worker(quiet=True)
