"""Sends files through the embedding step, and commits as it goes."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager

from sqlalchemy import Connection

from searchlite.ingest.embed import Embedder, Outcome, in_threads
from searchlite.ingest.request import Compute
from searchlite.model.source import Source
from searchlite.photos.scan import Found
from searchlite.progress import OnProgress, Progress
from searchlite.resources import Resources
from searchlite.store import vectors
from searchlite.store.settings import StoredModel

_COMMIT_SECONDS = 2
_COMMIT_FILES = 2000


def process(
    resources: Resources,
    model: StoredModel,
    found: Sequence[Found],
    commit: Callable[[Connection, list[Outcome]], None],
    progress: OnProgress,
    compute: Compute,
) -> None:
    database = resources.database

    def flush() -> None:
        outcomes, batch[:] = batch[:], []
        with database.writing() as connection:
            commit(connection, outcomes)

    batch: list[Outcome] = []
    due = time.monotonic() + _COMMIT_SECONDS
    with _outcomes(resources, model, found, compute, progress) as outcomes:
        progress(Progress("Indexing", 0, len(found)))
        try:
            for done, outcome in enumerate(outcomes, 1):
                batch.append(outcome)
                if len(batch) >= _COMMIT_FILES or time.monotonic() > due:
                    flush()
                    due = time.monotonic() + _COMMIT_SECONDS
                progress(Progress("Indexing", done, len(found)))
        finally:
            if batch:  # also after Ctrl-C
                flush()


@contextmanager
def _outcomes(
    resources: Resources,
    model: StoredModel,
    found: Sequence[Found],
    compute: Compute,
    progress: OnProgress,
) -> Iterator[Iterator[Outcome]]:
    from searchlite.model.gpu import on_device

    def is_known(digest: bytes) -> bool:
        with resources.database.reading() as connection:
            return vectors.photo_with(connection, model.id, digest) is not None

    encoder, source = resources.encoder(model, progress), Source(model.name, model.revision)
    if compute.ray:
        from searchlite.ingest.cluster import on_cluster

        with resources.database.reading() as connection:
            known = vectors.digests(connection, model)
        identity = (source, resources.encoders.precision, model.fingerprint)
        with closing(on_cluster(compute.ray, identity, known, found)) as outcomes:
            yield outcomes
        return
    with (
        closing(resources.decoders),
        on_device(encoder, source, compute.device, len(found), progress) as chosen,
    ):
        embedder = Embedder(chosen, resources.decoders, is_known)
        with closing(in_threads(embedder, found, chosen.feeders)) as outcomes:
            yield outcomes
