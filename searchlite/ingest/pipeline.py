"""Sends files through the reading step, and commits as it goes."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import TypeVar, get_args

from searchlite import paths
from searchlite.context import Context
from searchlite.disk.scan import Found, Scanner
from searchlite.errors import UsageError
from searchlite.ingest.commit import commit_contents
from searchlite.ingest.passes import READING, Pass, Standard
from searchlite.ingest.reading import Outcome, Read, Reader, in_threads
from searchlite.model.source import Device, Source
from searchlite.progress import OnProgress, Progress
from searchlite.store import vectors
from searchlite.store.database import Connection
from searchlite.store.settings import StoredModel

_COMMIT_SECONDS = 2
_COMMIT_FILES = 2000

Result = TypeVar("Result")


@dataclass(frozen=True)
class Compute:
    """Where photos are embedded."""

    device: Device = "auto"
    ray: str | None = None

    def __post_init__(self) -> None:
        if self.device not in get_args(Device):
            raise UsageError(f"The device has to be one of {', '.join(get_args(Device))}.")
        if self.ray and self.device in ("cuda", "mps"):
            raise UsageError(
                "Ray's workers embed on their CPUs. Leave out either --ray or --device."
            )


def process(
    context: Context,
    standard: Standard,
    found: Sequence[Found],
    commit: Callable[[Connection, list[Outcome]], Result],
    compute: Compute,
    progress: OnProgress,
    unit: str = "photo",
) -> list[Result]:
    """What `commit` returned for each batch."""
    results: list[Result] = []
    batch: list[Outcome] = []

    def flush() -> None:
        outcomes, batch[:] = batch[:], []
        with context.database.writing() as connection:
            results.append(commit(connection, outcomes))

    stage = "Indexing" if unit == "photo" else f"Indexing {unit}s"
    due = time.monotonic() + _COMMIT_SECONDS
    with _outcomes(context, standard, found, compute, progress) as outcomes:
        progress(Progress(stage, 0, len(found), unit))
        try:
            for done, outcome in enumerate(outcomes, 1):
                batch.append(outcome)
                if len(batch) >= _COMMIT_FILES or time.monotonic() > due:
                    flush()
                    due = time.monotonic() + _COMMIT_SECONDS
                progress(Progress(stage, done, len(found), unit))
        finally:
            if batch:  # also after Ctrl-C
                flush()
    return results


def embed_files(
    context: Context,
    model: StoredModel,
    wanted: Iterable[bytes],
    compute: Compute,
    progress: OnProgress,
) -> dict[bytes, int]:
    """Each readable file's photo, without making it searchable. Its vectors are kept."""
    standard = Standard(model, exact=context.precision == "float32")

    def commit(connection: Connection, outcomes: list[Outcome]) -> dict[bytes, int]:
        reads = [outcome for outcome in outcomes if isinstance(outcome, Read)]
        held = commit_contents(standard, connection, reads)[0]
        return {read.file.path: held[read.digest].id for read in reads}

    scanner = Scanner([], [], paths.real(context.database.folder))
    found = [file for file in scanner.examine(wanted) if isinstance(file, Found)]
    batches = process(context, standard, found, commit, compute, progress)
    return {path: photo_id for batch in batches for path, photo_id in batch.items()}


@contextmanager
def _outcomes(
    context: Context,
    standard: Standard,
    found: Sequence[Found],
    compute: Compute,
    progress: OnProgress,
) -> Iterator[Iterator[Outcome]]:
    from searchlite.ingest.device import on_device

    def due(digest: bytes) -> set[Pass]:
        with context.database.reading() as connection:
            return standard.due(connection, [digest])[digest]

    model = standard.model
    encoder, source = context.encoder(model, progress), Source(model.name, model.revision)
    if compute.ray:
        from searchlite.ingest.cluster import on_cluster

        with context.database.reading() as connection:
            known = standard.due(connection, vectors.all_digests(connection, model))
        done = {name: [digest for digest in known if name not in known[digest]] for name in READING}
        identity = (source, context.precision, model.fingerprint)
        with closing(on_cluster(compute.ray, identity, done, found)) as outcomes:
            yield outcomes
        return
    with (
        closing(context.decoders),
        on_device(encoder, source, compute.device, len(found), progress) as chosen,
    ):
        reader = Reader(chosen, context.decoders, due)
        with closing(in_threads(reader, found, chosen.feeders)) as outcomes, closing(reader):
            yield outcomes
