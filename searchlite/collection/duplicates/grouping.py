"""Sorts a crowd of lookalikes into pictures, checking each member against its keeper."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from searchlite.collection.duplicates.candidates import same_shape
from searchlite.collection.duplicates.comparison import same_picture
from searchlite.collection.duplicates.keeper import is_source, merit
from searchlite.collection.duplicates.renditions import Rendition
from searchlite.errors import UnreadablePhoto
from searchlite.formats.decoders import Decoders

# So that the cost stays linear, a photo is compared in full only with this many of the nearest
# keepers, and of the finest. With one, noise misleads the thumbnails about one time in fifty.
_TRIES = 2
# A camera's JPEG may have a few more pixels than LibRaw counts on its sensor.
_RAW_MARGIN = 1.2

Verdict = Literal["other", "copy", "source"]


@dataclass(eq=False)
class Picture:
    keeper: Rendition
    copies: list[Rendition] = field(default_factory=list)


class Grouping:
    def __init__(self, crowd: list[Rendition], decoders: Decoders) -> None:
        self.pictures: list[Picture] = []
        by_name = sorted(crowd, key=lambda r: r.files[0].path, reverse=True)
        self.waiting = sorted(by_name, key=lambda r: (merit(r), r.files[0].standing))  # best last
        self._decoders = decoders

    def place_next(self) -> None:
        """One photo at a time, so that the caller can report and can stop."""
        rendition = self.waiting.pop()
        if not any(self._joins(picture, rendition) for picture in self._nearest(rendition)):
            self.pictures.append(Picture(rendition))

    def _nearest(self, rendition: Rendition) -> list[Picture]:
        edges = rendition.edges.astype(np.float32)

        def distance(picture: Picture) -> float:
            return float(np.square(picture.keeper.edges - edges).sum())

        possible = [
            picture
            for picture in self.pictures
            if _may_replace(picture.keeper, rendition)
            and not any(_other_moment(copy, rendition) for copy in picture.copies)
        ]
        ranked = sorted(possible, key=distance)
        # Other pictures' copies are as soft as this one, and may be nearer than its own original.
        by_kind = {(p.keeper.area, p.keeper.metadata.encoding.lossless): p for p in ranked[::-1]}
        finest = [by_kind[kind] for kind in sorted(by_kind, reverse=True)]
        return sorted({*ranked[:_TRIES], *finest[:_TRIES]}, key=ranked.index)

    def _joins(self, picture: Picture, rendition: Rendition) -> bool:
        verdict = self._verdict(picture.keeper, rendition)
        if verdict == "source" and all(
            _may_replace(rendition, copy) and self._verdict(rendition, copy) != "other"
            for copy in picture.copies
        ):
            picture.keeper, rendition = rendition, picture.keeper
        if verdict != "other":
            picture.copies.append(rendition)
        return verdict != "other"

    def _verdict(self, keeper: Rendition, copy: Rendition) -> Verdict:
        try:
            kept, copied = (
                keeper.picture(self._decoders, copy),
                copy.picture(self._decoders, keeper),
            )
        except UnreadablePhoto:
            return "other"
        grey = keeper.colour and not copy.colour
        if not same_picture(kept, copied, grey, _recoloured(keeper, copy)):
            return "other"
        if copy.area > keeper.area * (_RAW_MARGIN if keeper.raw else 1):
            # A small colour copy or a reduced DNG is no substitute for a file with more detail.
            return "copy" if is_source(keeper, kept, copy, copied) else "other"
        same_colours = keeper.colour == copy.colour
        return "source" if same_colours and is_source(copy, copied, keeper, kept) else "copy"


def _may_replace(keeper: Rendition, copy: Rendition) -> bool:
    """As far as can be told without comparing them in full."""
    a, b = keeper.metadata, copy.metadata
    if a.encoding.more_frames or b.encoding.more_frames:
        return False  # only one frame is ever decoded
    if _other_moment(keeper, copy) or not same_shape(a, b):
        return False
    exact = a.encoding.lossless and b.encoding.lossless and keeper.area == copy.area
    if exact and keeper.colour == copy.colour and not _recoloured(keeper, copy):
        return np.array_equal(keeper.edges, copy.edges)
    return True


def _other_moment(first: Rendition, second: Rendition) -> bool:
    a, b = first.metadata, second.metadata
    return any(x and y and x != y for x, y in ((a.taken, b.taken), (a.subsecond, b.subsecond)))


def _recoloured(a: Rendition, b: Rendition) -> bool:
    return a.raw != b.raw or a.metadata.encoding.profile != b.metadata.encoding.profile
