"""Spreads the embedding step over Ray workers that see the same files."""

import logging
import os
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

from searchlite.convert.cache import Encoders
from searchlite.disk.scan import Found
from searchlite.errors import SearchliteError
from searchlite.formats.decoders import Decoders
from searchlite.ingest.passes import Pass
from searchlite.ingest.reading import Outcome, Reader
from searchlite.model.encoder import Encoder
from searchlite.model.source import Precision, Source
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
    address: str, model: Model, done: Mapping[Pass, list[bytes]], files: Sequence[Found]
) -> Generator[Outcome, None, None]:
    """Outcomes as they come. `done` holds, for each pass, the digests that do not need it."""
    with _connected(address) as ray:
        task = ray.remote(num_cpus=1, max_retries=_RETRIES)(_embed_files)
        digests = ray.put({name: np.sort(np.array(some, "S32")) for name, some in done.items()})
        # Enough to keep each core busy, without queueing millions of tasks.
        window, running = 2 * int(ray.cluster_resources().get("CPU", 1)), list[Any]()
        starts = list(range(0, len(files), _FILES_PER_TASK))[::-1]
        while starts or running:
            while starts and len(running) < window:
                start = starts.pop()
                running.append(task.remote(model, digests, files[start : start + _FILES_PER_TASK]))
            finished, running = ray.wait(running)
            try:
                yield from ray.get(finished[0])
            except ray.exceptions.RayError as error:
                cause = str(error).strip().rpartition("\n")[2]
                raise SearchliteError(
                    f"A Ray worker failed: {cause}\nFinished work is kept. Run the command again."
                ) from None


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    local = address == "local"
    options = {"include_dashboard": False} if local else {}
    with _environment({"RAY_USAGE_STATS_ENABLED": "0"} | (_LOCAL_ONLY if local else {})):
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


@contextmanager
def _environment(changes: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in changes if name in os.environ}
    os.environ.update(changes)
    try:
        yield
    finally:
        for name in changes:
            os.environ.pop(name, None)
        os.environ.update(before)


def _embed_files(
    model: Model, done: Mapping[Pass, np.ndarray], files: Sequence[Found]
) -> list[Outcome]:
    def due(digest: bytes) -> set[Pass]:
        return {
            name
            for name, digests in done.items()
            if digests.searchsorted(digest) == digests.searchsorted(digest, "right")
        }

    return list(map(Reader(*_tools(model), due), files))


@cache
def _tools(model: Model) -> tuple[Encoder, Decoders]:
    source, precision, fingerprint = model
    return Encoders(precision).get(source, silent, fingerprint), Decoders()
