"""What an open library holds, and its jobs share."""

from pathlib import Path
from typing import TYPE_CHECKING

from searchlite.model.encoders import Encoders
from searchlite.model.source import Precision, Source
from searchlite.photos.decoders import Decoders
from searchlite.progress import OnProgress
from searchlite.store.database import Database
from searchlite.store.settings import StoredModel

if TYPE_CHECKING:
    from searchlite.model.encoder import Encoder


class Resources:
    def __init__(self, folder: Path, precision: Precision, progress: OnProgress) -> None:
        self.database = Database(folder)
        self.encoders = Encoders(precision)
        self.decoders = Decoders()
        self.progress = progress

    def encoder(self, model: StoredModel, progress: OnProgress | None = None) -> "Encoder":
        source = Source(model.name, model.revision)
        return self.encoders.get(source, progress or self.progress, model.fingerprint)

    def close(self) -> None:
        self.decoders.close()
        self.encoders.close()
        self.database.close()
