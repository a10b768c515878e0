"""Camera RAW files, through LibRaw."""

import io
import re
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from PIL import Image
from PIL.ExifTags import Base

from searchlite.errors import UnreadablePhoto
from searchlite.formats import xmp
from searchlite.formats.appearance import is_blank
from searchlite.formats.kinds import starts_a_picture
from searchlite.formats.tags import Tags, directories, tags_of, tiff_directories

_TIFF = (b"II*\0", b"MM\0*")
_TIFF_DIALECTS = (b"IIRO", b"IIRS", b"MMOR", b"IIU\0")  # Olympus, Panasonic
_OWN_FORMATS = (b"FUJIFILMCCD-RAW", b"\0MRM", b"FOVb", b"II\x1a\0")  # Minolta, Sigma, early Canon
_SENSOR_COLOURS = (32803, 34892)  # TIFF's numbers for a mosaic, and for linear raw data
_JPEG_START = re.compile(rb"\xff\xd8\xff[\xc4\xdb\xe0-\xef]")
_PREVIEWS_TRIED = 30
# LibRaw's `flip` as an EXIF orientation.
_ORIENTATIONS = [1, 2, 4, 3, 5, 8, 6, 7]


class Raw(NamedTuple):
    picture: Image.Image
    size: tuple[int, int]  # the sensor's
    orientation: int
    tags: Tags


def looks_raw(data: bytes, named_raw: bool) -> bool:
    if data.startswith(_OWN_FORMATS + _TIFF_DIALECTS) or data[4:12] == b"ftypcrx ":
        return True
    if not data.startswith(_TIFF):
        return named_raw and not starts_a_picture(data)  # LibRaw knows some by their size alone
    # Most are TIFFs whose first picture is only a thumbnail.
    tags = tiff_directories(data)[0]
    return (
        named_raw
        or data[8:10] == b"CR"
        or Base.DNGVersion in tags
        or tags.get(Base.PhotometricInterpretation) in _SENSOR_COLOURS
        or (Base.SubIFDs in tags and Base.Make in tags)
    )


def open_raw(data: bytes, side: int, admit: Callable[[tuple[int, int]], None]) -> Raw | None:
    """None if it is only a TIFF after all."""
    import rawpy

    exif = _own_tags(data)
    try:
        raw = rawpy.imread(io.BytesIO(data))
    except rawpy.LibRawError:
        # A camera that is newer than LibRaw, or a file that is cut short.
        if not (preview := _largest_jpeg(data, side)):
            if data.startswith(_TIFF):
                return None
            raise UnreadablePhoto("a RAW file that LibRaw cannot read, with no preview") from None
        picture, exif = preview[0], _filled(exif, preview[1])
        return Raw(picture, preview[2], exif[0].get(Base.Orientation, 1), _tags(exif, data))
    with raw:
        sizes, shown = raw.sizes, None
        with suppress(rawpy.LibRawError, OSError):  # no preview, or a damaged one
            if isinstance(embedded := raw.extract_thumb().data, bytes):
                shown, more, _ = _jpeg(embedded, side)
                exif = _filled(exif, more)
            else:
                shown = Image.fromarray(embedded.squeeze())
        if shown is None or min(shown.size) < side or is_blank(shown):
            admit((sizes.width, sizes.height))
            with suppress(rawpy.LibRawError):
                developed = raw.postprocess(half_size=True, use_camera_wb=True, user_flip=0)
                shown = Image.fromarray(developed.squeeze())
        if not any(exif):  # as in the earliest formats
            with suppress(rawpy.LibRawError, ValueError, OverflowError):
                exif[1][Base.DateTimeOriginal] = str(raw.other.timestamp)
    if shown is None and (preview := _largest_jpeg(data, side)):
        shown = preview[0]
    if shown is None:
        raise UnreadablePhoto("a RAW file that is damaged or cut short, with no preview")
    size = sizes.width, sizes.height
    return Raw(shown, size, _ORIENTATIONS[sizes.flip & 7], _tags(exif, data))


Directories = list[dict[int, Any]]
Preview = tuple[Image.Image, Directories, tuple[int, int]]  # and its full size


def _jpeg(data: bytes, side: int) -> Preview:
    jpeg = Image.open(io.BytesIO(data), formats=["JPEG"])
    size = jpeg.size
    jpeg.draft("RGB", (2 * side, 2 * side))
    return jpeg.convert("RGB"), directories(jpeg.getexif), size


def _largest_jpeg(data: bytes, side: int) -> Preview | None:
    previews = []
    for start in islice(_JPEG_START.finditer(data), _PREVIEWS_TRIED):
        with suppress(OSError, SyntaxError, Image.DecompressionBombError):
            previews.append(_jpeg(data[start.start() :], side))
            previews = [max(previews, key=lambda preview: preview[2])]
    return previews[0] if previews else None


def _filled(own: Directories, more: Directories) -> Directories:
    return [extra | group for group, extra in zip(own, more, strict=True)]


def _tags(exif: Directories, data: bytes) -> Tags:
    return tags_of(exif, {} if Base.XMLPacket in exif[0] else {"xmp": xmp.packet_in(data)})


def _own_tags(data: bytes) -> Directories:
    if data.startswith(_TIFF):
        return tiff_directories(data)
    if data.startswith(_TIFF_DIALECTS):
        return tiff_directories(_TIFF[data.startswith(b"MM")] + data[4:])
    if data.startswith(b"\0MRM"):
        return tiff_directories(data[data.find(b"\0TTW") + 8 :])
    if data[4:12] == b"ftypcrx ":  # each group of tags is a small TIFF in a box of its own
        starts = [data.find(box) + 4 for box in (b"CMT1", b"CMT2", b"CMT4")]
        return [tiff_directories(data[start : start + 65536])[0] for start in starts]
    return [{}, {}, {}]
