"""Made-up pictures, on which a faster way to run a tower is checked against the reference."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from searchlite.vectors import Floats, Pixels, unit

# Working int8 and half precision are well above this; a kernel that overflows is far below.
_AGREEMENT = 0.97


def probe_pictures(side: int) -> Pixels:
    """A drawing, a blur of it, a dark one and a page."""
    chance = np.random.RandomState(0)
    drawing, page = Image.new("RGB", (224, 224), "skyblue"), Image.new("RGB", (224, 224), "white")
    for row in range(12):
        x, y, size = chance.randint(10, 150, 3).tolist()
        colour = tuple(chance.randint(0, 256, 3).tolist())
        ImageDraw.Draw(drawing).ellipse((x, y, x + size // 2, y + size // 2), colour)
        ImageDraw.Draw(page).text(
            (8, 8 + 17 * row), f"Line {x} of a page, and {y} more words", "black"
        )
    blurred = drawing.filter(ImageFilter.GaussianBlur(4))
    pictures = (drawing, blurred, blurred.point(lambda level: level // 4), page)
    return np.array([np.asarray(picture.resize((side, side))) for picture in pictures])


def agree(fast: Floats, reference: Floats) -> bool:
    return bool((unit(fast) * unit(reference)).sum(1).mean() > _AGREEMENT)
