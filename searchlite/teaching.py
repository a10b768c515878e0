"""Training and evaluation, with the ingest that each needs first."""

from dataclasses import replace
from typing import get_args

from searchlite.captions.locate import locate_captions
from searchlite.errors import SearchliteError, UsageError
from searchlite.ingest.request import Compute, Request
from searchlite.ingest.run import ingest
from searchlite.ingest.unlisted import embed_unlisted
from searchlite.paths import StrPath
from searchlite.progress import OnProgress
from searchlite.resources import Resources
from searchlite.store import heads, settings
from searchlite.store.database import Database
from searchlite.store.heads import Version
from searchlite.store.lock import writer_lock
from searchlite.store.settings import StoredModel
from searchlite.train import evaluate as evaluation
from searchlite.train import self_supervised, supervised
from searchlite.train.job import Loss
from searchlite.train.report import TrainReport


def train(
    resources: Resources,
    captions: StrPath | None,
    encoding: str | None,
    loss: Loss,
    seed: int,
    progress: OnProgress,
) -> TrainReport:
    if loss not in get_args(Loss):
        raise UsageError(f"There is no loss {loss!r}. Use 'infonce' or 'sigmoid'.")
    problems = (
        ingest(resources, Request(captions=captions, encoding=encoding), progress).caption_problems
        if captions
        else []
    )
    report = supervised.train(resources, _model(resources.database), loss, seed, progress)
    return replace(report, problems=problems)


def train_without_captions(resources: Resources, seed: int, progress: OnProgress) -> TrainReport:
    return self_supervised.train(resources, _model(resources.database), seed, progress)


def evaluate(
    resources: Resources, captions: StrPath, encoding: str | None, progress: OnProgress
) -> evaluation.Evaluation:
    located = locate_captions(captions, encoding)
    # To the end, since a prune would take the vectors of photos that are in no folder.
    with writer_lock(resources.database, "eval"):
        model = resources.model(progress)
        photo_ids = embed_unlisted(
            resources, model, [path for _, path in located.rows], progress, Compute()
        )
        return evaluation.evaluate(resources, model, located, photo_ids, progress)


def versions(database: Database) -> list[Version]:
    with database.reading() as connection:
        model = settings.model(connection)
        return heads.versions(connection, model) if model else []


def use(database: Database, version: int) -> None:
    model = _model(database)
    with database.writing() as connection:
        heads.switch_on(connection, model, version)


def _model(database: Database) -> StoredModel:
    with database.reading() as connection:
        if model := settings.model(connection):
            return model
    raise SearchliteError("The library is empty. Add photos with: searchlite ingest ./photos")
