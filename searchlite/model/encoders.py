"""Loads each model once, when it is first needed."""

import threading
from typing import TYPE_CHECKING

from searchlite.errors import SearchliteError
from searchlite.model.source import Precision, Source
from searchlite.progress import OnProgress

if TYPE_CHECKING:
    from searchlite.model.encoder import Encoder


class Encoders:
    def __init__(self, precision: Precision) -> None:
        self.precision = precision
        self._loaded: dict[Source, Encoder] = {}
        self._loading = threading.Lock()

    def get(
        self, source: Source, progress: OnProgress, fingerprint: str | None = None
    ) -> "Encoder":
        """With a `fingerprint`, only if the model is still the one that it identifies."""
        from searchlite.model.cache import converted
        from searchlite.model.encoder import Encoder

        with self._loading:
            if source not in self._loaded:
                self._loaded[source] = Encoder(*converted(source, self.precision, progress))
            encoder = self._loaded[source]
        if fingerprint not in (None, encoder.manifest.fingerprint):
            raise SearchliteError(
                f"The model {source.name} is no longer the one that this library was built with. "
                "Restore it, or embed the photos again with `searchlite ingest --model`."
            )
        return encoder

    def close(self) -> None:
        self._loaded.clear()
