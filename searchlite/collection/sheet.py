"""Photos as tiles of one size, and as a contact sheet."""

import io
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps

from searchlite.collection.photos import Photo
from searchlite.disk import atomic
from searchlite.errors import UnreadablePhoto, UsageError
from searchlite.paths import StrPath

GROUND = "#18181b"

_MAX_PICTURES = 500
_COLUMNS, _CELL, _LABEL, _GAP = 5, 300, 26, 8


def tiles(
    thumbnail: Callable[[Photo], bytes], photos: Sequence[Photo], size: tuple[int, int]
) -> list[Image.Image]:
    def tile(photo: Photo) -> Image.Image:
        try:
            return ImageOps.pad(Image.open(io.BytesIO(thumbnail(photo))), size, color=GROUND)
        except UnreadablePhoto:
            return Image.new("RGB", size, "#555")

    if len(photos) > _MAX_PICTURES:
        raise UsageError(f"That is more than {_MAX_PICTURES} pictures. Ask for fewer with -k.")
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(tile, photos))


def write_sheet(
    thumbnail: Callable[[Photo], bytes], photos: Sequence[Photo], target: StrPath
) -> None:
    file = Path(target).expanduser()
    kind = {".jpg": "JPEG", ".jpeg": "JPEG", ".png": "PNG"}.get(file.suffix.lower())
    if kind is None:
        raise UsageError(f"Cannot write a contact sheet as {file}. End its name in .jpg or .png.")
    across, down = _CELL + _GAP, _CELL + _LABEL + _GAP
    size = (min(len(photos), _COLUMNS) * across + _GAP, -(-len(photos) // _COLUMNS) * down + _GAP)
    drawn = tiles(thumbnail, photos, (_CELL, _CELL))
    sheet = Image.new("RGB", size, GROUND)
    for place, (tile, photo) in enumerate(zip(drawn, photos, strict=True)):
        x, y = _GAP + place % _COLUMNS * across, _GAP + place // _COLUMNS * down
        sheet.paste(tile, (x, y))
        label = f"{place + 1}.  {photo.label}" + "  offline" * photo.offline
        ImageDraw.Draw(sheet).text((x, y + _CELL + 4), label, "white", font_size=16)
    with atomic.creating(file) as draft:  # the name may be that of a photo
        sheet.save(draft, kind, quality=88)
