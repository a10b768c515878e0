"""Scores the base model and the tuned one on a caption file."""

from dataclasses import dataclass

import numpy as np

from searchlite.captions.locate import Located
from searchlite.progress import OnProgress
from searchlite.resources import Resources
from searchlite.store import heads, vectors
from searchlite.store.heads import Heads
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
    resources: Resources,
    model: StoredModel,
    located: Located,
    photo_ids: dict[bytes, int],
    progress: OnProgress,
) -> Evaluation:
    named = set()
    for row, path in located.rows:
        if path in photo_ids:
            named.add((photo_ids[path], row.text))
        else:
            located.reject(row, "no readable photo there")
    if not named:
        raise located.nothing_found()
    texts = sorted({text for _, text in named})
    text_vectors = resources.text_vectors(model, texts, progress)
    with resources.database.reading() as connection:
        ids, photos = vectors.of_photos(connection, model, {photo_id for photo_id, _ in named})
        active = heads.active(connection, model)
        seen = heads.lessons(connection, active.version).photo_ids
    pairs = Pairs.of(ids, photos, texts, text_vectors, sorted(named))
    base = quality(pairs, Heads(), limit=None)
    tuned = quality(pairs, active, limit=None) if active.version else None
    trained_on = int(np.isin(ids, list(seen)).sum())
    return Evaluation(len(ids), len(texts), base, tuned, trained_on, located.problems)
