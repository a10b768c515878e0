"""Which of a picture's files to keep, and why."""

import io
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image

from searchlite.collection.duplicates.comparison import predicted
from searchlite.collection.duplicates.on_disk import File
from searchlite.collection.duplicates.renditions import Rendition
from searchlite.vectors import Floats

Reason = Literal[
    "raw", "colour", "pixels", "metadata", "quality", "source",  # among near-duplicates
    "not_link", "sidecars", "linked", "oldest", "first",  # among equals
]  # fmt: skip

_PATCH = 512  # thousands of JPEG blocks, which is enough to measure their noise
# A copy differs from its source by the noise of its own compression, give or take this share,
_SPREAD = 0.1
# plus up to this many grey levels.
_ROUNDING = 0.5
# Shrinking a true photo loses about as much as shrinking it once more does, and seldom under half.
# An upscale loses less than this share,
_UPSCALE_DETAIL = 1 / 3
# or than this one where all that it loses could be its own noise.
_UPSCALE_NOISE = 2 / 3


class Merit(NamedTuple):
    """What a file is worth on the face of it. The first field that differs decides."""

    raw: bool
    colour: tuple[bool, bool]  # any at all, and more than a palette holds
    pixels: int
    metadata: int
    quality: tuple[int, int]


def merit(rendition: Rendition) -> Merit:
    facts, encoding = rendition.metadata, rendition.metadata.encoding
    known = sum(map(bool, (facts.taken, facts.subsecond, facts.camera, facts.position)))
    quality = encoding.lossless, rendition.files[0].size
    colour = rendition.colour, not encoding.palette
    return Merit(rendition.raw, colour, rendition.area, known, quality)


def reason_to_keep(keeper: Rendition, rival: Rendition) -> Reason:
    """What sets it above the best of the others."""
    if merit(rival) == merit(keeper):
        return reason_among_equals(keeper.files[0], rival.files[0])
    if merit(rival) > merit(keeper):
        return "source"
    reasons: list[Reason] = ["raw", "colour", "pixels", "metadata", "quality"]
    return next(r for r, a, b in zip(reasons, merit(keeper), merit(rival), strict=True) if a != b)


def reason_among_equals(keeper: File, rival: File) -> Reason:
    reasons: list[Reason] = ["not_link", "sidecars", "linked", "oldest"]
    ranks = zip(reasons, keeper.standing, rival.standing, strict=True)
    return next((reason for reason, a, b in ranks if a != b), "first")


def is_source(lesser: Rendition, small: Image.Image, better: Rendition, large: Image.Image) -> bool:
    """Whether the file that looks the better was only enlarged or saved again from the other.

    In doubt it is not: keeping an upscale wastes space, but keeping a reduction loses detail.
    """
    whole = all(p.width * p.height == r.area for p, r in ((small, lesser), (large, better)))
    # A copy can lose its source's metadata, but not gain any.
    if better.raw or not whole or merit(lesser).metadata < merit(better).metadata:
        return False
    if lesser.metadata.encoding.palette and not better.metadata.encoding.palette:
        return False
    small, large, spot = small.convert("L"), large.convert("L"), _busiest_spot(lesser)
    extra, own_noise = _remade(large, better.metadata.encoding.steps, small, spot)
    only_noise = extra <= own_noise * (1 + _SPREAD) + _ROUNDING
    if large.width > small.width:
        size = [max(1, length * small.width // large.width) for length in small.size]
        detail, _ = _remade(small, (), small.resize(size, Image.Resampling.LANCZOS), spot)
        if extra < detail * (_UPSCALE_NOISE if only_noise else _UPSCALE_DETAIL):
            return True
    # Had the lesser been made from the better, its compression would have moved it further.
    error, noise = _remade(small, lesser.metadata.encoding.steps, large, spot)
    if large.width > small.width:
        return only_noise and error < noise * (1 - _SPREAD)
    # On one grid of blocks, a slightly coarser copy also lands close to its source.
    return only_noise and error < noise / 2 and own_noise < noise * (1 - _SPREAD)


def _busiest_spot(rendition: Rendition) -> tuple[float, float]:
    """As shares of the width and height. Sky or blank paper would show nothing."""
    cells = len(rendition.edges) // 8
    spread = rendition.edges.reshape(cells, 8, cells, 8).std((1, 3))
    row, column = divmod(int(spread.argmax()), cells)
    return (column + 0.5) / cells, (row + 0.5) / cells


def _remade(
    target: Image.Image, steps: tuple[int, ...], source: Image.Image, spot: tuple[float, float]
) -> tuple[float, float]:
    """How far `target` is from `source` at its size, and how far compression would put it."""
    width, height = (min(_PATCH, length) for length in target.size)
    left, top = int(spot[0] * (target.width - width)), int(spot[1] * (target.height - height))
    across, down = source.width / target.width, source.height / target.height
    right = min((left + width) * across, source.width)
    bottom = min((top + height) * down, source.height)
    box = left * across, top * down, right, bottom
    resized = source.resize((width, height), Image.Resampling.LANCZOS, box)
    patch = np.asarray(target.crop((left, top, left + width, top + height)), np.float32)
    guess = predicted(np.asarray(resized, np.float32), patch).clip(0, 255)
    # Off the target's grid of blocks, where a picture that was once on it would snap back.
    shifted = np.pad(guess, ((3 + top % 8, 0), (3 + left % 8, 0)), "reflect")
    return _rms(patch - guess), _compression_noise(shifted, steps)


def _compression_noise(plane: Floats, steps: tuple[int, ...]) -> float:
    if not steps:
        return 0
    table = np.clip(steps, 1, 255).tolist()
    Image.fromarray(plane.round().astype(np.uint8)).save(
        jpeg := io.BytesIO(), "JPEG", qtables=[table]
    )
    return _rms(np.asarray(Image.open(jpeg, formats=["JPEG"]), np.float32) - plane)


def _rms(difference: Floats) -> float:
    return float(np.sqrt(np.mean(difference**2)))
