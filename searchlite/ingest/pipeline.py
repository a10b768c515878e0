"""Sends files through the embedding step, and commits as it goes."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing

from sqlalchemy import Connection

from searchlite.ingest.embed import Embedder, Outcome, in_threads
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
) -> None:
    database, encoder = resources.database, resources.encoder(model, progress)

    def is_known(digest: bytes) -> bool:
        with database.reading() as connection:
            return vectors.photo_with(connection, model.id, digest) is not None

    def flush() -> None:
        outcomes, batch[:] = batch[:], []
        with database.writing() as connection:
            commit(connection, outcomes)

    embedder = Embedder(encoder, resources.decoders, is_known)
    batch: list[Outcome] = []
    due = time.monotonic() + _COMMIT_SECONDS
    progress(Progress("Indexing", 0, len(found)))
    with (
        closing(resources.decoders),
        closing(in_threads(embedder, found, encoder.feeders)) as outcomes,
    ):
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
