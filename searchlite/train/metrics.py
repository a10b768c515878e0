"""Retrieval quality in both directions."""

from dataclasses import dataclass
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

    @classmethod
    def of(
        cls, ids: Ids, photos: Floats, texts: list[str], rows: Floats, named: list[tuple[int, str]]
    ) -> Self:
        """`photos` are the vectors of `ids`, and `rows` those of `texts`."""
        photo_row = {photo_id: row for row, photo_id in enumerate(ids.tolist())}
        text_row = {text: row for row, text in enumerate(texts)}
        return cls(photos, rows, np.array([(photo_row[id], text_row[text]) for id, text in named]))

    def only(self, chosen: np.ndarray) -> "Pairs":
        """With the chosen links and their photos, and with the texts of some others as rivals."""
        rows, renumbered = np.unique(self.links[chosen, 0], return_inverse=True)
        rivals = np.arange(0, len(self.texts), -(-len(self.texts) // _MAX_QUERIES))
        kept = np.union1d(self.links[chosen, 1], rivals)
        links = np.column_stack([renumbered, np.searchsorted(kept, self.links[chosen, 1])])
        return Pairs(self.photos[rows], self.texts[kept], links)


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
    photos, texts = project(heads.image, pairs.photos), heads.texts(pairs.texts)
    gallery = photos if others is None else np.vstack([photos, project(heads.image, others)])
    return Quality(
        recall(texts, gallery, pairs.links[:, ::-1], limit),
        recall(photos, texts, pairs.links, limit),
    )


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
