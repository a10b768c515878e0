"""A model ready to embed. Each tower is loaded when it is first needed."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np

from searchlite.model.manifest import Manifest
from searchlite.model.references import References
from searchlite.model.runtime import CORES, Tower
from searchlite.model.tokens import Tokenize, load_tokenizer
from searchlite.progress import OnProgress, Progress, silent
from searchlite.vectors import Floats, Pixels

# From here on, a second copy of the tower that runs one text a core repays its loading.
_MANY_TEXTS = 64


class PhotoEncoder(Protocol):
    manifest: Manifest
    feeders: int

    def embed_photo(self, pixels: bytes, many: bool = ...) -> Floats: ...


class Encoder:
    # Threads enough that a core which finishes one input finds the next one ready.
    feeders = CORES + max(1, CORES // 4)

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder = folder
        self.manifest = manifest
        self.references = References(folder)
        self._towers: dict[tuple[str, bool], Tower] = {}
        self._loading = threading.Lock()

    @cached_property
    def tokenize(self) -> Tokenize:
        return load_tokenizer(self.folder, self.manifest.context)

    def tower(self, name: str, many: bool = False) -> Tower:
        with self._loading:
            if (name, many) not in self._towers:
                self._towers[name, many] = Tower(self.folder / f"{name}.xml", many)
            return self._towers[name, many]

    def embed_photo(self, pixels: bytes, many: bool = False) -> Floats:
        """`pixels` is RGB in the manifest's framing."""
        side = self.manifest.framing.side
        square: Pixels = np.frombuffer(pixels, np.uint8).reshape(side, side, 3)
        return self.tower("image", many)(square)

    def embed_text(self, text: str) -> Floats:
        return self.tower("text")(self.tokenize(text))

    def embed_texts(self, texts: Sequence[str], progress: OnProgress = silent) -> Floats:
        vectors = np.empty((len(texts), self.manifest.width), np.float32)
        if len(texts) < _MANY_TEXTS:
            for row, text in enumerate(texts):
                vectors[row] = self.embed_text(text)
            return vectors
        tower, tokenize = self.tower("text", many=True), self.tokenize
        with ThreadPoolExecutor(self.feeders) as pool:
            for row, vector in enumerate(pool.map(lambda text: tower(tokenize(text)), texts)):
                vectors[row] = vector
                progress(Progress("Embedding text", row + 1, len(texts), "text"))
        return vectors
