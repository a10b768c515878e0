"""The TIFFs that Pillow cannot open: floats, extra channels, and the rarer compressions."""

import io
from collections.abc import Callable

import numpy as np
import tifffile
from PIL import Image

from searchlite.errors import UnreadablePhoto

_COLOURS = {"MINISWHITE": "L", "MINISBLACK": "L", "RGB": "RGB", "YCBCR": "RGB", "SEPARATED": "CMYK"}
_ALPHAS = (1, 2)  # any other extra channel is a mask or infrared
_ROWS = 256


def open_unusual(data: bytes, admit: Callable[[tuple[int, int]], None]) -> Image.Image:
    with tifffile.TiffFile(io.BytesIO(data)) as file:
        page = file.pages.first
        photometric = getattr(page.photometric, "name", "")
        if not (mode := _COLOURS.get(photometric)):
            raise UnreadablePhoto("a RAW or TIFF file of a kind that cannot be shown")
        # As the pixels of four bytes that it takes the room of.
        admit((page.imagewidth, max(page.imagelength, page.nbytes // 4 // page.imagewidth)))
        planes = page.asarray(squeeze=False, maxworkers=1)[:, 0]  # [planes, rows, columns, samples]
        samples = planes[0] if len(planes) == 1 else np.moveaxis(planes[..., 0], 0, -1)
        has_alpha = any(extra in _ALPHAS for extra in page.extrasamples[:1])
        colours, white = samples[..., : len(mode)], _white(samples, page.bitspersample)
        image = Image.fromarray(
            _levels(colours, white).squeeze(2) if mode == "L" else _levels(colours, white)
        )
        if mode == "CMYK":
            image = Image.frombytes(mode, image.size, image.tobytes())
        if photometric == "MINISWHITE":
            image = image.point(lambda level: 255 - level)
        if has_alpha:
            paper = Image.new(mode, image.size, 0 if mode == "CMYK" else "white")
            alpha = Image.fromarray(_levels(samples[..., len(mode)], white))
            image = Image.composite(image, paper, alpha)
        image.info = {"exif": data, "icc_profile": page.iccprofile}
        image.format = "TIFF"
        return image


def _white(samples: np.ndarray, bits: int) -> float:
    if samples.dtype.kind != "f":
        return float(2 ** (bits - (samples.dtype.kind == "i")) - 1)
    top = np.nanpercentile(samples[:: len(samples) // 64 + 1], 99)
    return 1 if top < 16 else 255 if top < 256 else 65535


def _levels(samples: np.ndarray, white: float) -> np.ndarray:
    levels = np.empty(samples.shape, np.uint8)
    for top in range(0, len(samples), _ROWS):
        rows = np.nan_to_num(samples[top : top + _ROWS].astype(np.float32))
        levels[top : top + _ROWS] = (rows * (255 / white) + 0.5).clip(0, 255)
    return levels
