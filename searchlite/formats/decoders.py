"""Has worker processes decode files."""

import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial

from searchlite import machine
from searchlite.errors import UnreadablePhoto
from searchlite.formats import decode
from searchlite.formats.decode import Decoded, NeedsRoom, Source
from searchlite.formats.framing import Framing, View
from searchlite.formats.kinds import LARGE_BYTES, LARGE_PIXELS
from searchlite.formats.original import Original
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
        self._large = threading.Lock()

    @cached_property
    def _share(self) -> tuple[threading.Semaphore, int]:
        """The places in the pool, and how many pixels each may hold."""
        budget = machine.free_memory() // 2 // _SHARED_BYTES_PER_PIXEL
        places = max(1, min(machine.cores() + 1, budget // _USUAL_PIXELS))
        return threading.Semaphore(places), min(LARGE_PIXELS, budget // places)

    def for_model(self, source: Source, framing: Framing, sliced: bool = True) -> Decoded:
        return self._decode(partial(decode.for_model, source, framing, sliced), source)

    def for_display(
        self, source: Source, side: int, fold: bool = False, at: float | None = None
    ) -> bytes:
        """`fold`: a long picture is laid out in strips, so that it does not become a line."""
        return self._decode(partial(decode.for_display, source, side, fold, at), source)

    def edits(self, source: Source, framing: Framing, seed: str) -> list[bytes]:
        """Two random ones."""
        return self._decode(partial(decode.edits, source, framing, seed), source)

    def writing(self, source: Source) -> list[str]:
        return self._decode(partial(decode.lines, source), source)

    def frames(self, video: Original, framing: Framing) -> Generator[View, None, None]:
        """As they are decoded."""
        with self._share[0], self._worker() as worker:
            try:
                yield from worker.stream(partial(decode.frames, video, framing), _PATIENCE_SECONDS)
            except WorkerDied:
                raise UnreadablePhoto("crashes or stalls the video decoder") from None

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    def _decode(self, job: Callable[[int], Result], source: Source) -> Result:
        """`job` is given the number of pixels that it may hold."""
        places, room = self._share
        if isinstance(source, bytes) or source.size <= LARGE_BYTES or source.is_video:
            # A first death may be no fault of the file: memory was short, or it was killed.
            with suppress(NeedsRoom, WorkerDied), places:
                return self._call(partial(job, room))
        with self._large:
            room = machine.free_memory() // _LEAST_BYTES_PER_PIXEL
            try:
                return self._call(partial(job, room), fresh=True)
            except WorkerDied:
                raise UnreadablePhoto("crashes or stalls the image decoder") from None

    def _call(self, job: Callable[[], Result], fresh: bool = False) -> Result:
        with self._worker(fresh) as worker:
            return worker.call(job, patience=_PATIENCE_SECONDS)

    @contextmanager
    def _worker(self, fresh: bool = False) -> Iterator[Worker]:
        worker = self._borrow(fresh)
        reusable = False
        try:
            yield worker
            reusable = not fresh
        except UnreadablePhoto:
            reusable = not fresh and worker.is_idle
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
