"""How a picture is cut to size: for a model, for a comparison, or as a sketch."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from PIL.Image import Image

SKETCH_SIDE = 32
_BILINEAR = 2  # Pillow's number for it; a query has no time to import Pillow


class View(NamedTuple):
    """What a model is shown of one part."""

    pixels: bytes
    at: float | None = None  # a video's seconds, or the share of the way along; None for the whole


@dataclass(frozen=True)
class Framing:
    side: int
    resample: int  # a Pillow filter
    fit: str = "squash"  # or, as open_clip names them, shortest (crop) or longest (pad)

    def pixels(self, picture: "Image") -> bytes:
        from searchlite.formats.colour import in_srgb

        return in_srgb(self._cut(picture)).tobytes()

    def _cut(self, picture: "Image") -> "Image":
        if self.fit == "squash":
            return picture.resize((self.side, self.side), self.resample)
        cropping = self.fit == "shortest"
        measure, whole = (min(picture.size), int) if cropping else (max(picture.size), round)
        size = [max(1, whole(length * self.side / measure)) for length in picture.size]
        left, top = ((round if cropping else int)((n - self.side) / 2) for n in size)
        scaled = picture.resize((size[0], size[1]), self.resample)
        return scaled.crop((left, top, left + self.side, top + self.side))


@dataclass(frozen=True)
class Uncropped(Framing):
    """The picture as it was decoded, shrunk only if it has more than `limit` pixels."""

    limit: int = 0

    def pixels(self, picture: "Image") -> bytes:
        scale = (self.limit / (picture.width * picture.height)) ** 0.5
        if scale < 1:
            width, height = (max(1, round(length * scale)) for length in picture.size)
            picture = picture.resize((width, height), self.resample)
        return picture.width.to_bytes(4) + picture.height.to_bytes(4) + super().pixels(picture)

    def _cut(self, picture: "Image") -> "Image":
        return picture

    @staticmethod
    def picture(pixels: bytes) -> "Image":
        from PIL.Image import frombytes

        size = int.from_bytes(pixels[:4]), int.from_bytes(pixels[4:8])
        return frombytes("RGB", size, pixels[8:])


def sketch_of(picture: "Image") -> bytes:
    """A tiny grey copy. It tells one picture from another of the same subject."""
    return picture.convert("L").resize((SKETCH_SIDE, SKETCH_SIDE), _BILINEAR).tobytes()
