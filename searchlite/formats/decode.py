"""A file's bytes to a picture. Runs in a worker process, where a decoder may safely crash."""

import io
import random
import warnings
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from PIL import Image, UnidentifiedImageError

from searchlite.errors import UnreadablePhoto
from searchlite.formats import jxl, raw
from searchlite.formats.appearance import as_seen, is_blank, orientation_of
from searchlite.formats.augment import random_view
from searchlite.formats.framing import Framing, sketch_of
from searchlite.formats.kinds import MAX_PIXELS
from searchlite.formats.metadata import Metadata, describe, tags_of

# Pillow knows more formats, and some of those run other programs.
_FORMATS = ["JPEG", "PNG", "GIF", "BMP", "WEBP", "TIFF", "AVIF"]
_JPEG_END = b"\xff\xd9"
_FRAMES_TRIED = 100


@dataclass(frozen=True)
class Decoded:
    pixels: bytes
    sketch: bytes
    metadata: Metadata


class NeedsRoom(UnreadablePhoto):
    """The picture takes more memory than it was allowed."""

    def __str__(self) -> str:
        return "too large for the memory that is free"


class _Want(NamedTuple):
    side: int  # the shorter side needs this many pixels
    room: int  # the pixels that it may hold in memory
    to_show: bool = False


def for_display(data: bytes, side: int, room: int) -> bytes:
    """An sRGB JPEG that fits in a square of `side`, with no metadata."""
    picture = _decode(data, _Want(max(1, side * 2 // 3), room, to_show=True))[0]
    picture.thumbnail((side, side), Image.Resampling.LANCZOS)
    picture.info.clear()
    picture.save(output := io.BytesIO(), "JPEG", quality=86)
    return output.getvalue()


def for_model(data: bytes, framing: Framing, room: int) -> Decoded:
    picture, metadata = _decode(data, _Want(framing.side, room))
    pixels = framing.pixels(picture)
    return Decoded(pixels, sketch_of(picture), metadata)


def views(data: bytes, framing: Framing, seed: str, room: int) -> list[bytes]:
    picture, chance = _decode(data, _Want(framing.side, room))[0], random.Random(seed)
    return [framing.pixels(random_view(picture, chance)) for _ in range(2)]


def _decode(data: bytes, want: _Want) -> tuple[Image.Image, Metadata]:
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # also guards the frames and previews inside a file
    warnings.simplefilter("ignore")
    side, room = want.side, want.room
    try:
        if raw.looks_raw(data) and (found := raw.open_raw(data, side, partial(_admit, room=room))):
            image, size, orientation, tags = found
            return as_seen(image, side, orientation, want.to_show), describe(
                tags, _upright(size, orientation), image
            )
        try:
            return _decode_picture(data, want)
        except OSError:
            if not data.startswith(b"\xff\xd8"):
                raise
            return _decode_unfinished_jpeg(data, want)
    except UnreadablePhoto:
        raise
    except UnidentifiedImageError:
        raise UnreadablePhoto("damaged, or not in a supported image format") from None
    except Image.DecompressionBombError:
        raise UnreadablePhoto(_TOO_MANY_PIXELS) from None
    except MemoryError:
        raise NeedsRoom from None
    except Exception as error:  # each decoder has errors of its own
        raise UnreadablePhoto(f"damaged: {' '.join(str(error).split())}") from None


def _decode_picture(data: bytes, want: _Want) -> tuple[Image.Image, Metadata]:
    side, room = want.side, want.room
    image = _open(data, room)
    width, height = image.size
    _admit(image.size, MAX_PIXELS)
    is_jpeg = image.format in ("JPEG", "MPO")
    # JPEG's scaling is coarse, so leave a proper filter the last halving.
    wanted = 2 * side if is_jpeg and not want.to_show else side
    image.draft("RGB", (wanted, wanted))
    # A progressive JPEG is held whole, however small it is drawn.
    _admit((width, height) if image.info.get("progressive") else image.size, room)
    tags = tags_of(image.getexif)
    image.load()
    if image.format == "TIFF":
        width, height = image.size  # turned as it loaded
    # libjxl turns the picture itself, unless it hands back the JPEG that was packed in it.
    turned = image.format == "JXL" and not getattr(image, "jpeg", False)
    orientation = 1 if turned else orientation_of(image)
    picture = as_seen(image, side, orientation, want.to_show)
    if not is_jpeg and getattr(image, "is_animated", False):
        for frame in range(1, min(getattr(image, "n_frames", 1), _FRAMES_TRIED)):
            if not is_blank(picture):
                break
            image.seek(frame)
            _admit(image.size, room)
            picture = as_seen(image, side, orientation, want.to_show)
    return picture, describe(tags, _upright((width, height), orientation), image)


def _decode_unfinished_jpeg(data: bytes, want: _Want) -> tuple[Image.Image, Metadata]:
    """Given an end marker, libjpeg paints whatever is missing grey."""
    picture, metadata = _decode_picture(data + _JPEG_END, want)
    if picture.convert("L").histogram()[128] > picture.width * picture.height / 2:
        raise UnreadablePhoto("cut short: most of the picture is missing")
    return picture, metadata


def _open(data: bytes, room: int) -> Image.Image:
    formats = _FORMATS
    if jxl.is_jxl(data):
        import pillow_jxl  # noqa: F401

        _admit(jxl.size_of(data), room)
        formats = ["JXL"]
    elif data[4:8] == b"ftyp" and b"avif" not in data[8:40]:
        import pillow_heif

        pillow_heif.register_heif_opener()
        formats = ["HEIF", "AVIF"]
    return Image.open(io.BytesIO(data), formats=formats)


_TOO_MANY_PIXELS = f"larger than the limit of {MAX_PIXELS // 10**6} megapixels"


def _admit(size: tuple[int, int], room: int) -> None:
    if size[0] * size[1] > MAX_PIXELS:
        raise UnreadablePhoto(_TOO_MANY_PIXELS)
    if size[0] * size[1] > room:
        raise NeedsRoom


def _upright(size: tuple[int, int], orientation: int) -> tuple[int, int]:
    return (size[1], size[0]) if orientation in (5, 6, 7, 8) else size
