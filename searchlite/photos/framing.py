"""How a picture becomes the square that a model takes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True)
class Framing:
    side: int
    resample: int  # a Pillow filter
    fit: str = "squash"  # or, as open_clip names them, shortest (crop) or longest (pad)

    def pixels(self, picture: "Image") -> bytes:
        if self.fit == "squash":
            return picture.resize((self.side, self.side), self.resample).tobytes()
        cropping = self.fit == "shortest"
        measure, whole = (min(picture.size), int) if cropping else (max(picture.size), round)
        size = [max(1, whole(length * self.side / measure)) for length in picture.size]
        left, top = ((round if cropping else int)((n - self.side) / 2) for n in size)
        scaled = picture.resize((size[0], size[1]), self.resample)
        return scaled.crop((left, top, left + self.side, top + self.side)).tobytes()
