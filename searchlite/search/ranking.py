"""The best photos for a query vector, among those that a filter lets through."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import ColumnElement, Connection

from searchlite.search.index import Index
from searchlite.store import files, vectors
from searchlite.store.heads import through
from searchlite.store.settings import StoredModel
from searchlite.vectors import Floats, Ids

# Scoring this many straight from SQLite is as quick as asking the index.
_FEW = 1500


@dataclass(frozen=True)
class Ranked:
    ids: Ids
    vectors: Floats  # before any head
    scores: Floats

    def __getitem__(self, rows: np.ndarray | slice) -> "Ranked":
        return Ranked(self.ids[rows], self.vectors[rows], self.scores[rows])

    def __len__(self) -> int:
        return len(self.ids)


@dataclass(frozen=True)
class Ranker:
    connection: Connection
    model: StoredModel
    index: Index
    query: Floats
    left_out: list[int]

    def best(self, count: int, condition: ColumnElement[bool] | None) -> Ranked:
        """As many as `count`, unless fewer are eligible."""
        if condition is not None and files.count_eligible(self.connection, condition, _FEW) < _FEW:
            return self.scored(files.eligible(self.connection, condition))[:count]
        depth = self.index.depth(count + len(self.left_out))
        # Most filters pass enough of the nearest photos, which saves listing all that they pass.
        asked = depth + 10 if condition is None else 3 * depth
        nearest = self.index.nearest(self.query, asked).tolist()
        passed = set(files.eligible_among(self.connection, nearest, condition))
        candidates = [photo_id for photo_id in nearest if photo_id in passed][:depth]
        needed = max(count + len(self.left_out), depth // 2)
        if len(candidates) < needed and len(nearest) == asked:
            eligible = files.eligible(self.connection, condition)
            candidates = self.index.nearest(self.query, depth, only=eligible).tolist()
        return self.scored(candidates)[:count]

    def scored(self, photo_ids: list[int]) -> Ranked:
        ids, found = vectors.of_photos(self.connection, self.model, {*photo_ids} - {*self.left_out})
        scores = (through(self.index.head, found) @ self.query).clip(-1, 1)
        return Ranked(ids, found, scores)[np.lexsort((ids, -scores))]
