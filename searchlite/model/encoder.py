"""A model ready to embed. Each part is checked and loaded when it is first needed."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Protocol, TypeVar

import numpy as np

from searchlite.errors import SearchliteError
from searchlite.model.compiled import blob_of, load_tower
from searchlite.model.manifest import Manifest
from searchlite.model.references import References
from searchlite.model.runtime import CORES, Tower
from searchlite.model.seals import Damaged, require_intact, stamp
from searchlite.model.tokens import TOKENIZER_FILES, Tokenize, load_tokenizer
from searchlite.progress import OnProgress, Progress, silent
from searchlite.vectors import Floats, Pixels

# From here on, a second copy of the tower that runs one text a core repays its loading.
_MANY_TEXTS = 64
# The first may only find that another process has converted the model since.
_REMAKES = 2

Part = TypeVar("Part")
Remake = Callable[[Manifest, OnProgress], tuple[Path, Manifest]]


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
        self.progress: OnProgress = silent  # hears of repairs
        self.references = References(manifest.files, self._array)
        self.remake: Remake | None = None  # replaces a conversion that turns out to be damaged
        self._towers: dict[tuple[str, bool], tuple[Tower, list[int]]] = {}
        self._loading = threading.RLock()

    @cached_property
    def tokenize(self) -> Tokenize:
        def load() -> Tokenize:
            require_intact(*(self.folder / f for f in TOKENIZER_FILES & {*self.manifest.files}))
            return load_tokenizer(self.folder, self.manifest.context)

        return self._repairing(load)

    def tower(self, name: str, many: bool = False) -> Tower:
        def load() -> Tower:
            path = self.folder / f"{name}.xml"
            tower, loaded = self._towers.get((name, many), (None, []))
            # A loaded tower goes on reading its file, and so must notice a write to it.
            if not tower or stamp(blob_of(path)) not in (loaded, []):
                tower = load_tower(path, self.manifest.floating[name], many, self.progress)
                self._towers[name, many] = tower, stamp(blob_of(path))
            return tower

        return self._repairing(load)

    def _array(self, name: str) -> Floats:
        def load() -> Floats:
            require_intact(self.folder / name)
            array: Floats = np.load(self.folder / name)
            return array

        return self._repairing(load)

    def _repairing(self, load: Callable[[], Part]) -> Part:
        with self._loading:
            remakes = _REMAKES
            while True:
                try:
                    return load()
                except Damaged as damage:
                    if not (self.remake and remakes):
                        raise SearchliteError(
                            f"{damage} is wrong as soon as it is made. Check the disk, or set "
                            "SEARCHLITE_CACHE to a folder on another one."
                        ) from None
                self._towers.clear()
                self.folder, self.manifest = self.remake(self.manifest, self.progress)
                remakes -= 1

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
