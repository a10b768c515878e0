"""The step that each new or changed file goes through: read, hash, and the passes that are due."""

import hashlib
import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from searchlite.disk.scan import Blocked, Found
from searchlite.errors import UnreadablePhoto
from searchlite.formats.decode import NeedsRoom
from searchlite.formats.decoders import Decoders
from searchlite.formats.descriptions import descriptions, sidecar_captions
from searchlite.formats.metadata import Metadata
from searchlite.formats.sidecars import Takeout, read_takeout
from searchlite.ingest.passes import Pass
from searchlite.store.photos import Facts, TakenFrom
from searchlite.store.vectors import Part

if TYPE_CHECKING:
    from searchlite.model.encoder import PhotoEncoder

# Copies of a photo that is read but not yet committed are recognised this far back.
_RECENT = 2048


@dataclass(frozen=True)
class Content:
    """What the passes that ran have found."""

    passes: set[Pass]
    facts: Facts
    captions: set[str]
    sketch: bytes
    parts: list[Part]


@dataclass(frozen=True)
class Read:
    file: Found
    digest: bytes
    size: int
    content: Content | None  # None where no pass was due
    takeout: Takeout
    captions: frozenset[str]  # from its sidecars


@dataclass(frozen=True)
class Broken:
    """Not tried again until it changes."""

    file: Found
    reason: str


Outcome = Read | Broken | Blocked


class Reader:
    """Each outcome names its own file, so one failure cannot shift the others."""

    def __init__(
        self, encoder: "PhotoEncoder", decoders: Decoders, due: Callable[[bytes], set[Pass]]
    ) -> None:
        self._encoder = encoder
        self._decoders = decoders
        self._due = due
        self._recent: OrderedDict[bytes, Future[Content]] = OrderedDict()
        self._claiming = threading.Lock()

    def __call__(self, file: Found) -> Outcome:
        try:
            with self._decoders.reading(file.path) as data:
                due = self._due(digest := hashlib.sha256(data).digest())
                content = self._once(digest, data, due) if due else None
            beside = read_takeout(file.sidecars), sidecar_captions(file.sidecars)
            return Read(file, digest, len(data), content, *beside)
        except NeedsRoom as error:  # there may be more another time
            return Blocked(file.path, str(error))
        except UnreadablePhoto as error:
            return Broken(file, str(error))
        except OSError as error:
            return Blocked(file.path, f"unreadable: {error.strerror}")

    def _once(self, digest: bytes, data: bytes, due: set[Pass]) -> Content:
        mine: Future[Content] = Future()
        with self._claiming:
            first = self._recent.setdefault(digest, mine)
            if len(self._recent) > _RECENT:
                self._recent.popitem(last=False)
        if first is mine:
            try:
                mine.set_result(self._content(data, due))
            except BaseException as error:
                mine.set_exception(error)
                # Its traceback would keep the file's bytes in memory.
                self._recent.pop(digest, None)
        return first.result()

    def _content(self, data: bytes, due: set[Pass]) -> Content:
        decoded = self._decoders.for_model(data, self._encoder.manifest.framing)
        parts = [self._embed(decoded.pixels)] if Pass.VECTORS in due else []
        metadata = decoded.metadata
        return Content(due, _facts(metadata), descriptions(metadata), decoded.sketch, parts)

    def _embed(self, pixels: bytes) -> Part:
        vector = self._encoder.embed_photo(pixels, many=True)
        if not np.isfinite(vector).all() or not vector.any():
            raise UnreadablePhoto("the model gives no usable vector for it")
        # The recipe only now: the CPU may have taken over from a GPU.
        return Part(vector, self._encoder.manifest.recipe)


def _facts(found: Metadata) -> Facts:
    source: TakenFrom | None = "exif" if found.taken else None
    return Facts(
        found.width, found.height, found.taken, source, found.camera, *found.position or ()
    )


def in_threads(
    read: Callable[[Found], Outcome], files: Iterable[Found], threads: int
) -> Generator[Outcome, None, None]:
    """Outcomes in the order of `files`, with only a few in hand at once."""
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Outcome]] = deque()
    try:
        for file in files:
            pending.append(pool.submit(read, file))
            if len(pending) > 8 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
