"""The FAISS index, kept in step with the database from which it is derived."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import faiss
import numpy as np

from searchlite.index import compact
from searchlite.index.files import IndexFiles, Span
from searchlite.model.heads import project
from searchlite.progress import OnProgress, Progress
from searchlite.store import vectors
from searchlite.store.database import Connection, Database
from searchlite.store.eligibility import Flags
from searchlite.store.settings import StoredModel
from searchlite.vectors import Floats, Ids

# An exact scan of this many takes under 10 ms. Past it, rows move into the compact segment.
EXACT_LIMIT = 30_000
# Beside a compact segment, the exact one holds only what has come since.
RECENT_LIMIT = 2_000
# How many candidates the compact segment names, so that the true best few are among them.
_DEPTH = 220
_TRAINING_ROWS = 10_000
# Enough for a median to a thousandth.
_SAMPLE = 256
# Fewer new rows than this are quicker to read again than to save.
_WORTH_SAVING = 256


@dataclass
class _Segment:
    index: Any
    span: Span
    unsaved: int = 0


class Index:
    """Names candidates. Whether they are still present, and their scores, come from SQLite."""

    def __init__(
        self,
        database: Database,
        model: StoredModel,
        name: str,
        head: Floats | None,
        usual_queries: Callable[[], Floats],
        progress: OnProgress,
    ) -> None:
        self.head = head
        self._database = database
        self._model = model
        self._usual_queries = usual_queries
        self._progress = progress
        self._files = {
            kind: IndexFiles(database.derived, f"{name}-{kind}") for kind in ("compact", "exact")
        }
        self._compact: _Segment | None = None
        self._exact: _Segment | None = None
        self._sample: Floats | None = None
        self._level: float | None = None
        self._lock = threading.Lock()

    def refresh(self) -> None:
        progress = self._progress
        with self._lock, self._database.reading() as connection:
            if (
                not all(_holds(connection, segment.span) for segment in self._segments)
                or not self._exact
            ):
                self._compact = self._load(connection, "compact", after=0)
                self._exact = self._load(connection, "exact", self._split) or self._empty()
            newest = vectors.newest(connection, self._model)
            if not newest or newest[0] <= self._exact.span.last:
                return
            self._sample = self._level = None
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

    def sample(self) -> Floats:
        """Photos from all over the library, for the usual score of a query."""
        with self._lock:
            if self._sample is None:
                with self._database.reading() as connection:
                    self._sample = project(
                        self.head, vectors.spread(connection, self._model, _SAMPLE)
                    )
            return self._sample

    def level(self, measure: Callable[[Floats], float]) -> float:
        """`measure` of the sample, which is kept as long as the sample is."""
        if (level := self._level) is None:
            level = self._level = measure(self.sample())
        return level

    def depth(self, count: int) -> int:
        """How many candidates it takes to be sure of the best `count`."""
        return max(_DEPTH if count > 5 else _DEPTH // 2, 3 * count) if self._compact else count

    def nearest(self, query: Floats, count: int, only: Flags | None = None) -> Ids:
        """As many distinct photos as `count`, unless there are fewer."""
        options = None
        if only is not None:
            bits = np.packbits(only, bitorder="little")
            selector = faiss.IDSelectorBitmap(bits)
            options = faiss.SearchParameters(sel=selector)
        asked = count
        while True:
            rows = self._nearest_rows(query, asked + count // 4, options)
            photo_ids = rows[np.sort(np.unique(rows, return_index=True)[1])]
            if len(photo_ids) >= count or len(rows) < asked:
                return photo_ids[:count]
            asked *= 4  # the parts of a few photos have taken the places

    def _nearest_rows(self, query: Floats, count: int, options: object) -> Ids:
        with self._lock, ExitStack() as afterwards:
            # One query has work for one thread, and the others would only spin.
            afterwards.callback(faiss.omp_set_num_threads, faiss.omp_get_max_threads())
            faiss.omp_set_num_threads(1)
            found = [
                segment.index.search(query[None], min(count, segment.index.ntotal), params=options)
                for segment in self._segments
                if segment.index.ntotal
            ]
        scores, ids = (np.hstack([pair[side][0] for pair in found] or [[]]) for side in (0, 1))
        best = ids[np.argsort(-scores, kind="stable")].astype(np.int64)
        return best[best >= 0][:count]

    @property
    def _segments(self) -> list[_Segment]:
        return [segment for segment in (self._compact, self._exact) if segment]

    @property
    def _split(self) -> int:
        return self._compact.span.last if self._compact else 0

    def _load(self, connection: Connection, kind: str, after: int) -> _Segment | None:
        for span, path in self._files[kind].spans():
            if (
                span.after == after
                and _holds(connection, span)
                and (index := self._files[kind].load(path))
            ):
                return _Segment(index, span)
        return None

    def _empty(self) -> _Segment:
        index = faiss.index_factory(self._model.width, "IDMap,Flat", faiss.METRIC_INNER_PRODUCT)
        return _Segment(index, Span(self._split, self._split, 0))

    def _trained(self, connection: Connection) -> _Segment:
        photos = project(self.head, vectors.sample(connection, self._model, _TRAINING_ROWS, 0)[1])
        index = compact.trained(photos, self._usual_queries())
        return _Segment(index, Span(0, 0, 0))

    def _extend(
        self,
        connection: Connection,
        segment: _Segment,
        newest: tuple[int, int],
        total: int,
        progress: OnProgress,
    ) -> None:
        # Until it is whole the segment matches no state, so an interrupted one is never searched.
        span, segment.span, done = segment.span, Span(-1, 0, -1), 0
        add = (
            compact.adder(segment.index) if segment is self._compact else segment.index.add_with_ids
        )
        for photo_ids, block in vectors.after(connection, self._model, span.last):
            add(project(self.head, block), photo_ids)
            done += len(block)
            if total:
                progress(Progress("Building the index", done, total))
        segment.span, segment.unsaved = Span(span.after, *newest), segment.unsaved + done


def _holds(connection: Connection, span: Span) -> bool:
    return span.after == span.last or vectors.nonce_of(connection, span.last) == span.nonce
