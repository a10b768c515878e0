"""Copies typed captions from a photo to its edited self, and to no other."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import product

import numpy as np
from PIL import Image

from searchlite.formats.framing import SKETCH_SIDE
from searchlite.store import captions, files, photos
from searchlite.store.captions import Pair
from searchlite.store.database import Connection
from searchlite.vectors import Floats, unit

_COMPARED_SIDE = 16
# Each is a start and an end, as shares of a side: crops that keep at least half of it.
_SPANS = [(a / 16, b / 16) for a in range(9) for b in range(a + 8, 17)]
_SAME_DETAIL = 0.8
# Screenshots and documents are mostly one shade, and share their layout with unrelated ones. They
# pass only if turned, resized or compressed, which moves no cell by more than a few levels.
_PLAIN_SHARE, _ROUNDING = 0.4, 2
# Of the many photos that may be called 1.jpg, only the latest few are compared.
_NAMESAKES = 8


def inherit(connection: Connection, successions: Iterable[tuple[int, int]]) -> None:
    """Each item is a photo, and the one that has taken its place. The first loses nothing."""
    for old, new in successions:
        typed = [row for row in captions.of_photos(connection, [old]) if row.origin == "typed"]
        if not typed:
            continue
        copied = captions.copied_to_edit(connection, old, new)
        restored = captions.copied_to_edit(connection, new, old) is not None
        if copied is not None or restored or is_edit(connection, old, new):
            # Each only once, so that one which the user has taken off the edit stays off.
            pairs = [Pair(new, row.text) for row in typed if row.id > (copied or 0)]
            captions.add(connection, pairs, "typed")
            captions.note_edit(connection, old, new, max(copied or 0, typed[-1].id))


def inherit_on_arrival(connection: Connection, arrived: Mapping[bytes, int]) -> None:
    """A photo that was both moved and edited is known by its name."""
    if arrived:
        _inherit_by_name(connection, captions.typed_on_missing_files(connection), arrived)


def inherit_from_vanished(connection: Connection, gone: Collection[bytes]) -> None:
    """The same where the edit came first, in this run or in one that was stopped."""
    missing = captions.typed_on_missing_files(connection) if gone else {}
    if vanished := {path: missing[path] for path in gone if path in missing}:
        namesakes = files.named(connection, set(map(os.path.basename, vanished)))
        _inherit_by_name(connection, vanished, namesakes)


def _inherit_by_name(
    connection: Connection, vanished: Mapping[bytes, int], present: Mapping[bytes, int]
) -> None:
    before, now = _by_name(vanished), _by_name(present)
    for name in before.keys() & now.keys():
        moved = before[name] & now[name]
        old, new = (sorted(side[name] - moved)[-_NAMESAKES:] for side in (before, now))
        inherit(connection, product(old, new))


def _by_name(photo_at: Mapping[bytes, int]) -> dict[bytes, set[int]]:
    named = defaultdict(set)
    for path, photo_id in photo_at.items():
        named[os.path.basename(path)].add(photo_id)
    return named


def is_edit(connection: Connection, old: int, new: int) -> bool:
    if old == new:
        return True
    sketches = {row.id: row for row in photos.sketches_of(connection, [old, new])}
    before, after = sketches[old], sketches[new]
    if (
        before.taken
        and before.camera
        and (before.taken, before.camera) == (after.taken, after.camera)
    ):
        return True
    return same_picture(before.pixels, after.pixels)


def same_picture(before: bytes, after: bytes) -> bool:
    """Whether `after` is `before` turned, mirrored, cropped or toned."""
    old, new = (
        Image.frombytes("L", (SKETCH_SIDE, SKETCH_SIDE), sketch) for sketch in (before, after)
    )
    turns = [new, *(new.transpose(turn) for turn in Image.Transpose)]
    if np.convolve(old.histogram(), np.ones(3)).max() > _PLAIN_SHARE * SKETCH_SIDE**2:
        return any(np.abs(np.asarray(old, int) - turn).max() <= _ROUNDING for turn in turns)
    size, smooth = (_COMPARED_SIDE, _COMPARED_SIDE), Image.Resampling.BILINEAR
    crops = [
        old.resize(
            size,
            smooth,
            (SKETCH_SIDE * left, SKETCH_SIDE * top, SKETCH_SIDE * right, SKETCH_SIDE * bottom),
        )
        for (left, right), (top, bottom) in product(_SPANS, _SPANS)
    ]
    likeness = _detail(crops) @ _detail([turn.resize(size, smooth) for turn in turns]).T
    return bool(likeness.max() > _SAME_DETAIL)


def _detail(images: list[Image.Image]) -> Floats:
    """Edges: any two photos of one scene share their broad light and shade."""
    grey = np.array([np.asarray(image) for image in images], np.float32)
    slopes = np.hstack([np.diff(grey, axis=axis).reshape(len(grey), -1) for axis in (1, 2)])
    return unit(np.sign(slopes) * np.sqrt(np.abs(slopes)))
