"""Gathers the photos that many threads have decoded into batches for a GPU."""

import os
import platform
import queue
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from searchlite.errors import SearchliteError
from searchlite.model.encoder import Encoder, PhotoEncoder
from searchlite.model.probes import agree, probe_pictures
from searchlite.model.source import Device, Source
from searchlite.progress import OnProgress, Progress
from searchlite.vectors import Floats, Pixels
from searchlite.worker import Worker

_BATCH = 64
# The CPU is done with fewer than this before torch has started.
_WORTH_A_GPU = 200


class BatchingEncoder:
    # One batch is decoded while the device works on another.
    feeders = 2 * _BATCH

    def __init__(self, encoder: Encoder, source: Source, device: str, worker: Worker) -> None:
        self.manifest = replace(encoder.manifest, recipe="float16")
        self._target = ("searchlite.model.torch_tower:embed", source, device)
        self._worker = worker
        self._waiting: queue.SimpleQueue[tuple[bytes, Future[Floats]]] = queue.SimpleQueue()
        self._turn = threading.Lock()

    def embed_batch(self, pixels: Pixels) -> Floats:
        vectors: Floats = self._worker.call(*self._target, pixels)
        return vectors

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
            vectors = self.embed_batch(pixels.reshape(-1, side, side, 3))
        except Exception as error:
            for _, future in batch:
                future.set_exception(error)
        else:
            for (_, future), vector in zip(batch, vectors, strict=True):
                future.set_result(vector)


@contextmanager
def on_device(
    encoder: Encoder, source: Source, device: Device, photos: int, progress: OnProgress
) -> Iterator[PhotoEncoder]:
    chosen = device if device != "auto" else _likely_device() if photos >= _WORTH_A_GPU else "cpu"
    if chosen != "cpu":
        with Worker() as worker:
            fast = BatchingEncoder(encoder, source, chosen, worker)
            if not worker.call("searchlite.model.torch_tower:available", chosen):
                fault = f"torch finds no {chosen} device"
            else:
                probes = probe_pictures(encoder.manifest.framing.side)
                on_cpu = np.array([encoder.embed_photo(probe.tobytes()) for probe in probes])
                if agree(fast.embed_batch(probes), on_cpu):
                    yield fast
                    return
                fault = f"{chosen} gives wrong vectors at half precision"
        if device != "auto":
            raise SearchliteError(
                f"{fault}. Check the driver and torch's build, or use --device cpu."
            )
        progress(Progress(f"{fault}, so the CPU is used."))
    yield encoder


def _likely_device() -> str:
    """Without importing torch, which takes seconds."""
    if sys.platform == "darwin":
        return "mps" if platform.machine() == "arm64" else "cpu"
    drivers = (
        "/dev/nvidiactl",
        "/dev/dxg",
        os.path.expandvars(r"%SystemRoot%\System32\nvcuda.dll"),
    )
    return "cuda" if any(map(os.path.exists, drivers)) else "cpu"
