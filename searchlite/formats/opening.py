"""Opens each picture format as a Pillow image, with its metadata and colours in `info`."""

import io
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from PIL import Image, PngImagePlugin, UnidentifiedImageError
from PIL.ExifTags import Base

from searchlite.errors import UnreadablePhoto
from searchlite.formats import jxl, xmp
from searchlite.formats.colour import Signal, displayed
from searchlite.formats.tags import PHOTOSHOP_IPTC

Admit = Callable[[tuple[int, int]], None]

# Pillow knows more formats, and some of those run other programs.
_FORMATS = ["JPEG", "PNG", "GIF", "BMP", "WEBP", "TIFF", "AVIF", "JPEG2000"]
_TIFFS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_JP2_EXIF = b"uuidJpgTiffExif->JP2"
_PHOTOSHOP_BLOCKS = {"icc_profile": 0x040F, "exif": 0x0422, "xmp": 0x0424}
# Editors and image generators keep whole documents in a PNG's text.
_MOST_TEXT = 256_000_000


def open_picture(data: bytes, admit: Admit) -> Image.Image:
    """`admit` is asked before any picture that has to be unpacked on opening."""
    PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY = _MOST_TEXT
    if jxl.is_jxl(data):
        return _jxl(data, admit)
    if data.startswith(b"8BPS"):
        return _psd(data, admit)
    if data.startswith(_TIFFS):
        return _tiff(data, admit)
    formats = _FORMATS
    if data[4:8] == b"ftyp" and b"avif" not in data[8:40]:
        import pillow_heif

        pillow_heif.register_heif_opener()
        formats = ["HEIF", "AVIF"]
    image = Image.open(io.BytesIO(data), formats=formats)
    image.info["signal"] = _signal(image, data)
    if image.format in ("JPEG2000", "GIF"):
        image.info["xmp"] = xmp.packet_in(data)
    if image.format == "JPEG2000" and (at := data.find(_JP2_EXIF)) > 0:
        end = at - 4 + int.from_bytes(data[at - 4 : at])
        image.info["exif"] = data[at + len(_JP2_EXIF) : end]
    return image


def hdr_heif(data: bytes, signal: Signal, side: int) -> Image.Image:
    """From all its bits, since eight of HDR leave bands in a sky."""
    import numpy as np
    import pillow_heif

    levels = np.asarray(pillow_heif.open_heif(data, convert_hdr_to_8bit=False))
    bands = [Image.fromarray(band) for band in np.moveaxis(levels, 2, 0)[:3]]
    factor = max(1, min(bands[0].size) // (2 * side))
    size = bands[0].width // factor, bands[0].height // factor
    reduced = [np.asarray(band.resize(size, Image.Resampling.BOX)) for band in bands]
    return displayed(np.dstack(reduced), signal)


def _signal(image: Image.Image, data: bytes) -> Signal | None:
    if stated := image.info.get("nclx_profile"):
        return Signal(stated["color_primaries"], stated["transfer_characteristics"])
    # Pillow passes over both of these. A gain map's comes after the picture's own.
    if image.format == "AVIF" and (at := data.find(b"colrnclx", 0, data.find(b"mdat"))) > 0:
        return Signal(data[at + 9], data[at + 11])
    if image.format == "PNG" and (at := data.find(b"\0\0\0\4cICP", 0, data.find(b"IDAT"))) > 0:
        return Signal(*data[at + 8 : at + 10])
    return None


def _jxl(data: bytes, admit: Admit) -> Image.Image:
    # Its decoder alone, since its plugin does not load under Pillow 13.1.
    from pillow_jxl import Decoder

    admit(jxl.size_of(data))
    is_jpeg, header, content, profile, _ = Decoder()(data)
    if is_jpeg:  # which was packed without loss
        image: Image.Image = Image.open(io.BytesIO(content), formats=["JPEG"])
    else:
        mode = "F" if header.mode == "F;16" else header.mode  # it has been widened
        image = Image.frombytes(mode, (header.width, header.height), content)
        image.format = "JXL"
    if profile:
        image.info.setdefault("icc_profile", bytes(profile))
    image.info.update(jxl.metadata(data))
    return image


def _psd(data: bytes, admit: Admit) -> Image.Image:
    from psd_tools import PSDImage

    admit((int.from_bytes(data[18:22]), int.from_bytes(data[14:18])))
    document = PSDImage.open(io.BytesIO(data))
    # Saved without "maximise compatibility", it holds no merged picture.
    image: Image.Image | None = document.topil(apply_icc=False) or document.thumbnail()
    if not image:
        raise UnreadablePhoto("a Photoshop file with no merged picture or preview")
    blocks: Any = document.image_resources
    image.info = {
        name: blocks.get_data(key) for name, key in _PHOTOSHOP_BLOCKS.items() if key in blocks
    }
    image.info["photoshop"] = {PHOTOSHOP_IPTC: blocks.get_data(PHOTOSHOP_IPTC)}
    image.format = "PSD"
    return image


def _tiff(data: bytes, admit: Admit) -> Image.Image:
    with suppress(UnidentifiedImageError, ValueError):
        image = Image.open(io.BytesIO(data), formats=["TIFF"])
        if image.getexif().get(Base.NewSubfileType) == 1:  # a thumbnail comes first
            with suppress(EOFError):
                image.seek(1)
        admit(image.size)
        tags = image.getexif()
        # With over 8 bits, Pillow misreads separate planes, and white as zero.
        bits = tags.get(Base.BitsPerSample, 1)
        odd = (
            tags.get(Base.PlanarConfiguration) == 2 or tags.get(Base.PhotometricInterpretation) == 0
        )
        if not (odd and (bits[0] if isinstance(bits, tuple) else bits) > 8):
            with suppress(OSError):  # a compression that Pillow's libtiff lacks
                image.load()
                return image
    from searchlite.formats.tiff import open_unusual

    return open_unusual(data, admit)
