"""Camera RAW files, through LibRaw."""

import io
from collections.abc import Callable
from contextlib import suppress

from PIL import ExifTags, Image

from searchlite.formats.appearance import is_blank
from searchlite.formats.metadata import Tags, tags_of

_TIFF = (b"II*\0", b"MM\0*")
_TIFF_DIALECTS = (b"IIRO", b"IIRS", b"MMOR", b"IIU\0")  # Olympus, Panasonic
# LibRaw's `flip` as an EXIF orientation.
_ORIENTATIONS = [1, 2, 4, 3, 5, 8, 6, 7]


def looks_raw(data: bytes) -> bool:
    if data.startswith((b"FUJIFILMCCD-RAW", *_TIFF_DIALECTS)) or data[4:12] == b"ftypcrx ":
        return True
    if not data.startswith(_TIFF):
        return False
    # DNG, NEF and ARW are TIFFs whose first picture is only a thumbnail.
    tags = _tiff_tags(data).main
    has_sensor_data = ExifTags.Base.SubIFDs in tags and ExifTags.Base.Make in tags
    return data[8:10] == b"CR" or ExifTags.Base.DNGVersion in tags or has_sensor_data


def open_raw(
    data: bytes, side: int, admit: Callable[[tuple[int, int]], None]
) -> tuple[Image.Image, tuple[int, int], int, Tags] | None:
    """The picture, the sensor's size, the orientation and the tags; None if it is not RAW."""
    import rawpy

    try:
        raw = rawpy.imread(io.BytesIO(data))
    except rawpy.LibRawFileUnsupportedError:
        return None
    with raw:
        sizes, preview, tags = raw.sizes, None, _own_tags(data)
        size = (sizes.width, sizes.height)
        with suppress(rawpy.LibRawError, OSError):  # no preview, or a damaged one
            embedded = raw.extract_thumb().data
            if isinstance(embedded, bytes):
                jpeg = Image.open(io.BytesIO(embedded), formats=["JPEG"])
                tags = tags if tags.detail else tags_of(jpeg.getexif)
                jpeg.draft("RGB", (2 * side, 2 * side))
                preview = jpeg.convert("RGB")
            else:
                preview = Image.fromarray(embedded.squeeze())
        if preview is None or min(preview.size) < side or is_blank(preview):
            admit(size)
            developed = raw.postprocess(half_size=True, use_camera_wb=True, user_flip=0)
            preview = Image.fromarray(developed.squeeze())
    return preview, size, _ORIENTATIONS[sizes.flip & 7], tags


def _own_tags(data: bytes) -> Tags:
    if data.startswith(_TIFF + _TIFF_DIALECTS):
        return _tiff_tags(_TIFF[data.startswith(b"MM")] + data[4:1_000_000])
    # CR3 keeps each group of tags as a small TIFF in a box of its own.
    starts = [data.find(box, 0, 1_000_000) + 4 for box in (b"CMT1", b"CMT2", b"CMT4")]
    return Tags(*(_tiff_tags(data[start : start + 65536]).main for start in starts))


def _tiff_tags(data: bytes) -> Tags:
    def read() -> Image.Exif:
        exif = Image.Exif()
        exif.load(data)
        return exif

    return tags_of(read)
