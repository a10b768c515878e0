"""Results as pictures: in the terminal, or on a contact sheet."""

import io
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image, ImageDraw, ImageOps

from searchlite.atomic import new_file
from searchlite.errors import SearchliteError, UnreadablePhoto, UsageError

if TYPE_CHECKING:
    from searchlite.library import Library
    from searchlite.search.hits import Hit

_MAX_PICTURES = 500
_COLUMNS, _CELL, _LABEL, _GAP = 5, 300, 26, 8
_TILE_CELLS = (28, 10)


def _pictures(
    library: "Library", hits: Sequence["Hit"], size: tuple[int, int]
) -> Iterator[Image.Image]:
    def picture(hit: "Hit") -> Image.Image:
        try:
            return ImageOps.pad(
                Image.open(io.BytesIO(library.picture(hit.id))), size, color="#18181b"
            )
        except UnreadablePhoto:
            return Image.new("RGB", size, "#555")

    if len(hits) > _MAX_PICTURES:
        raise UsageError(f"That is more than {_MAX_PICTURES} pictures. Ask for fewer with -k.")
    with ThreadPoolExecutor(4) as pool:
        yield from pool.map(picture, hits)


def _label(rank: int, hit: "Hit") -> str:
    return f"{rank}.  {hit.score:.3f}" + ("" if hit.match else "  weak")


def preview(library: "Library", hits: Sequence["Hit"]) -> None:
    if sys.stdout.isatty() and not all(os.get_terminal_size()):
        raise SearchliteError("This terminal reports no size to draw in. Use --sheet out.jpg.")
    # It would log a traceback for each question that a plain terminal leaves unanswered.
    logging.getLogger("textual_image").setLevel(logging.ERROR)
    from rich.console import Console
    from rich.table import Table
    from textual_image.renderable import Image as Drawn

    console, (width, height) = Console(), _TILE_CELLS
    across = max(1, console.width // (width + 1))
    tiles = list(_pictures(library, hits, (16 * width, 32 * height)))
    # One strip for each row, because a terminal places Sixel pictures only below one another.
    for start in range(0, len(tiles), across):
        row = tiles[start : start + across]
        strip = Image.new("RGB", (16 * (width + 1) * len(row), 32 * height), "#18181b")
        labels = Table.grid()
        for place, tile in enumerate(row):
            strip.paste(tile, (16 * (width + 1) * place, 0))
            labels.add_column(width=width + 1)
        labels.add_row(*(_label(n + 1, hits[n]) for n in range(start, start + len(row))))
        console.print(Drawn(strip, width=(width + 1) * len(row), height=height), labels)


def write_sheet(library: "Library", hits: Sequence["Hit"], file: Path) -> None:
    kind = {".jpg": "JPEG", ".jpeg": "JPEG", ".png": "PNG"}.get(file.suffix.lower())
    if kind is None:
        raise UsageError(f"Cannot write a contact sheet as {file}. End its name in .jpg or .png.")
    tiles = list(_pictures(library, hits, (_CELL, _CELL)))
    across, down = _CELL + _GAP, _CELL + _LABEL + _GAP
    size = (min(len(hits), _COLUMNS) * across + _GAP, -(-len(hits) // _COLUMNS) * down + _GAP)
    sheet = Image.new("RGB", size, "#18181b")
    for place, (tile, hit) in enumerate(zip(tiles, hits, strict=True)):
        x, y = _GAP + place % _COLUMNS * across, _GAP + place // _COLUMNS * down
        sheet.paste(tile, (x, y))
        ImageDraw.Draw(sheet).text(
            (x, y + _CELL + 4), _label(place + 1, hit), "white", font_size=16
        )
    try:
        with new_file(file) as output:  # the name may be that of a photo
            sheet.save(output, kind, quality=88)
    except FileExistsError as error:
        raise SearchliteError(error) from None
