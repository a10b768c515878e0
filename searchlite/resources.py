"""What an open library holds, and its jobs share."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from searchlite.model.encoders import Encoders
from searchlite.model.source import DEFAULT, Precision, Source, named
from searchlite.paths import StrPath
from searchlite.photos.decoders import Decoders
from searchlite.progress import OnProgress, Progress
from searchlite.store import captions, settings
from searchlite.store.database import Database
from searchlite.store.settings import StoredModel
from searchlite.vectors import Floats, unit

if TYPE_CHECKING:
    from searchlite.model.encoder import Encoder

_CAPTIONS_PER_COMMIT = 128


class Resources:
    def __init__(self, folder: Path, precision: Precision, progress: OnProgress) -> None:
        self.database = Database(folder)
        self.encoders = Encoders(precision)
        self.decoders = Decoders()
        self.progress = progress

    def encoder(self, model: StoredModel, progress: OnProgress | None = None) -> "Encoder":
        source = Source(model.name, model.revision)
        return self.encoders.get(source, progress or self.progress, model.fingerprint)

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
        manifest = self.encoders.get(source, progress).manifest
        with self.database.writing() as connection:
            return settings.add_model(
                connection, manifest.fingerprint, source.name, manifest.revision, manifest.width
            )

    def text_vectors(
        self, model: StoredModel, texts: Sequence[str], progress: OnProgress, plain: bool = False
    ) -> Floats:
        """Corrected for their languages. Those that are stored as captions cost no inference."""
        encoder = self.encoder(model, progress)
        with self.database.reading() as connection:
            vectors = dict(zip(*captions.vectors_of(connection, model, texts), strict=True))
        new = [text for text in texts if text not in vectors]
        vectors.update(zip(new, encoder.embed_texts(new, progress), strict=True))
        rows = unit([vectors[text] for text in texts])
        return rows if plain else encoder.references.correct(texts, rows)

    def embed_captions(self, progress: OnProgress) -> None:
        """Gives a vector to each caption that has none yet."""
        with self.database.reading() as connection:
            model = settings.model(connection)
            texts = captions.unembedded(connection, model) if model else []
        if model and texts:
            # Stored vectors last, so they get the tower's full check, which a query's do not.
            self.encoder(model, progress).tower("text", many=True)
        for start in range(0, len(texts), _CAPTIONS_PER_COMMIT):
            assert model
            part = texts[start : start + _CAPTIONS_PER_COMMIT]
            progress(Progress("Embedding captions", start, len(texts), "caption"))
            rows = self.encoder(model, progress).embed_texts(part)
            with self.database.writing() as connection:
                captions.add_vectors(connection, model, part, rows)
        if texts:
            progress(Progress("Embedding captions", len(texts), len(texts), "caption"))

    def close(self) -> None:
        self.decoders.close()
        self.encoders.close()
        self.database.close()
