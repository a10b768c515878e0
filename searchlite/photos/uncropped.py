"""A framing for comparing pictures, which keeps their shape."""

from dataclasses import dataclass

from PIL import Image

from searchlite.photos.framing import Framing


@dataclass(frozen=True)
class Uncropped(Framing):
    """The picture as it was decoded, shrunk only if it has more than `limit` pixels."""

    limit: int = 0

    def pixels(self, picture: Image.Image) -> bytes:
        scale = (self.limit / (picture.width * picture.height)) ** 0.5
        if scale < 1:
            width, height = (max(1, round(length * scale)) for length in picture.size)
            picture = picture.resize((width, height), self.resample)
        return picture.width.to_bytes(4) + picture.height.to_bytes(4) + picture.tobytes()

    @staticmethod
    def picture(pixels: bytes) -> Image.Image:
        size = int.from_bytes(pixels[:4]), int.from_bytes(pixels[4:8])
        return Image.frombytes("RGB", size, pixels[8:])
