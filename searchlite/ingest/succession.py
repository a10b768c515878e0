"""Hands typed captions on from a photo to its edited self, and to no other."""

from collections.abc import Iterable
from itertools import product

import numpy as np
from PIL import Image
from sqlalchemy import Connection

from searchlite.photos.sketch import SIDE
from searchlite.store import captions, files
from searchlite.store.captions import Pair
from searchlite.vectors import Floats, unit

_COMPARED_SIDE = 16
# Each is a start and an end, as shares of a side: crops that keep at least half of it.
_SPANS = [(a / 16, b / 16) for a in range(9) for b in range(a + 8, 17)]
_SAME_DETAIL = 0.8


def inherit(connection: Connection, successions: Iterable[tuple[int, int]]) -> None:
    """Each item is the photo that a file held, and the one that has taken its place."""
    for old, new in successions:
        typed = [row.text for row in captions.of_photos(connection, [old]) if row.origin == "typed"]
        if old != new and typed and _is_edit(connection, old, new):
            captions.add(connection, [Pair(new, text) for text in typed], "typed")
            if not files.locations(connection, [old]):
                captions.remove(connection, [Pair(old, text) for text in typed])


def _is_edit(connection: Connection, old: int, new: int) -> bool:
    photos = {row.id: row for row in files.with_sketches(connection, [old, new])}
    before, after = photos[old], photos[new]
    if (
        before.taken
        and before.camera
        and (before.taken, before.camera) == (after.taken, after.camera)
    ):
        return True
    return same_picture(before.pixels, after.pixels)


def same_picture(before: bytes, after: bytes) -> bool:
    """Whether `after` is `before` turned, mirrored, cropped or toned."""
    old, new = (Image.frombytes("L", (SIDE, SIDE), sketch) for sketch in (before, after))
    size, smooth = (_COMPARED_SIDE, _COMPARED_SIDE), Image.Resampling.BILINEAR
    crops = [
        old.resize(size, smooth, (SIDE * left, SIDE * top, SIDE * right, SIDE * bottom))
        for (left, right), (top, bottom) in product(_SPANS, _SPANS)
    ]
    turns = [new, *(new.transpose(turn) for turn in Image.Transpose)]
    likeness = _detail(crops) @ _detail([turn.resize(size, smooth) for turn in turns]).T
    return before == after or bool(likeness.max() > _SAME_DETAIL)


def _detail(images: list[Image.Image]) -> Floats:
    """Edges: any two photos of one scene share their broad light and shade."""
    grey = np.array([np.asarray(image) for image in images], np.float32)
    slopes = np.hstack([np.diff(grey, axis=axis).reshape(len(grey), -1) for axis in (1, 2)])
    return unit(np.sign(slopes) * np.sqrt(np.abs(slopes)))
