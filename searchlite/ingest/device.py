"""Chooses between the CPU and a GPU, and checks the GPU before trusting it."""

import os
import platform
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import numpy as np

from searchlite.convert import jobs
from searchlite.errors import SearchliteError
from searchlite.model.encoder import Encoder, PhotoEncoder
from searchlite.model.gpu import BackedEncoder, BatchingEncoder, refusal
from searchlite.model.probes import agree, probe_pictures
from searchlite.model.source import Device, Source
from searchlite.progress import OnProgress, Progress
from searchlite.vectors import Floats, Pixels
from searchlite.worker import Worker, first_line

# The CPU is done with fewer than this before torch has started.
_WORTH_A_GPU = 200
# A driver can hang. This leaves time to load the model, and to compile kernels for a new GPU.
_PATIENCE_SECONDS = 300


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
                    raise refusal(device, error) from None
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
    from searchlite.convert.download import at_hand, fetch

    if not worker.call(partial(jobs.has_device, device), patience=_PATIENCE_SECONDS):
        raise SearchliteError("torch finds no such device. Check the driver and torch's build")
    if not (checkpoint := (fetch if may_download else at_hand)(source, worker, progress)):
        raise SearchliteError(f"it needs the model downloaded again, which --device {device} does")

    def embed_batch(pixels: Pixels) -> Floats:
        job = partial(jobs.embed_on_device, checkpoint, device, pixels)
        return worker.call(job, patience=_PATIENCE_SECONDS)

    probes = probe_pictures(encoder.manifest.framing.side)
    on_cpu = np.array([encoder.embed_photo(probe.tobytes(), many=True) for probe in probes])
    if not agree(embed_batch(probes), on_cpu):
        raise SearchliteError("it gives wrong vectors at half precision")
    return BatchingEncoder(encoder, embed_batch)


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
