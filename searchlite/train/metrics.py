"""Retrieval quality in both directions."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, field, replace
from typing import Self

import numpy as np

from searchlite.model.heads import Heads, project
from searchlite.vectors import Floats, Ids

# A random sample of this many queries gives the figures to about a point.
_MAX_QUERIES = 2000


@dataclass(frozen=True)
class Pairs:
    photos: Floats
    texts: Floats
    links: Ids  # [pairs, 2]: a row of `photos` and a row of `texts`
    ids: Ids = field(default_factory=lambda: np.empty(0, np.int64))  # of the photos
    labels: Sequence[str] = ()  # the texts themselves

    @classmethod
    def of(
        cls, ids: Ids, photos: Floats, texts: list[str], rows: Floats, named: list[tuple[int, str]]
    ) -> Self:
        """`photos` are the vectors of `ids`, and `rows` those of `texts`."""
        unlinked = cls(photos, rows, np.empty((0, 2), np.int64), ids, texts)
        return replace(unlinked, links=unlinked.linking(named))

    def linking(self, named: Sequence[tuple[int, str]]) -> Ids:
        photo_row = {photo_id: row for row, photo_id in enumerate(self.ids.tolist())}
        text_row = {text: row for row, text in enumerate(self.labels)}
        links = [(photo_row[photo_id], text_row[text]) for photo_id, text in named]
        return np.array(links, np.int64).reshape(-1, 2)

    def only(self, chosen: np.ndarray) -> "Pairs":
        """With the chosen links, and their photos and texts."""
        (photos, rows), (texts, columns) = (
            np.unique(side, return_inverse=True) for side in self.links[chosen].T
        )
        return Pairs(self.photos[photos], self.texts[texts], np.column_stack([rows, columns]))


@dataclass(frozen=True)
class Recall:
    """Percentages."""

    at_1: float
    at_5: float
    at_10: float
    mean_ap: float


@dataclass(frozen=True)
class Quality:
    text_to_photo: Recall
    photo_to_text: Recall

    @property
    def overall(self) -> float:
        return (self.text_to_photo.mean_ap + self.photo_to_text.mean_ap) / 2


def quality(
    pairs: Pairs, heads: Heads, others: Floats | None = None, limit: int | None = _MAX_QUERIES
) -> Quality:
    """`others` are further photos that a text should rank below its own."""
    photos, texts = project(heads.image, pairs.photos), heads.texts(pairs.texts, pairs.labels)
    gallery = photos if others is None else np.vstack([photos, project(heads.image, others)])
    return Quality(
        recall(texts, gallery, pairs.links[:, ::-1], limit),
        recall(photos, texts, pairs.links, limit),
    )


def mean_quality(figures: Sequence[Quality]) -> Quality:
    means = np.mean([astuple(one) for one in figures], 0).tolist()
    return Quality(Recall(*means[0]), Recall(*means[1]))


def recall(queries: Floats, items: Floats, links: Ids, limit: int | None = _MAX_QUERIES) -> Recall:
    links = links[np.argsort(links[:, 0], kind="stable")]
    asked, starts = np.unique(links[:, 0], return_index=True)
    answers = np.split(links[:, 1], starts[1:])
    sample = np.random.default_rng(0).permutation(len(asked))[:limit]
    firsts, precisions = [], []
    for block in np.array_split(sample, -(-len(sample) // 256)):
        for query, scores in zip(block, queries[asked[block]] @ items.T, strict=True):
            right = -np.sort(-scores[answers[query]])
            scores[answers[query]] = -np.inf
            rivals = np.sort(scores[scores >= right[-1]])
            found = np.arange(1, len(right) + 1)
            ranks = found + len(rivals) - np.searchsorted(rivals, right)
            firsts.append(ranks[0])
            precisions.append((found / ranks).mean())
    at_1, at_5, at_10 = (100 * float(np.mean(np.array(firsts) <= k)) for k in (1, 5, 10))
    return Recall(at_1, at_5, at_10, 100 * float(np.mean(precisions)))
