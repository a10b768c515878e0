"""The FAISS index, kept in step with the database from which it is derived."""

import threading
from dataclasses import dataclass
from typing import Any

import faiss
import numpy as np
from sqlalchemy import Connection

from searchlite.progress import OnProgress, Progress
from searchlite.resources import Resources
from searchlite.search import compact
from searchlite.search.index_files import IndexFiles, Span
from searchlite.store import vectors
from searchlite.store.heads import through
from searchlite.store.settings import StoredModel
from searchlite.vectors import Floats, Ids

# An exact scan of this many takes under 10 ms. Past it, rows move into the compact part.
EXACT_LIMIT = 30_000
# Beside a compact part, the exact one holds only what has come since.
RECENT_LIMIT = 2_000
# How many candidates the compact part names, so that the true best few are among them.
_DEPTH = 220
_TRAINING_ROWS = 10_000
# Fewer new rows than this are quicker to read again than to save.
_WORTH_SAVING = 256


@dataclass
class _Part:
    index: Any
    span: Span
    unsaved: int = 0


class Index:
    """Names candidates. Whether they are still present, and their scores, come from SQLite."""

    def __init__(
        self, resources: Resources, model: StoredModel, name: str, head: Floats | None
    ) -> None:
        self.head = head
        self._resources = resources
        self._model = model
        self._files = {
            kind: IndexFiles(resources.database.derived, f"{name}-{kind}")
            for kind in ("compact", "exact")
        }
        self._compact: _Part | None = None
        self._exact: _Part | None = None
        self._lock = threading.Lock()

    def refresh(self) -> None:
        progress = self._resources.progress
        with self._lock, self._resources.database.reading() as connection:
            if not all(_holds(connection, part.span) for part in self._parts) or not self._exact:
                self._compact = self._load(connection, "compact", after=0)
                self._exact = self._load(connection, "exact", self._split) or self._empty()
            newest = vectors.newest(connection, self._model)
            if not newest or newest[0] <= self._exact.span.last:
                return
            pending = vectors.count_after(connection, self._model, self._split)
            if pending > (RECENT_LIMIT if self._compact else EXACT_LIMIT):
                self._compact = self._compact or self._trained(connection)
                self._extend(connection, self._compact, newest, pending, progress)
                self._files["compact"].save(self._compact.index, self._compact.span)
                self._files["exact"].clear()
                self._exact = self._empty()
            else:
                self._extend(connection, self._exact, newest, 0, progress)
                if self._exact.unsaved >= min(_WORTH_SAVING, self._exact.index.ntotal // 20):
                    self._files["exact"].save(self._exact.index, self._exact.span)
                    self._exact.unsaved = 0

    def depth(self, count: int) -> int:
        """How many candidates it takes to be sure of the best `count`."""
        return max(_DEPTH, 3 * count) if self._compact else count

    def nearest(self, query: Floats, count: int, only: list[int] | None = None) -> Ids:
        options = None
        if only is not None:
            flags = np.zeros(max(only, default=0) + 1, bool)
            flags[only] = True
            bits = np.packbits(flags, bitorder="little")
            selector = faiss.IDSelectorBitmap(bits)
            options = faiss.SearchParameters(sel=selector)
        with self._lock:
            found = [
                part.index.search(query[None], min(count, part.index.ntotal), params=options)
                for part in self._parts
                if part.index.ntotal
            ]
        scores, ids = (np.hstack([pair[side][0] for pair in found] or [[]]) for side in (0, 1))
        best = ids[np.argsort(-scores, kind="stable")].astype(np.int64)
        return best[best >= 0][:count]

    @property
    def _parts(self) -> list[_Part]:
        return [part for part in (self._compact, self._exact) if part]

    @property
    def _split(self) -> int:
        return self._compact.span.last if self._compact else 0

    def _load(self, connection: Connection, kind: str, after: int) -> _Part | None:
        for span, path in self._files[kind].spans():
            if (
                span.after == after
                and _holds(connection, span)
                and (index := self._files[kind].load(path))
            ):
                return _Part(index, span)
        return None

    def _empty(self) -> _Part:
        index = faiss.index_factory(self._model.width, "IDMap,Flat", faiss.METRIC_INNER_PRODUCT)
        return _Part(index, Span(self._split, self._split, 0))

    def _trained(self, connection: Connection) -> _Part:
        photos = through(self.head, vectors.sample(connection, self._model, _TRAINING_ROWS, 0)[1])
        index = compact.trained(photos, self._resources.encoder(self._model).references.anchors())
        return _Part(index, Span(0, 0, 0))

    def _extend(
        self,
        connection: Connection,
        part: _Part,
        newest: tuple[int, int],
        total: int,
        progress: OnProgress,
    ) -> None:
        # Until it is whole the part matches no state, so an interrupted one is never searched.
        span, part.span, done = part.span, Span(-1, 0, -1), 0
        add = compact.adder(part.index) if part is self._compact else part.index.add_with_ids
        for photo_ids, block in vectors.after(connection, self._model, span.last):
            add(through(self.head, block), photo_ids)
            done += len(block)
            if total:
                progress(Progress("Building the index", done, total))
        part.span, part.unsaved = Span(span.after, *newest), part.unsaved + done


def _holds(connection: Connection, span: Span) -> bool:
    return span.after == span.last or vectors.nonce_of(connection, span.last) == span.nonce
