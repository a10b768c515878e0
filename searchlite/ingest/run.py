"""One ingest, from the folders given to the report."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from searchlite.errors import SearchliteError, UsageError
from searchlite.ingest.commit import commit_failures, commit_reads
from searchlite.ingest.embed import Embedder, Outcome, in_threads
from searchlite.ingest.plan import Plan, make_plan, resolve_root
from searchlite.ingest.report import IngestReport
from searchlite.model import source as sources
from searchlite.paths import StrPath
from searchlite.photos.scan import Scanner
from searchlite.progress import OnProgress, Progress
from searchlite.resources import Resources
from searchlite.store import files, settings, vectors
from searchlite.store.lock import writer_lock

if TYPE_CHECKING:
    from searchlite.model.encoder import Encoder

_COMMIT_SECONDS = 2
_COMMIT_FILES = 2000


def ingest(
    resources: Resources,
    folders: Sequence[StrPath],
    exclude: Sequence[str],
    unexclude: Sequence[str],
    model: StrPath | None,
    progress: OnProgress,
) -> IngestReport:
    database, report = resources.database, IngestReport()
    with database.reading() as connection:
        known = settings.roots(connection)
    chosen = [resolve_root(folder, known) for folder in folders] or known
    if not chosen:
        raise UsageError("The library has no folders yet. Name one: searchlite ingest ./photos")

    with writer_lock(database, "ingest"):
        with database.writing() as connection:
            for root in chosen:
                settings.add_root(connection, root)
            globs = {*settings.get(connection, "excludes", []), *_listed(exclude)} - _listed(
                unexclude
            )
            settings.put(connection, "excludes", sorted(globs))
        with database.reading() as connection:
            known = settings.roots(connection)
            scanner = Scanner(known, sorted(globs), os.fsencode(database.folder))
            plan = make_plan(connection, scanner, chosen, known, report)
        if plan.read or plan.gone:
            database.check()
        if plan.read or model:
            _read_files(resources, plan, model, report, progress)
        with database.writing() as connection:
            for start in range(0, len(plan.blocked), _COMMIT_FILES):
                commit_failures(connection, plan.blocked[start : start + _COMMIT_FILES], report)
            # Last, so that a photo that has moved is never out of the results.
            files.mark_missing(connection, plan.gone)
    return report


def _listed(globs: Sequence[str]) -> set[str]:
    """A lone string is one glob, and not one for each of its letters."""
    return {globs} if isinstance(globs, str) else set(globs)


def _read_files(
    resources: Resources,
    plan: Plan,
    model: StrPath | None,
    report: IngestReport,
    progress: OnProgress,
) -> None:
    database = resources.database
    model_id, encoder = _model(resources, model, progress)

    def is_known(digest: bytes) -> bool:
        with database.reading() as connection:
            return vectors.is_embedded(connection, model_id, digest)

    def counted(outcomes: Iterator[Outcome]) -> Iterator[Outcome]:
        progress(Progress("Indexing", 0, len(plan.read)))
        for done, outcome in enumerate(outcomes, 1):
            yield outcome
            progress(Progress("Indexing", done, len(plan.read)))

    def commit() -> None:
        outcomes, batch[:] = batch[:], []
        with database.writing() as connection:
            commit_reads(connection, model_id, outcomes, report)
            commit_failures(connection, outcomes, report)

    embedder = Embedder(encoder, resources.decoders, is_known)
    batch: list[Outcome] = []
    due = time.monotonic() + _COMMIT_SECONDS
    with closing(in_threads(embedder, plan.read, encoder.feeders)) as outcomes:
        try:
            for outcome in counted(outcomes):
                batch.append(outcome)
                if len(batch) >= _COMMIT_FILES or time.monotonic() > due:
                    commit()
                    due = time.monotonic() + _COMMIT_SECONDS
        finally:
            if batch:  # also after Ctrl-C
                commit()
    resources.decoders.close()


def _model(
    resources: Resources, model: StrPath | None, progress: OnProgress
) -> tuple[int, "Encoder"]:
    with resources.database.reading() as connection:
        stored = settings.model(connection)
    if stored and model is None:
        return stored.id, resources.encoder(stored, progress)
    source = sources.named(model) if model else sources.DEFAULT
    encoder = resources.encoders.get(source, progress)
    manifest = encoder.manifest
    if stored and stored.fingerprint != manifest.fingerprint:
        raise SearchliteError(f"This library uses {stored.name}. Give {source.name} a new library.")
    with resources.database.writing() as connection:
        model_id = settings.add_model(
            connection, manifest.fingerprint, source.name, source.revision, manifest.width
        )
        settings.put(connection, "model", model_id)
    return model_id, encoder
