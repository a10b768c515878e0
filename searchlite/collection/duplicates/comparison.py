"""Whether two pictures differ by more than resizing and compression explain."""

import numpy as np
from PIL import Image

from searchlite.vectors import Floats

# A 4K screen at this size still has legible text.
_MOST_PIXELS = 4_000_000
_TILE = 16  # about a letter, and JPEG's largest block
_COLOUR_SHRINK = 4  # encoders keep colour at half size, and coarsely
_SAMPLES = 50_000  # ample for a fit of under ten numbers

# In grey levels. Compression errs on every edge, and a changed digit in one place. So the worst
# tile may be off by what rounding leaves, plus a multiple of the usual error at edges.
_ROUNDING = 4
_OUTLIER = 2
# And by no more than this, since a camera that moves also changes every edge.
_CEILING = 26


def same_picture(keeper: Image.Image, copy: Image.Image, grey: bool, recoloured: bool) -> bool:
    """`grey`: the copy has lost its colour. `recoloured`: it was developed or converted."""
    smaller = min(keeper, copy, key=lambda picture: picture.width)
    scale = min(1, (_MOST_PIXELS / (smaller.width * smaller.height)) ** 0.5)
    size = max(1, round(smaller.width * scale)), max(1, round(smaller.height * scale))
    keeper, copy = (p.resize(size, Image.Resampling.LANCZOS) for p in (keeper, copy))
    if not _agree(keeper, copy, 0, grey or recoloured):
        return False
    keeper, copy = (picture.reduce(_COLOUR_SHRINK) for picture in (keeper, copy))
    return grey or all(_agree(keeper, copy, band, recoloured) for band in (1, 2))


def predicted(source: Floats, target: Floats, *more: Floats) -> Floats:
    """`source`, as soft or sharp as `target`, since programs resize with different filters."""
    soft = blurred(source)
    terms = [source - soft, soft - blurred(soft), *more]
    # A stride that shares no factor with the width visits every column.
    stride = source.size // _SAMPLES + 1
    while np.gcd(stride, source.shape[1]) > 1:
        stride += 1
    sampled = np.stack([term.ravel()[::stride] for term in terms], 1)
    wanted = target.ravel()[::stride] - source.ravel()[::stride]
    result = source.copy()
    for weight, term in zip(np.linalg.lstsq(sampled, wanted, 1e-4)[0], terms, strict=True):
        result += weight * term
    return result


def _agree(keeper: Image.Image, copy: Image.Image, band: int, any_tones: bool) -> bool:
    worst, usual = _errors(keeper, copy, band, any_tones)
    return worst <= min(_ROUNDING + _OUTLIER * usual, _CEILING)


def _errors(
    keeper: Image.Image, copy: Image.Image, band: int, any_tones: bool
) -> tuple[float, float]:
    source, target = (_band(picture, band) for picture in (keeper, copy))
    tones = []
    if any_tones:
        tones = [np.asarray(channel, np.float32) for channel in keeper.split()]
        tones += [np.full_like(source, 128), *(np.square(channel / 16) for channel in tones)]
    errors = _tile_peaks(np.abs(blurred(target - predicted(source, target, *tones))))
    contrasts = _tile_peaks(source) + _tile_peaks(-source)
    return float(errors.max()), float(np.median(errors[contrasts >= contrasts.max() / 2]))


def _band(picture: Image.Image, band: int) -> Floats:
    plane = picture.convert("YCbCr").getchannel(band) if band else picture.convert("L")
    return np.asarray(plane, np.float32)


def blurred(plane: Floats) -> Floats:
    """The mean of each three by three."""
    wide = np.pad(plane, 1, "edge")
    rows = wide[:-2] + wide[1:-1] + wide[2:]
    return np.asarray((rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]) / 9, np.float32)


def _tile_peaks(plane: Floats) -> Floats:
    for _ in range(2):
        strips = [plane[top : top + _TILE].max(0) for top in range(0, len(plane), _TILE)]
        plane = np.stack(strips, 1)
    return plane
