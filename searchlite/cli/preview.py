"""Results as pictures in the terminal."""

import logging
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from PIL import Image

from searchlite.collection.sheet import GROUND, tiles
from searchlite.errors import SearchliteError

if TYPE_CHECKING:
    from searchlite.library import Library
    from searchlite.search.run import Hit

_TILE_CELLS = (28, 10)
_MOST_ACROSS = 10  # Kitty can place a picture of up to 297 columns


def preview(library: "Library", hits: Sequence["Hit"]) -> None:
    if sys.stdout.isatty() and not all(os.get_terminal_size()):
        raise SearchliteError("This terminal reports no size to draw in. Use --sheet out.jpg.")
    # It would log a traceback for each question that a plain terminal leaves unanswered.
    logging.getLogger("textual_image").setLevel(logging.ERROR)
    from rich.console import Console
    from rich.table import Table
    from textual_image.renderable import Image as Drawn

    console, (width, height) = Console(), _TILE_CELLS
    across = min(max(1, console.width // (width + 1)), _MOST_ACROSS)
    drawn = tiles(library.picture, hits, (16 * width, 32 * height))
    # One strip for each row, because a terminal places Sixel pictures only below one another.
    for start in range(0, len(drawn), across):
        row = drawn[start : start + across]
        strip = Image.new("RGB", (16 * (width + 1) * len(row), 32 * height), GROUND)
        labels = Table.grid()
        for place, tile in enumerate(row):
            strip.paste(tile, (16 * (width + 1) * place, 0))
            labels.add_column(width=width + 1)
        labels.add_row(*(f"{n + 1}.  {hits[n].label}" for n in range(start, start + len(row))))
        console.print(Drawn(strip, width=(width + 1) * len(row), height=height), labels)
