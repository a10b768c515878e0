"""Training and evaluation, with the ingest that each needs first."""

from dataclasses import replace
from typing import get_args

from searchlite.captions.locate import Captions, locate_captions
from searchlite.context import Context
from searchlite.errors import SearchliteError, UsageError
from searchlite.ingest.run import Request, ingest
from searchlite.model.heads import name_key
from searchlite.progress import OnProgress
from searchlite.search.embedding import embed_terms
from searchlite.search.meaning import Meaning
from searchlite.search.query import Term
from searchlite.store import captions as stored
from searchlite.store import heads, rejections, settings
from searchlite.store.heads import Version
from searchlite.store.lock import writer_lock
from searchlite.store.selection import EVERYTHING
from searchlite.store.settings import StoredModel
from searchlite.train import evaluation, self_supervised, supervised
from searchlite.train.job import Loss
from searchlite.train.report import Taught, TrainReport

_NAMES_CHECKED, _MOST_COUNTED = 30, 10_000


def train(
    context: Context,
    captions: Captions | None,
    encoding: str | None,
    loss: Loss,
    without_captions: bool,
    seed: int,
    progress: OnProgress,
) -> TrainReport:
    if loss not in get_args(Loss):
        raise UsageError(f"There is no loss {loss!r}. Use 'infonce' or 'sigmoid'.")
    if without_captions and captions is not None:
        raise UsageError("Self-supervised training takes no captions.")
    problems = []
    if captions is not None:
        request = Request(captions=captions, encoding=encoding)
        problems = ingest(context, request, progress).caption_problems
    if without_captions:
        report = self_supervised.train(context, _model(context), seed, progress)
    else:
        report = supervised.train(context, _model(context), loss, seed, progress)
    context.update_indexes()
    names = [_checked(context, name) for name in report.names[:_NAMES_CHECKED]]
    return replace(report, problems=problems, names=names + report.names[_NAMES_CHECKED:])


def _checked(context: Context, name: Taught) -> Taught:
    """Asks for it as a user would, but by the pictures alone."""
    with context.database.reading() as connection:
        model = _model(context)
        tuned = context.heads(connection, model)
        terms = embed_terms(context, model, [Term(name.text)], tuned, plain=False)
        meaning = Meaning(context, connection, model, tuned, "normal")
        found = {row[0] for row in meaning.rank(terms, [], EVERYTHING, _MOST_COUNTED, True)}
        own = {caption.photo_id for caption in stored.with_text(connection, name.text, True)}
        found -= set(rejections.photos_for(connection, [name_key(name.text)]))
    lost = (
        name.outcome == "learned"
        and len(found) < _MOST_COUNTED
        and 2 * len(found & own) < name.photos
    )
    return replace(name, outcome="unclear" if lost else name.outcome, others=len(found - own))


def evaluate(
    context: Context, captions: Captions, encoding: str | None, progress: OnProgress
) -> evaluation.Evaluation:
    with context.database.reading() as connection:
        located = locate_captions(connection, captions, encoding)
    # To the end, since a prune would take the vectors of photos that are in no folder.
    with writer_lock(context.database, "eval"):
        return evaluation.evaluate(context, context.model(progress), located, progress)


def versions(context: Context) -> list[Version]:
    with context.database.reading() as connection:
        model = settings.model(connection)
        return heads.versions(connection, model) if model else []


def use(context: Context, version: int) -> None:
    model = _model(context)
    with context.database.writing() as connection:
        heads.switch_on(connection, model, version)
    context.update_indexes()


def _model(context: Context) -> StoredModel:
    with context.database.reading() as connection:
        if model := settings.model(connection):
            return model
    raise SearchliteError("The library is empty. Add photos with: searchlite ingest ./photos")
