"""Loads each model once, when it is first needed."""

import threading
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from searchlite.errors import SearchliteError
from searchlite.model.source import Precision, Source
from searchlite.progress import OnProgress

if TYPE_CHECKING:
    from searchlite.model.encoder import Encoder
    from searchlite.model.manifest import Manifest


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
                self._loaded[source] = Encoder(
                    *converted(source, self.precision, progress),
                    partial(_remake, source, self.precision),
                )
            encoder = self._loaded[source]
            encoder.progress = progress
        _require_same(source, encoder.manifest, fingerprint)
        return encoder

    def close(self) -> None:
        self._loaded.clear()


def _remake(
    source: Source, precision: Precision, broken: "Manifest", progress: OnProgress
) -> tuple[Path, "Manifest"]:
    from searchlite.model.cache import converted

    pinned = replace(source, revision=broken.revision)
    folder, manifest = converted(pinned, precision, progress, broken)
    _require_same(source, manifest, broken.fingerprint)
    return folder, manifest


def _require_same(source: Source, manifest: "Manifest", fingerprint: str | None) -> None:
    if fingerprint not in (None, manifest.fingerprint):
        raise SearchliteError(
            f"The model {source.name} is no longer the one that this library was built with. "
            "Restore it, or embed the photos again with `searchlite ingest --model`."
        )
