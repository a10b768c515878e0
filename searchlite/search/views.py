"""The heads and indexes that searches go through, kept between searches."""

import threading
import zlib
from contextlib import suppress

from sqlalchemy import Connection

from searchlite.errors import SearchliteError
from searchlite.resources import Resources
from searchlite.search.index import Index
from searchlite.store import heads, settings
from searchlite.store.heads import Heads
from searchlite.store.settings import StoredModel
from searchlite.vectors import Floats


class Views:
    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._heads = Heads()
        self._indexes: dict[str, Index] = {}
        self._lock = threading.Lock()

    def active_heads(self, connection: Connection, model: StoredModel) -> Heads:
        version, known = heads.active_version(connection, model), self._heads
        if known.version != version:
            self._heads = known = heads.load(connection, model, version)
        return known

    def index(self, model: StoredModel, tuned: Heads, by_photo: bool) -> Index:
        """The photos as `tuned` shows them to a text query or, `by_photo`, to a photo query."""
        head = tuned.for_photo_queries if by_photo else tuned.image
        name = _name(model, head)
        with self._lock:
            if name not in self._indexes:
                index = Index(self._resources, model, name, head)
                kept = {_name(model, h) for h in (None, self._heads.image, self._heads.photo)}
                self._indexes = {n: i for n, i in self._indexes.items() if n in kept} | {
                    name: index
                }
            index = self._indexes[name]
        index.refresh()
        return index

    def preload(self, model: StoredModel, tuned: Heads) -> None:
        """On a cold start, opens the index while the caller loads the text tower."""

        def load() -> None:
            with suppress(SearchliteError):  # the search itself will meet it
                self.index(model, tuned, by_photo=False)

        if not self._indexes:
            threading.Thread(target=load).start()

    def update(self) -> None:
        """Builds now what the next search would have to, and deletes what no search will use."""
        with self._resources.database.reading() as connection:
            if not (model := settings.model(connection)):
                return
            tuned = self.active_heads(connection, model)
        self.index(model, tuned, by_photo=False)
        self.index(model, tuned, by_photo=True)
        kept = tuple(_name(model, head) for head in (None, tuned.image, tuned.photo))
        for path in self._resources.database.derived.glob("*.faiss"):
            if not path.name.startswith(kept):
                path.unlink(missing_ok=True)


def _name(model: StoredModel, head: Floats | None) -> str:
    """By the head's content: a version's number can mean another head in a restored database."""
    return f"model{model.id}-" + (
        "base" if head is None else f"{zlib.crc32(head[:8].tobytes()):08x}"
    )
