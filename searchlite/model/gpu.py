"""Gathers the photos that many threads have decoded into batches for a GPU."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace

import numpy as np

from searchlite.errors import SearchliteError
from searchlite.model.encoder import Encoder
from searchlite.model.source import Device
from searchlite.vectors import Floats, Pixels
from searchlite.worker import first_line

_BATCH = 64


class BatchingEncoder:
    # One batch is decoded while the device works on another.
    feeders = 2 * _BATCH

    def __init__(self, encoder: Encoder, embed_batch: Callable[[Pixels], Floats]) -> None:
        self.manifest = replace(encoder.manifest, recipe="float16")
        self._embed_batch = embed_batch
        self._waiting: queue.SimpleQueue[tuple[bytes, Future[Floats]]] = queue.SimpleQueue()
        self._turn = threading.Lock()

    def embed_photo(self, pixels: bytes, many: bool = True) -> Floats:
        """Whoever gets the turn runs all the photos that are waiting."""
        mine: Future[Floats] = Future()
        self._waiting.put((pixels, mine))
        while not mine.done():
            with self._turn:
                if not mine.done():
                    self._run(
                        [self._waiting.get() for _ in range(min(_BATCH, self._waiting.qsize()))]
                    )
        return mine.result()

    def _run(self, batch: list[tuple[bytes, Future[Floats]]]) -> None:
        side = self.manifest.framing.side
        pixels = np.frombuffer(b"".join(data for data, _ in batch), np.uint8)
        try:
            vectors = self._embed_batch(pixels.reshape(-1, side, side, 3))
        except Exception as error:
            for _, future in batch:
                future.set_exception(error)
        else:
            for (_, future), vector in zip(batch, vectors, strict=True):
                future.set_result(vector)


class BackedEncoder:
    """A GPU, with the CPU behind it."""

    feeders = BatchingEncoder.feeders

    def __init__(self, gpu: BatchingEncoder, cpu: Encoder, device: Device) -> None:
        """`device` is the one that was asked for: only `auto` outlives its GPU."""
        self.manifest = gpu.manifest
        self.failure: Exception | None = None
        self._gpu, self._cpu, self._device = gpu, cpu, device
        # The CPU's tower takes memory for each thread that is in it.
        self._places = threading.Semaphore(cpu.feeders)

    def embed_photo(self, pixels: bytes, many: bool = True) -> Floats:
        if not self.failure:
            try:
                vector = self._gpu.embed_photo(pixels)
                if np.isfinite(vector).all() and vector.any():  # half precision can overflow
                    return vector
            except Exception as error:
                if self._device != "auto":
                    raise refusal(self._device, error) from None
                self.failure, self.manifest = self.failure or error, self._cpu.manifest
        with self._places:
            return self._cpu.embed_photo(pixels, many)


def refusal(device: str, error: Exception) -> SearchliteError:
    return SearchliteError(
        f"Cannot use {device}: {first_line(error)}.\nPut that right, or use --device cpu."
    )
