"""Any decoded image as the 8-bit sRGB picture that a person would see."""

import io
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from PIL import ExifTags, Image, ImageStat

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# Art this light would vanish on white.
_LIGHT_ART = 235


def orientation_of(image: Image.Image) -> int:
    """The EXIF turn that is still owed. Pillow's TIFF and HEIF readers clear one they have made."""
    with suppress(Exception):  # a damaged EXIF block does not spoil the picture
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    return 1


def as_seen(image: Image.Image, side: int, orientation: int, to_show: bool = False) -> Image.Image:
    """Upright and opaque, and reduced as far as leaves ample detail for `side` pixels."""
    profile = image.info.get("icc_profile")
    image = _eight_bit(image)
    factor = min(image.size) // (3 * side)
    if factor > 1:
        image = image.reduce(factor)
    image = _flattened(image)
    # Models are trained on RGB values as they are stored, but inks mean little without a profile.
    if (
        profile
        and (to_show or image.mode == "CMYK")
        and (transform := _to_srgb(profile, image.mode))
    ):
        image = transform.apply(image)
    image = image.convert("RGB")
    return image.transpose(_UPRIGHT[orientation]) if orientation in _UPRIGHT else image


def is_blank(picture: Image.Image) -> bool:
    darkest, lightest = ImageStat.Stat(picture.convert("L")).extrema[0]
    return lightest - darkest < 8


def _eight_bit(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # convert() would clip these to white.
        deep = image if image.mode in ("I;16", "F") else image.convert("I")
        top = deep.getextrema()[1]
        assert not isinstance(top, tuple)
        white = 65535 if image.mode.startswith("I;16") or top > 255 else 255 if top > 2 else 1
        return deep.point(lambda value: value * (255 / max(white, top))).convert("L")
    if image.has_transparency_data:
        return image if image.mode == "RGBA" else image.convert("RGBA")
    if image.mode in ("RGB", "L", "CMYK"):
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


def _flattened(image: Image.Image) -> Image.Image:
    if image.mode != "RGBA":
        return image
    alpha = image.getchannel("A")
    art = ImageStat.Stat(image.convert("L"), alpha)
    light = art.count[0] > 0 and art.mean[0] > _LIGHT_ART and art.stddev[0] < 20
    ground = Image.new("RGB", image.size, "black" if light else "white")
    ground.paste(image, mask=alpha)
    return ground


@lru_cache(maxsize=16)
def _to_srgb(profile: bytes, mode: str) -> "ImageCmsTransform | None":
    from PIL import ImageCms

    with suppress(OSError, ImageCms.PyCMSError):  # viewers, too, ignore a profile that is unusable
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if "sRGB" not in ImageCms.getProfileDescription(source):
            return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    return None
