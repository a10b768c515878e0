"""A file to a picture. Runs in a worker process, where a decoder may safely crash."""

import io
import random
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from PIL import Image, UnidentifiedImageError

from searchlite.errors import UnreadablePhoto
from searchlite.formats import raw, slices, writing
from searchlite.formats.appearance import is_blank, orientation_of, turned_size, upright
from searchlite.formats.augment import random_view
from searchlite.formats.colour import differs_from_srgb, in_srgb
from searchlite.formats.framing import Framing, View, sketch_of
from searchlite.formats.kinds import MAX_PIXELS, RAW_SUFFIXES
from searchlite.formats.metadata import Metadata, describe
from searchlite.formats.opening import hdr_heif, open_picture
from searchlite.formats.original import Original, Unavailable
from searchlite.formats.tags import directories, tags_of

Source = Original | bytes

_JPEG_END = b"\xff\xd9"
_FRAMES_TRIED = 100


@dataclass(frozen=True)
class Decoded:
    views: list[View]  # the whole, and then any slices
    sketch: bytes
    metadata: Metadata
    as_stored: bool  # one view, of the file's own values

    @property
    def pixels(self) -> bytes:
        return self.views[0].pixels


class NeedsRoom(Unavailable):
    """The picture takes more memory than it was allowed."""

    def __str__(self) -> str:
        return "too large for the memory that is free"


class _Want(NamedTuple):
    side: int  # the shorter side needs this many pixels
    room: int  # the pixels that it may hold in memory
    to_show: bool = False
    at: float | None = None  # in a video


def for_display(source: Source, side: int, fold: bool, at: float | None, room: int) -> bytes:
    """An sRGB JPEG that fits in a square of `side`, with no metadata."""
    picture = _decode(source, _Want(max(1, side * 2 // 3), room, True, at))[0]
    if fold and slices.is_long(picture.size):
        picture = slices.folded(in_srgb(picture))
    return as_jpeg(picture, side)


def as_jpeg(picture: Image.Image, side: int) -> bytes:
    picture.thumbnail((side, side), Image.Resampling.LANCZOS)
    (picture := in_srgb(picture).copy()).info.clear()  # a WebP reads its own info again
    picture.save(output := io.BytesIO(), "JPEG", quality=86)
    return output.getvalue()


def for_model(source: Source, framing: Framing, sliced: bool, room: int) -> Decoded:
    picture, metadata = _decode(source, _Want(framing.side, room))
    views = views_of(picture, framing) if sliced else [View(framing.pixels(picture))]
    as_stored = len(views) == 1 and not differs_from_srgb(picture) and "toned" not in picture.info
    return Decoded(views, sketch_of(picture), metadata, as_stored)


def views_of(picture: Image.Image, framing: Framing) -> list[View]:
    parts = [(None, picture), *slices.slices(picture)]
    return [View(framing.pixels(part), at) for at, part in parts]


def edits(source: Source, framing: Framing, seed: str, room: int) -> list[bytes]:
    picture, chance = in_srgb(_decode(source, _Want(framing.side, room))[0]), random.Random(seed)
    return [framing.pixels(random_view(picture, chance)) for _ in range(2)]


def frames(original: Original, framing: Framing) -> Iterator[View]:
    from searchlite.formats.video import decode as video

    with explaining_faults():
        yield from video.views(original, framing)


def lines(source: Source, room: int) -> list[str]:
    return writing.lines_in(_decode(source, _Want(writing.SIDE, room, to_show=True))[0])


@contextmanager
def explaining_faults() -> Iterator[None]:
    warnings.simplefilter("ignore")
    try:
        yield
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


@explaining_faults()
def _decode(source: Source, want: _Want) -> tuple[Image.Image, Metadata]:
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # also guards the frames and previews inside a file
    if isinstance(source, Original) and source.is_video:
        from searchlite.formats.video import decode as video

        return video.still(source, want.side, want.at)
    data = source if isinstance(source, bytes) else source.read()
    named_raw = isinstance(source, Original) and source.suffix in RAW_SUFFIXES
    if raw.looks_raw(data, named_raw) and (
        found := raw.open_raw(data, want.side, partial(admit, room=want.room))
    ):
        size = turned_size(found.size, found.orientation)
        picture = upright(found.picture, want.side, found.orientation)
        return picture, describe(found.tags, size, found.picture)
    try:
        return _decode_picture(data, want)
    except OSError:
        if not data.startswith(b"\xff\xd8"):
            raise
        return _decode_unfinished_jpeg(data, want)


def _decode_picture(data: bytes, want: _Want) -> tuple[Image.Image, Metadata]:
    side, room = want.side, want.room
    image = open_picture(data, partial(admit, room=room))
    size = image.size
    admit(size, MAX_PIXELS)
    is_jpeg = image.format in ("JPEG", "MPO")
    # JPEG's scaling is coarse, so leave a proper filter the last halving.
    wanted = 2 * side if is_jpeg and not want.to_show else side
    image.draft("RGB", (wanted, wanted))
    # A progressive JPEG is held whole, however small it is drawn.
    admit(size if image.info.get("progressive") else image.size, room)
    exif = directories(image.getexif)
    signal = image.info.get("signal")
    if image.format == "HEIF" and image.mode == "RGB" and signal and signal.is_hdr:
        (picture := hdr_heif(data, signal, side)).info["toned"] = True
        return picture, describe(tags_of(exif, image.info), size, image)
    image.load()  # a PNG's text may follow its pixels
    orientation = 1 if image.format == "JXL" else orientation_of(image)  # libjxl has turned it
    metadata = describe(tags_of(exif, image.info), turned_size(size, orientation), image)
    picture = upright(image, side, orientation)
    if not is_jpeg and getattr(image, "is_animated", False):
        for frame in range(1, min(getattr(image, "n_frames", 1), _FRAMES_TRIED)):
            if not is_blank(picture):
                break
            image.seek(frame)
            admit(image.size, room)
            picture = upright(image, side, orientation)
    return picture, metadata


def _decode_unfinished_jpeg(data: bytes, want: _Want) -> tuple[Image.Image, Metadata]:
    """Given an end marker, libjpeg paints whatever is missing grey."""
    picture, metadata = _decode_picture(data + _JPEG_END, want)
    if picture.convert("L").histogram()[128] > picture.width * picture.height / 2:
        raise UnreadablePhoto("cut short: most of the picture is missing")
    return picture, metadata


_TOO_MANY_PIXELS = f"larger than the limit of {MAX_PIXELS // 10**6} megapixels"


def admit(size: tuple[int, int], room: int) -> None:
    if size[0] * size[1] > MAX_PIXELS:
        raise UnreadablePhoto(_TOO_MANY_PIXELS)
    if size[0] * size[1] > room:
        raise NeedsRoom
