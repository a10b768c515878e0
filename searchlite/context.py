"""What an open library holds, and its jobs share. The heavy parts load when first used."""

import threading
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from searchlite.model.heads import Heads
from searchlite.model.source import DEFAULT, Precision, Source, named
from searchlite.paths import StrPath
from searchlite.progress import OnProgress
from searchlite.store import captions, heads, settings
from searchlite.store.database import Connection, Database
from searchlite.store.settings import StoredModel

if TYPE_CHECKING:
    from searchlite.convert.cache import Encoders
    from searchlite.formats.decoders import Decoders
    from searchlite.index.cache import Indexes
    from searchlite.model.encoder import Encoder


class Context:
    def __init__(self, folder: Path, precision: Precision, progress: OnProgress) -> None:
        self.database = Database(folder, progress)
        self.precision = precision
        self.progress = progress
        self._heads: tuple[object, Heads] = None, Heads()
        self._encoders: Encoders | None = None
        self._decoders: Decoders | None = None
        self._indexes: Indexes | None = None
        self._creating = threading.Lock()

    @property
    def decoders(self) -> "Decoders":
        from searchlite.formats.decoders import Decoders

        with self._creating:
            self._decoders = self._decoders or Decoders()
            return self._decoders

    @property
    def indexes(self) -> "Indexes":
        from searchlite.index.cache import Indexes

        with self._creating:
            self._indexes = self._indexes or Indexes(
                self.database, lambda model: self.encoder(model).references.anchors(), self.progress
            )
            return self._indexes

    def encoder(self, model: StoredModel, progress: OnProgress | None = None) -> "Encoder":
        source = Source(model.name, model.revision)
        return self._load(source, progress or self.progress, model.fingerprint)

    def heads(self, connection: Connection, model: StoredModel) -> Heads:
        """Those that are on, less the names that no caption has any more."""
        state = heads.active_version(connection, model), settings.get(connection, heads.RENAMES)
        loaded_at, known = self._heads
        if loaded_at != state:
            self._heads = state, (known := heads.load(connection, model, state[0]))
        if not known.names:
            return known
        used = captions.in_use(connection, (name.caption for name in known.names.values()))
        return replace(known, names={k: n for k, n in known.names.items() if n.caption in used})

    def model(self, progress: OnProgress) -> StoredModel:
        """The library's model. A library that has none yet takes the default."""
        with self.database.reading() as connection:
            model = settings.model(connection)
        if model is None:
            model = self.register_model(DEFAULT.name, progress)
            with self.database.writing() as connection:
                settings.put(connection, "model", model.id)
        return model

    def register_model(self, name: StrPath, progress: OnProgress) -> StoredModel:
        source = named(name)
        manifest = self._load(source, progress).manifest
        with self.database.writing() as connection:
            return settings.add_model(
                connection, manifest.fingerprint, source.name, manifest.revision, manifest.width
            )

    def update_indexes(self, afresh: bool = False) -> None:
        """Builds now what the next search would have to. `afresh`: vectors have been deleted."""
        with self.database.reading() as connection:
            if not (model := settings.model(connection)):
                return
            tuned = self.heads(connection, model)
        self.indexes.update(model, tuned, afresh)

    def close(self) -> None:
        if self._decoders:
            self._decoders.close()
        self._heads, self._encoders, self._indexes = (None, Heads()), None, None
        self.database.close()

    def _load(
        self, source: Source, progress: OnProgress, fingerprint: str | None = None
    ) -> "Encoder":
        from searchlite.convert.cache import Encoders

        with self._creating:
            encoders = self._encoders = self._encoders or Encoders(self.precision)
        return encoders.get(source, progress, fingerprint)
