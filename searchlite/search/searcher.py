"""Ranks a library's photos for a query."""

import numpy as np
from sqlalchemy import Connection, true

from searchlite.errors import UsageError
from searchlite.resources import Resources
from searchlite.search import query as queries
from searchlite.search.hits import Hit, describe
from searchlite.search.index import Index
from searchlite.search.query import Query
from searchlite.store import files, settings, vectors
from searchlite.store.settings import StoredModel
from searchlite.vectors import Floats, unit


class Searcher:
    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._indexes: dict[StoredModel, Index] = {}

    def search(self, query: Query, k: int) -> list[Hit]:
        if k < 1:
            raise UsageError(f"k is {k}. Ask for at least one result.")
        queries.check(query)
        with self._resources.database.reading() as connection:
            model = settings.model(connection)
            if model is None or not files.any_present(connection):
                return []
            vector = queries.embed(query, self._resources.encoder(model), self._resources.decoders)
            scores = self._best(connection, model, vector, k)
            photos = describe(connection, list(scores))
        return [Hit(**vars(photos[id]), score=score) for id, score in scores.items()]

    def update_index(self) -> None:
        with self._resources.database.reading() as connection:
            if model := settings.model(connection):
                self._index(connection, model)

    def _index(self, connection: Connection, model: StoredModel) -> Index:
        index = self._indexes.setdefault(model, Index(self._resources.database.derived, model))
        index.refresh(connection)
        return index

    def _best(
        self, connection: Connection, model: StoredModel, vector: Floats, k: int
    ) -> dict[int, float]:
        index, asked = self._index(connection, model), 2 * k
        while True:
            candidates = index.nearest(vector, asked)
            ids, found = vectors.of_photos(connection, model, candidates.tolist(), true())
            if len(ids) >= k or len(candidates) < asked:
                break
            asked *= 4
        scores = (unit(found) @ vector).clip(-1, 1)
        return {int(ids[row]): float(scores[row]) for row in np.lexsort((ids, -scores))[:k]}
