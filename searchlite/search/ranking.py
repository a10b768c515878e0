"""The best photos for a query vector, among those that a filter lets through."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from searchlite.index.vectors import Index
from searchlite.model.heads import project
from searchlite.store import files, vectors
from searchlite.store.database import Connection
from searchlite.store.selection import EVERYTHING, Selection
from searchlite.store.settings import StoredModel
from searchlite.vectors import Floats, Ids

# Scoring this many straight from SQLite is as quick as asking the index.
_FEW = 1500


class Scored(NamedTuple):
    photo_id: int
    score: float
    match: bool
    at: float | None = None


@dataclass(frozen=True)
class Ranked:
    """Each photo once, by its best part."""

    ids: Ids
    vectors: Floats  # before any head
    scores: Floats
    at: Floats  # where that part is; not a number for the whole

    def __getitem__(self, rows: np.ndarray | slice) -> "Ranked":
        return Ranked(self.ids[rows], self.vectors[rows], self.scores[rows], self.at[rows])

    def __len__(self) -> int:
        return len(self.ids)

    def rows(self, match: bool = True) -> list[Scored]:
        columns = zip(self.ids.tolist(), self.scores.tolist(), self.at.tolist(), strict=True)
        return [
            Scored(id, score, match, None if math.isnan(at) else at) for id, score, at in columns
        ]


@dataclass(frozen=True)
class Ranker:
    connection: Connection
    model: StoredModel
    index: Index
    query: Floats
    left_out: list[int]
    # By depth. The line and the results ask for the same photos.
    _unfiltered: dict[int, Ranked] = field(default_factory=dict)

    def best(self, count: int, wanted: Selection) -> Ranked:
        """As many as `count`, unless fewer are eligible."""
        filtered = wanted != EVERYTHING
        if filtered and (few := files.few_eligible(self.connection, wanted, _FEW)) is not None:
            return self.scored(few)[:count]
        depth = self.index.depth(count + len(self.left_out))
        if not filtered and depth in self._unfiltered:
            return self._unfiltered[depth][:count]
        # Most filters pass enough of the nearest photos, which saves listing all that they pass.
        asked = 3 * depth if filtered else depth + 10
        nearest = self.index.nearest(self.query, asked)
        passed = set(files.eligible_among(self.connection, nearest, wanted))
        candidates = [photo_id for photo_id in nearest if photo_id in passed][:depth]
        needed = max(count + len(self.left_out), depth // 2)
        if len(candidates) < needed and len(nearest) == asked:
            eligible = files.eligible(self.connection, wanted)
            candidates = self.index.nearest(self.query, depth, only=eligible)
        ranked = self.scored(candidates)
        if not filtered and len(candidates) == depth:
            self._unfiltered[depth] = ranked
        return ranked[:count]

    def scored(self, photo_ids: list[int]) -> Ranked:
        parts = vectors.parts_of(self.connection, self.model, {*photo_ids} - {*self.left_out})
        scores = (project(self.index.head, parts.vectors) @ self.query).clip(-1, 1)
        order = np.lexsort((parts.photo_ids, -scores))
        firsts = np.sort(np.unique(parts.photo_ids[order], return_index=True)[1])
        return Ranked(parts.photo_ids, parts.vectors, scores, np.array(parts.at, float))[
            order[firsts]
        ]
