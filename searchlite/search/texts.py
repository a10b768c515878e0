"""The other direction: ranks captions or labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from searchlite.errors import UsageError
from searchlite.paths import StrPath
from searchlite.resources import Resources
from searchlite.search.cutoff import Cutoff
from searchlite.search.filters import Filter
from searchlite.search.query import Embedded, Query, embed, terms_of
from searchlite.search.searcher import combined
from searchlite.store import captions, files, heads, settings, vectors
from searchlite.store.heads import Heads, through
from searchlite.vectors import Floats

# Texts lie close together; above this, two say much the same.
_SAME_SENSE = 0.9


@dataclass(frozen=True)
class CaptionHit:
    text: str
    path: Path  # a photo that has this caption
    score: float
    match: bool


@dataclass(frozen=True)
class Label:
    path: Path
    label: str
    probability: float


def search_captions(
    resources: Resources, query: Query, k: int | None, where: Filter | None, base: bool
) -> list[CaptionHit]:
    terms, condition = terms_of(query), where.condition() if where else None
    if not resources.database.read_only:
        resources.embed_captions(resources.progress)
    with resources.database.reading() as connection:
        model = settings.model(connection)
        photo_of = captions.texts_with_photo(connection, condition)
        if model is None or not photo_of:
            return []
        tuned = Heads() if base else heads.active(connection, model)
        embedded = [embed(resources, connection, model, term, base) for term in terms]
        texts = sorted(photo_of)
        rows = resources.text_vectors(model, texts, resources.progress, base)
        references = resources.encoder(model).references
        scores = (tuned.texts(rows) @ combined(embedded, tuned, tuned.image)).clip(-1, 1)
        best = np.argsort(-scores, kind="stable")[:k].tolist()
        places = files.last_paths(connection, [photo_of[texts[row]] for row in best])

    def matches(row: int) -> bool:
        if embedded[0].text is not None:
            return bool(scores[row] > _SAME_SENSE)
        cutoff = Cutoff([Embedded(1, rows[row], texts[row])], tuned, references)
        return bool(cutoff.margins(embedded[0].vector[None])[0] > 0)

    return [
        CaptionHit(texts[row], places[photo_of[texts[row]]], float(scores[row]), matches(row))
        for row in best
    ]


def classify(resources: Resources, labels: Sequence[str], image: StrPath | None) -> list[Label]:
    labels = [] if isinstance(labels, str) else list(dict.fromkeys(labels))
    if len(labels) < 2 or not all(map(str.strip, labels)):
        raise UsageError("Give at least two different labels to choose among.")
    terms = terms_of(Path(image)) if image else []
    with resources.database.reading() as connection:
        if not image and not files.any_present(connection):
            return []
    model = resources.model(resources.progress)
    encoder = resources.encoder(model)
    rows = encoder.references.correct(labels, encoder.embed_texts(labels, resources.progress))
    with resources.database.reading() as connection:
        tuned = heads.active(connection, model)
        weights = encoder.manifest.logit_scale * tuned.texts(rows)

        def probabilities(photos: Floats) -> Floats:
            logits = through(tuned.image, photos) @ weights.T
            odds = np.exp(logits - logits.max(-1, keepdims=True))
            return np.asarray(odds / odds.sum(-1, keepdims=True))

        if image:
            shares = probabilities(embed(resources, connection, model, terms[0]).vector).tolist()
            path = Path(image).expanduser().absolute()
            found = [Label(path, *pair) for pair in zip(labels, shares, strict=True)]
        else:
            found = []
            for ids, block in vectors.after(connection, model, 0):
                places = files.last_paths(
                    connection, files.eligible_among(connection, ids.tolist())
                )
                found += [
                    Label(places[id], labels[row.argmax()], float(row.max()))
                    for id, row in zip(ids.tolist(), probabilities(block), strict=True)
                    if id in places
                ]
    return sorted(found, key=lambda row: -row.probability)
