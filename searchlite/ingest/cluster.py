"""Spreads the embedding step over Ray workers that see the same files."""

import logging
import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any
from unittest.mock import patch

import numpy as np

from searchlite.errors import SearchliteError
from searchlite.ingest.embed import Embedder, Outcome
from searchlite.model.encoder import Encoder
from searchlite.model.encoders import Encoders
from searchlite.model.source import Precision, Source
from searchlite.photos.decoders import Decoders
from searchlite.photos.scan import Found
from searchlite.progress import silent

_FILES_PER_TASK = 16
_RETRIES = 5
_LOCAL_ONLY = {
    # Makes Ray use and listen on loopback, on every system.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    # Even with reporting off, Ray asks cloud metadata addresses where it runs. With a proxy that
    # is no address, those requests fail before they connect.
    "http_proxy": "off://",
    "no_proxy": "localhost,127.0.0.1",
}

Model = tuple[Source, Precision, str]  # and the fingerprint


def on_cluster(
    address: str, model: Model, known: list[bytes], files: Sequence[Found]
) -> Generator[Outcome, None, None]:
    """Outcomes as they come. `known` holds the digests that need no embedding."""
    with _connected(address) as ray:
        task = ray.remote(num_cpus=1, max_retries=_RETRIES)(_embed_files)
        digests = ray.put(np.sort(np.array(known, "S32")))
        # Enough to keep each core busy, without queueing millions of tasks.
        window, running = 2 * int(ray.cluster_resources().get("CPU", 1)), list[Any]()
        starts = list(range(0, len(files), _FILES_PER_TASK))[::-1]
        while starts or running:
            while starts and len(running) < window:
                start = starts.pop()
                running.append(task.remote(model, digests, files[start : start + _FILES_PER_TASK]))
            done, running = ray.wait(running)
            try:
                yield from ray.get(done[0])
            except ray.exceptions.RayError as error:
                cause = str(error).strip().rpartition("\n")[2]
                raise SearchliteError(
                    f"A Ray worker failed: {cause}\nFinished work is kept. Run the command again."
                ) from None


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    local = address == "local"
    options = {"include_dashboard": False} if local else {}
    with patch.dict(os.environ, {"RAY_USAGE_STATS_ENABLED": "0"} | (_LOCAL_ONLY if local else {})):
        try:
            import ray
        except ImportError:
            raise SearchliteError(
                'Ray is not installed. In the checkout: pip install ".[ray]"'
            ) from None
        if ray.is_initialized():  # the caller's own session
            yield ray
            return
        if local:  # in case Ray was imported, and read its variables, before they were set
            ray._private.ray_constants.ENABLE_RAY_CLUSTER = False
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
        except (ConnectionError, ValueError) as error:
            raise SearchliteError(
                f"Cannot reach Ray at {address}: {error}. Check the address."
            ) from None
    try:
        yield ray
    finally:
        ray.shutdown()


def _embed_files(model: Model, known: np.ndarray, files: Sequence[Found]) -> list[Outcome]:
    def is_known(digest: bytes) -> bool:
        return bool(known.searchsorted(digest) != known.searchsorted(digest, "right"))

    return list(map(Embedder(*_tools(model), is_known), files))


@cache
def _tools(model: Model) -> tuple[Encoder, Decoders]:
    source, precision, fingerprint = model
    return Encoders(precision).get(source, silent, fingerprint), Decoders()
