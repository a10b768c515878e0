"""Scores the base model and the tuned one on a caption file."""

from dataclasses import dataclass

import numpy as np

from searchlite.captions.locate import Located, nothing_found
from searchlite.context import Context
from searchlite.ingest.pipeline import Compute, embed_files
from searchlite.model.heads import Heads
from searchlite.progress import OnProgress
from searchlite.search.embedding import text_vectors
from searchlite.store import heads, vectors
from searchlite.store.settings import StoredModel
from searchlite.train.metrics import Pairs, Quality, quality


@dataclass(frozen=True)
class Evaluation:
    photos: int
    texts: int
    base: Quality
    tuned: Quality | None  # None where no heads are on
    trained_on: int  # of the photos; the tuned figures flatter by as much
    problems: list[str]


def evaluate(
    context: Context, model: StoredModel, located: Located, progress: OnProgress
) -> Evaluation:
    photo_ids = embed_files(context, model, located.paths, Compute(), progress)
    found, problems = located.resolve(
        lambda _, path: photo_ids.get(path, "no readable photo there")
    )
    if not (named := set(found)):
        raise nothing_found(problems)
    texts = sorted({text for _, text in named})
    with context.database.reading() as connection:
        ids, photos = vectors.of_photos(connection, model, {photo_id for photo_id, _ in named})
        active = context.heads(connection, model)
        seen = heads.lessons(connection, active.version).photo_ids

    def measured(heads: Heads) -> Quality:
        rows = text_vectors(context, model, texts, heads, progress, stored=True)
        return quality(Pairs.of(ids, photos, texts, rows, sorted(named)), heads, limit=None)

    base, tuned = measured(Heads()), measured(active) if active.version else None
    trained_on = int(np.isin(ids, list(seen)).sum())
    return Evaluation(len(ids), len(texts), base, tuned, trained_on, problems)
