"""How a picture becomes the square that a model takes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True)
class Framing:
    side: int
    resample: int  # a Pillow filter

    def pixels(self, picture: "Image") -> bytes:
        return picture.resize((self.side, self.side), self.resample).tobytes()
