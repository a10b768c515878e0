"""The step that each new or changed file goes through: read, hash, and the passes that are due."""

import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from searchlite.disk.scan import Blocked, Found
from searchlite.errors import UnreadablePhoto
from searchlite.formats import sidecars
from searchlite.formats.decoders import Decoders
from searchlite.formats.descriptions import Words
from searchlite.formats.framing import View
from searchlite.formats.metadata import Metadata
from searchlite.formats.original import Original, Unavailable
from searchlite.formats.sidecars import Beside
from searchlite.ingest.passes import Pass
from searchlite.store.photos import Facts
from searchlite.store.vectors import Part
from searchlite.vectors import unit

if TYPE_CHECKING:
    from searchlite.model.encoder import PhotoEncoder

# Copies of a photo that is read but not yet committed are recognised this far back.
_RECENT = 2048
# A frame this near to one that is kept shows nothing new.
_SAME_SCENE = 0.95
_LONGEST_LIVE_SECONDS, _SAME_SKETCH = 4, 0.8

Item = TypeVar("Item")
Result = TypeVar("Result")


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
    reason: str | None  # None for a Live Photo's video, which is no fault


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
        self._closed = False

    def __call__(self, file: Found) -> Outcome:
        try:
            original = Original.at(file.path)
            if file.still and self._is_live(original, file.still):
                return Broken(file, None)
            due = self._due(digest := original.digest(self._go_on))
            content = self._once(digest, original, due) if due else None
            return Read(file, digest, original.size, content, sidecars.read(file.sidecars))
        except Unavailable as error:
            return Blocked(file.path, str(error))
        except UnreadablePhoto as error:
            return Broken(file, str(error))
        except OSError as error:
            return Blocked(file.path, f"unreadable: {error.strerror}")

    def close(self) -> None:
        """Gives up the videos in hand, so that Ctrl-C need not wait for them."""
        self._closed = True

    def _go_on(self) -> None:
        if self._closed:
            raise CancelledError

    def _is_live(self, video: Original, still: bytes) -> bool:
        """A name alone may be chance, as when a camera's counter has come round."""
        framing = self._encoder.manifest.framing
        moving = self._decoders.for_model(video, framing)
        if moving.metadata.live or (moving.metadata.duration or 0) > _LONGEST_LIVE_SECONDS:
            return moving.metadata.live
        with suppress(UnreadablePhoto):
            sketches = moving.sketch, self._decoders.for_model(Original.at(still), framing).sketch
            first, second = (unit(s - s.mean()) for s in np.array([*map(list, sketches)]))
            return bool(first @ second > _SAME_SKETCH)
        return False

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
        metadata, parts = decoded.metadata, []
        if Pass.VECTORS in due:
            is_video = metadata.kind == "video"
            parts = self._scenes(original) if is_video else list(map(self._embed, decoded.views))
        return Content(due, _facts(metadata), metadata.words, decoded.sketch, parts)

    def _scenes(self, video: Original) -> list[Part]:
        parts: list[Part] = []
        kept = np.zeros((1, self._encoder.manifest.width), np.float32)
        with closing(self._decoders.frames(video, self._encoder.manifest.framing)) as views:
            for part in map(self._embed, views):
                if (kept[: len(parts) + 1] @ part.vector).max() < _SAME_SCENE:
                    kept[len(parts)] = part.vector
                    parts.append(part)
                    if len(parts) == len(kept):
                        kept = np.vstack([kept, np.zeros_like(kept)])
        return parts

    def _embed(self, view: View) -> Part:
        self._go_on()
        vector = self._encoder.embed_photo(view.pixels, many=True)
        if not np.isfinite(vector).all() or not vector.any():
            raise UnreadablePhoto("the model gives no usable vector for it")
        # The recipe only now: the CPU may have taken over from a GPU.
        return Part(vector, self._encoder.manifest.recipe, view.at)


def _facts(found: Metadata) -> Facts:
    taken, source = found.dated or (None, None)
    latitude, longitude = found.position or (None, None)
    return Facts(
        found.width,
        found.height,
        taken,
        source,
        found.camera,
        latitude,
        longitude,
        found.kind,
        found.duration,
    )


def in_threads(
    read: Callable[[Item], Result], files: Iterable[Item], threads: int
) -> Generator[Result, None, None]:
    """Outcomes in the order of `files`, with only a few in hand at once."""
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Result]] = deque()
    try:
        for file in files:
            pending.append(pool.submit(read, file))
            if len(pending) > 8 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
