"""The step that each new or changed file goes through: read, hash, decode, embed."""

import hashlib
import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from searchlite.captions.beside import sidecar_captions
from searchlite.captions.embedded import descriptions
from searchlite.errors import UnreadablePhoto
from searchlite.photos.decoders import Decoders, NeedsRoom
from searchlite.photos.metadata import Metadata
from searchlite.photos.scan import Blocked, Found
from searchlite.photos.sidecars import Takeout, read_takeout
from searchlite.vectors import Floats

if TYPE_CHECKING:
    from searchlite.model.encoder import PhotoEncoder

# Copies of a photo that is embedded but not yet committed are recognised this far back.
_RECENT = 2048


@dataclass(frozen=True)
class Content:
    metadata: Metadata
    sketch: bytes
    vector: Floats
    recipe: str
    captions: set[str]


@dataclass(frozen=True)
class Read:
    file: Found
    digest: bytes
    size: int
    content: Content | None  # None where the library has it already
    takeout: Takeout
    captions: frozenset[str]  # from its sidecars


@dataclass(frozen=True)
class Broken:
    """Not tried again until it changes."""

    file: Found
    reason: str


Outcome = Read | Broken | Blocked


class Embedder:
    """Each outcome names its own file, so one failure cannot shift the others."""

    def __init__(
        self, encoder: "PhotoEncoder", decoders: Decoders, is_known: Callable[[bytes], bool]
    ) -> None:
        self._encoder = encoder
        self._decoders = decoders
        self._is_known = is_known
        self._recent: OrderedDict[bytes, Future[Content]] = OrderedDict()
        self._claiming = threading.Lock()

    def __call__(self, file: Found) -> Outcome:
        try:
            with self._decoders.reading(file.path) as data:
                digest = hashlib.sha256(data).digest()
                content = None if self._is_known(digest) else self._once(digest, data)
            beside = read_takeout(file.sidecars), sidecar_captions(file.sidecars)
            return Read(file, digest, len(data), content, *beside)
        except NeedsRoom as error:  # there may be more another time
            return Blocked(file.path, str(error))
        except UnreadablePhoto as error:
            return Broken(file, str(error))
        except OSError as error:
            return Blocked(file.path, f"unreadable: {error.strerror}")

    def _once(self, digest: bytes, data: bytes) -> Content:
        mine: Future[Content] = Future()
        with self._claiming:
            first = self._recent.setdefault(digest, mine)
            if len(self._recent) > _RECENT:
                self._recent.popitem(last=False)
        if first is mine:
            try:
                mine.set_result(self._embed(data))
            except BaseException as error:
                mine.set_exception(error)
                # Its traceback would keep the file's bytes in memory.
                self._recent.pop(digest, None)
        return first.result()

    def _embed(self, data: bytes) -> Content:
        decoded = self._decoders.for_model(data, self._encoder.manifest.framing)
        vector = self._encoder.embed_photo(decoded.pixels, many=True)
        if not np.isfinite(vector).all() or not vector.any():
            raise UnreadablePhoto("the model gives no usable vector for it")
        metadata = replace(decoded.metadata, descriptions=(), xmp=b"")  # which may be large
        recipe = self._encoder.manifest.recipe  # only now: the CPU may have taken over from a GPU
        return Content(metadata, decoded.sketch, vector, recipe, descriptions(decoded.metadata))


def in_threads(
    embed: Callable[[Found], Outcome], files: Iterable[Found], threads: int
) -> Generator[Outcome, None, None]:
    """Outcomes in the order of `files`, with only a few in hand at once."""
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Outcome]] = deque()
    try:
        for file in files:
            pending.append(pool.submit(embed, file))
            if len(pending) > 8 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
