"""The step that each new or changed file goes through: read, hash, and the passes that are due."""

import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from searchlite.disk.scan import Blocked, Found
from searchlite.errors import UnreadablePhoto
from searchlite.formats import sidecars
from searchlite.formats.decode import View
from searchlite.formats.decoders import Decoders
from searchlite.formats.descriptions import Words
from searchlite.formats.metadata import Metadata
from searchlite.formats.original import Original, Unavailable
from searchlite.formats.sidecars import Beside
from searchlite.ingest.passes import Pass
from searchlite.store.photos import Facts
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
    words: Words
    sketch: bytes
    parts: list[Part]


@dataclass(frozen=True)
class Read:
    file: Found
    digest: bytes
    size: int
    content: Content | None  # None where no pass was due
    beside: Beside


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
            original = Original.at(file.path)
            due = self._due(digest := original.digest())
            content = self._once(digest, original, due) if due else None
            return Read(file, digest, original.size, content, sidecars.read(file.sidecars))
        except Unavailable as error:
            return Blocked(file.path, str(error))
        except UnreadablePhoto as error:
            return Broken(file, str(error))
        except OSError as error:
            return Blocked(file.path, f"unreadable: {error.strerror}")

    def _once(self, digest: bytes, original: Original, due: set[Pass]) -> Content:
        mine: Future[Content] = Future()
        with self._claiming:
            first = self._recent.setdefault(digest, mine)
            if len(self._recent) > _RECENT:
                self._recent.popitem(last=False)
        if first is mine:
            try:
                mine.set_result(self._content(original, due))
            except BaseException as error:
                mine.set_exception(error)
                self._recent.pop(digest, None)  # another copy may be readable
        return first.result()

    def _content(self, original: Original, due: set[Pass]) -> Content:
        decoded = self._decoders.for_model(original, self._encoder.manifest.framing)
        if Pass.LOOK in due and not decoded.as_stored:
            due = due | {Pass.VECTORS}
        parts = list(map(self._embed, decoded.views)) if Pass.VECTORS in due else []
        metadata = decoded.metadata
        return Content(due, _facts(metadata), metadata.words, decoded.sketch, parts)

    def _embed(self, view: View) -> Part:
        vector = self._encoder.embed_photo(view.pixels, many=True)
        if not np.isfinite(vector).all() or not vector.any():
            raise UnreadablePhoto("the model gives no usable vector for it")
        # The recipe only now: the CPU may have taken over from a GPU.
        return Part(vector, self._encoder.manifest.recipe, view.at)


def _facts(found: Metadata) -> Facts:
    taken, source = found.dated or (None, None)
    return Facts(found.width, found.height, taken, source, found.camera, *found.position or ())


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
