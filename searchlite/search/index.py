"""The FAISS index, kept in step with the database from which it is derived."""

import threading
from pathlib import Path
from typing import Any

import faiss
import numpy as np
from sqlalchemy import Connection

from searchlite.search.index_files import IndexFiles, Span
from searchlite.store import vectors
from searchlite.store.settings import StoredModel
from searchlite.vectors import Floats, Ids, unit


class Index:
    """Names candidates. Whether they are still present, and their scores, come from SQLite."""

    def __init__(self, folder: Path, model: StoredModel) -> None:
        self._model = model
        self._files = IndexFiles(folder, f"model{model.id}")
        self._index: Any = None
        self._span = Span(0, 0, 0)
        self._lock = threading.Lock()

    def refresh(self, connection: Connection) -> None:
        with self._lock:
            if self._index is None or not _holds(connection, self._span):
                self._index, self._span = self._load(connection)
            newest = vectors.newest(connection, self._model)
            if newest and newest[0] > self._span.last:
                for photo_ids, block in vectors.after(connection, self._model, self._span.last):
                    self._index.add_with_ids(unit(block), photo_ids)
                self._span = Span(0, *newest)
                self._files.save(self._index, self._span)

    def nearest(self, query: Floats, count: int) -> Ids:
        with self._lock:
            count = min(count, self._index.ntotal)
            found: Ids = (
                self._index.search(query[None], count)[1][0] if count else np.array([], int)
            )
        return found

    def _load(self, connection: Connection) -> tuple[Any, Span]:
        for span, path in self._files.spans():
            if _holds(connection, span) and (index := self._files.load(path)):
                return index, span
        empty = faiss.index_factory(self._model.width, "IDMap,Flat", faiss.METRIC_INNER_PRODUCT)
        return empty, Span(0, 0, 0)


def _holds(connection: Connection, span: Span) -> bool:
    return vectors.nonce_of(connection, span.last) == span.nonce
