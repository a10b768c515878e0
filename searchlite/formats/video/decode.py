"""A video's frames as upright sRGB pictures."""

import struct
from collections.abc import Iterator
from itertools import islice

from av import VideoFrame
from PIL import Image, ImageChops, ImageStat

from searchlite.errors import UnreadablePhoto
from searchlite.formats.appearance import is_blank, turned, turned_size
from searchlite.formats.colour import Signal, displayed
from searchlite.formats.framing import SKETCH_SIDE, Framing, View
from searchlite.formats.metadata import Metadata
from searchlite.formats.original import Original
from searchlite.formats.video import tags
from searchlite.formats.video.frames import Video, opened

# The signs of a display matrix's first four, as an EXIF orientation.
_ORIENTATIONS = {
    (-1, 0, 0, 1): 2,
    (-1, 0, 0, -1): 3,
    (1, 0, 0, -1): 4,
    (0, 1, 1, 0): 5,
    (0, 1, -1, 0): 6,
    (0, -1, -1, 0): 7,
    (0, -1, 1, 0): 8,
}
_SAMPLES_TRIED = 20
_GLANCE = 224
_SAME_LEVELS = 6  # in every cell of a small copy
_NO_FRAME = "damaged: no frame of it can be decoded"


def still(original: Original, side: int, at: float | None) -> tuple[Image.Image, Metadata]:
    """The frame at that moment or, with none, the first that shows something."""
    with opened(original) as video:
        frame = _first_shown(video) if at is None else video.frame_at(at)
        if frame is None:
            raise UnreadablePhoto(_NO_FRAME)
        size = turned_size(_size(video, frame), _orientation(frame))
        stated = video.stream.metadata | video.container.metadata
        metadata = tags.describe(stated, original.read(tags.HEAD_BYTES), size, video.duration)
        return _picture(video, frame, side), metadata


def views(original: Original, framing: Framing) -> Iterator[View]:
    """Without the frames that are blank or repeat the one before, unless all are."""
    last, blank = None, None
    with opened(original) as video:
        for time, frame in video.samples():
            picture = _picture(video, frame, framing.side)
            small = picture.resize((SKETCH_SIDE, SKETCH_SIDE), Image.Resampling.BOX)
            if is_blank(picture):
                blank = blank or View(framing.pixels(picture), round(time, 3))
            elif last is None or _differ(small, last):
                last = small
                yield View(framing.pixels(picture), round(time, 3))
    if last is None:
        if blank is None:
            raise UnreadablePhoto(_NO_FRAME)
        yield blank


def _first_shown(video: Video) -> VideoFrame | None:
    frame = None
    for _, frame in islice(video.samples(), _SAMPLES_TRIED):
        if not is_blank(_picture(video, frame, _GLANCE)):
            break
    return frame


def _differ(first: Image.Image, second: Image.Image) -> bool:
    extrema = ImageStat.Stat(ImageChops.difference(first, second)).extrema
    return max(most for _, most in extrema) > _SAME_LEVELS


def _picture(video: Video, frame: VideoFrame, side: int) -> Image.Image:
    """With a shorter side of `side` or, if the frame has them, half as many again."""
    size = _size(video, frame)
    width, height = (max(1, round(n * min(1, 1.5 * side / min(size)))) for n in size)
    signal = Signal(int(frame.color_primaries), int(frame.color_trc))
    levels = frame.to_ndarray(
        width=width,
        height=height,
        format="rgb48le" if signal.is_hdr else "rgb24",
        interpolation="AREA",
        threads=1,
    )
    picture = displayed(levels, signal) if signal.is_hdr else Image.fromarray(levels)
    picture.info = {} if signal.is_hdr else {"signal": signal}
    return turned(picture, _orientation(frame))


def _size(video: Video, frame: VideoFrame) -> tuple[int, int]:
    """In square pixels."""
    return round(frame.width * (video.stream.sample_aspect_ratio or 1)) or 1, frame.height


def _orientation(frame: VideoFrame) -> int:
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return 1
    a, b, _, c, d = struct.unpack_from("5i", matrix)
    return _ORIENTATIONS.get(tuple((n > 0) - (n < 0) for n in (a, b, c, d)), 1)
