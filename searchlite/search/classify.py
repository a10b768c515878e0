"""Chooses among labels, for one photo or for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from searchlite.collection.photos import Photo
from searchlite.context import Context
from searchlite.errors import UsageError
from searchlite.model.heads import project
from searchlite.paths import StrPath
from searchlite.search import listing
from searchlite.search.embedding import embed_terms, text_vectors
from searchlite.search.query import terms_of
from searchlite.store import files, vectors
from searchlite.store.selection import EVERYTHING
from searchlite.vectors import Floats


@dataclass(frozen=True)
class Label:
    path: Path
    label: str
    probability: float


def classify(context: Context, labels: Sequence[str], image: StrPath | Photo | None) -> list[Label]:
    labels = [] if isinstance(labels, str) else list(dict.fromkeys(labels))
    if len(labels) < 2 or not all(map(str.strip, labels)):
        raise UsageError("Give at least two different labels to choose among.")
    image = image.path if isinstance(image, Photo) else image
    terms = terms_of(Path(image)) if image else []
    with context.database.reading() as connection:
        if not image and not files.any_present(connection):
            return []
    model = context.model(context.progress)
    with context.database.reading() as connection:
        heads = context.heads(connection, model)
        rows = text_vectors(context, model, labels, heads, context.progress)
        weights = context.encoder(model).manifest.logit_scale * heads.texts(rows, labels)

        def probabilities(photos: Floats) -> Floats:
            logits = project(heads.image, photos) @ weights.T
            odds = np.exp(logits - logits.max(-1, keepdims=True))
            return np.asarray(odds / odds.sum(-1, keepdims=True))

        if image:
            shares = probabilities(
                embed_terms(context, model, terms, heads, False)[0].vector
            ).tolist()
            path = Path(image).expanduser().absolute()
            found = [Label(path, *pair) for pair in zip(labels, shares, strict=True)]
        else:
            found = []
            for block in listing.blocks(listing.photo_ids(connection, EVERYTHING)):
                ids, photos = vectors.of_photos(connection, model, block)
                places = files.last_paths(connection, block)
                found += [
                    Label(places[id], labels[row.argmax()], float(row.max()))
                    for id, row in zip(ids.tolist(), probabilities(photos), strict=True)
                ]
    return sorted(found, key=lambda row: -row.probability)
