"""Gathers the photos that many threads have decoded into batches for a GPU."""

import os
import platform
import queue
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from searchlite.errors import SearchliteError
from searchlite.model.encoder import Encoder, PhotoEncoder
from searchlite.model.probes import agree, probe_pictures
from searchlite.model.source import Device, Source
from searchlite.progress import OnProgress, Progress
from searchlite.vectors import Floats, Pixels
from searchlite.worker import Worker, first_line

_BATCH = 64
# The CPU is done with fewer than this before torch has started.
_WORTH_A_GPU = 200
# A driver can hang. This leaves time to load the model, and to compile kernels for a new GPU.
_PATIENCE_SECONDS = 300


class BatchingEncoder:
    # One batch is decoded while the device works on another.
    feeders = 2 * _BATCH

    def __init__(self, encoder: Encoder, checkpoint: Path, device: str, worker: Worker) -> None:
        self.manifest = replace(encoder.manifest, recipe="float16")
        self._target = ("searchlite.model.torch_tower:embed", checkpoint, device)
        self._worker = worker
        self._waiting: queue.SimpleQueue[tuple[bytes, Future[Floats]]] = queue.SimpleQueue()
        self._turn = threading.Lock()

    def embed_batch(self, pixels: Pixels) -> Floats:
        vectors: Floats = self._worker.call(*self._target, pixels, patience=_PATIENCE_SECONDS)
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
                    raise _refusal(self._device, error) from None
                self.failure, self.manifest = self.failure or error, self._cpu.manifest
        with self._places:
            return self._cpu.embed_photo(pixels, many)


@contextmanager
def on_device(
    encoder: Encoder, source: Source, device: Device, photos: int, progress: OnProgress
) -> Iterator[PhotoEncoder]:
    # Here and not in a pool's thread, so that Ctrl-C can stop a repair.
    encoder.tower("image", many=True)
    chosen = device if device != "auto" else _likely_device() if photos >= _WORTH_A_GPU else "cpu"
    backed = None
    with ExitStack() as stack:
        if chosen != "cpu":
            try:
                worker = stack.enter_context(Worker(quiet=True))
                gpu = _started(encoder, source, chosen, device != "auto", worker, progress)
                backed = BackedEncoder(gpu, encoder, device)
            except Exception as error:
                if device != "auto":
                    raise _refusal(device, error) from None
                stack.close()
                progress(Progress(f"The CPU is used instead of {chosen}: {first_line(error)}."))
        yield backed or encoder
    # Only now, because `progress` expects the caller's thread.
    if backed and backed.failure:
        progress(Progress(f"The CPU took over from {chosen}: {first_line(backed.failure)}."))


def _started(
    encoder: Encoder,
    source: Source,
    device: str,
    may_download: bool,
    worker: Worker,
    progress: OnProgress,
) -> BatchingEncoder:
    from searchlite.model.download import at_hand, fetch

    available = "searchlite.model.torch_tower:available"
    if not worker.call(available, device, patience=_PATIENCE_SECONDS):
        raise SearchliteError("torch finds no such device. Check the driver and torch's build")
    if not (checkpoint := (fetch if may_download else at_hand)(source, worker, progress)):
        raise SearchliteError(f"it needs the model downloaded again, which --device {device} does")
    gpu = BatchingEncoder(encoder, checkpoint, device, worker)
    probes = probe_pictures(encoder.manifest.framing.side)
    on_cpu = np.array([encoder.embed_photo(probe.tobytes(), many=True) for probe in probes])
    if not agree(gpu.embed_batch(probes), on_cpu):
        raise SearchliteError("it gives wrong vectors at half precision")
    return gpu


def _refusal(device: str, error: Exception) -> SearchliteError:
    return SearchliteError(
        f"Cannot use {device}: {first_line(error)}.\nPut that right, or use --device cpu."
    )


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
