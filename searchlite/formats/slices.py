"""Long screenshots and panoramas, in pieces that a model or a thumbnail can show."""

import math
from collections.abc import Iterator

from PIL import Image

# A folding phone's outer screen is 2.8 times as long as it is wide.
_LONG = 3
# In widths. What is a third of a slice long is whole in at least one.
_SLICE, _STEP = 1.5, 1
_MOST_SLICES = 100
_FOLD_GAP = 0.04


def is_long(size: tuple[int, int]) -> bool:
    return max(size) >= _LONG * min(size)


def slices(picture: Image.Image) -> Iterator[tuple[float, Image.Image]]:
    """Each with the share of the way along at which its middle lies."""
    if not is_long(picture.size):
        return
    short, long = sorted(picture.size)
    count = min(math.ceil((long / short - _SLICE) / _STEP) + 1, _MOST_SLICES)
    length = round(long * _SLICE / ((count - 1) * _STEP + _SLICE))
    for number in range(count):
        start = number * (long - length) // (count - 1)
        yield (start + length / 2) / long, span(picture, start, length)


def folded(picture: Image.Image) -> Image.Image:
    """Cut into strips that lie side by side in about a square."""
    short, long = sorted(picture.size)
    count = round((long / short) ** 0.5)
    length, pitch = long // count, round(short * (1 + _FOLD_GAP))
    across, tall = (count - 1) * pitch + short, picture.height > picture.width
    sheet = Image.new("RGB", (across, length) if tall else (length, across), "grey")
    for number in range(count):
        corner = (number * pitch, 0) if tall else (0, number * pitch)
        sheet.paste(span(picture, number * length, length), corner)
    return sheet


def span(picture: Image.Image, start: int, length: int) -> Image.Image:
    if picture.height > picture.width:
        return picture.crop((0, start, picture.width, start + length))
    return picture.crop((start, 0, start + length, picture.height))
