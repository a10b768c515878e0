"""The indexes that are open: one for the base model, and one for each head that is on."""

import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from searchlite.errors import SearchliteError
from searchlite.index.vectors import Index
from searchlite.model.heads import Heads
from searchlite.progress import OnProgress
from searchlite.store.database import Database
from searchlite.store.settings import StoredModel
from searchlite.vectors import Floats


class Indexes:
    def __init__(
        self,
        database: Database,
        usual_queries: Callable[[StoredModel], Floats],
        progress: OnProgress,
    ) -> None:
        self._database = database
        self._usual_queries = usual_queries
        self._progress = progress
        self._open: dict[str, Index] = {}
        self._lock = threading.Lock()

    def get(self, model: StoredModel, tuned: Heads, by_photo: bool) -> Index:
        """The photos as `tuned` shows them to a text query or, `by_photo`, to a photo query."""
        head = tuned.for_photo_queries if by_photo else tuned.image
        name = _name(model, head)
        with self._lock:
            if name not in self._open:
                if tuned.version:  # a search with the base model lets go of nothing
                    kept = _names(model, tuned)
                    self._open = {n: index for n, index in self._open.items() if n in kept}
                queries = partial(self._usual_queries, model)
                self._open[name] = Index(self._database, model, name, head, queries, self._progress)
            index = self._open[name]
        index.refresh()
        return index

    def preload(self, model: StoredModel, tuned: Heads) -> None:
        """On a cold start, opens the index while the caller loads the text tower."""

        def load() -> None:
            with suppress(SearchliteError):  # the search itself will meet it
                self.get(model, tuned, by_photo=False)

        if not self._open:
            threading.Thread(target=load).start()

    def update(self, model: StoredModel, tuned: Heads, afresh: bool) -> None:
        """Builds what the next search would have to, and deletes what no search will use."""
        kept = () if afresh else _names(model, tuned)
        with self._lock:
            self._open = {name: index for name, index in self._open.items() if name in kept}
        for path in self._database.derived.glob("*.faiss"):
            if not path.name.startswith(kept):
                path.unlink(missing_ok=True)
        self.get(model, tuned, by_photo=False)
        self.get(model, tuned, by_photo=True)


def _names(model: StoredModel, tuned: Heads) -> tuple[str, ...]:
    return tuple(_name(model, head) for head in (None, tuned.image, tuned.photo))


def _name(model: StoredModel, head: Floats | None) -> str:
    """By the head's content: a version's number can mean another head in a restored database."""
    content = "base" if head is None else f"{zlib.crc32(head[:8].tobytes()):08x}"
    return f"model{model.id}-{content}"
