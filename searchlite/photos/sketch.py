"""A tiny grey copy of a photo. It tells one picture from another of the same subject."""

from PIL import Image

SIDE = 32


def sketch_of(picture: Image.Image) -> bytes:
    return picture.convert("L").resize((SIDE, SIDE), Image.Resampling.BILINEAR).tobytes()
