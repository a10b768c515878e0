"""Any decoded image as the upright, opaque, 8-bit picture that a person would see."""

from contextlib import suppress

from PIL import ExifTags, Image, ImageStat

from searchlite.formats.colour import differs_from_srgb, in_srgb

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
_PLAIN = ("RGB", "L", "CMYK")
_STRIP_ROWS = 32


def orientation_of(image: Image.Image) -> int:
    """The EXIF turn that is still owed. Pillow's TIFF and HEIF readers clear one they have made."""
    with suppress(Exception):  # a damaged EXIF block does not spoil the picture
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    return 1


def upright(image: Image.Image, side: int, orientation: int) -> Image.Image:
    """RGB, and reduced as far as leaves ample detail for `side` pixels.

    Its colours are left to `in_srgb`, which is quicker once the picture has its final size.
    """
    colours = {key: image.info[key] for key in ("icc_profile", "signal") if key in image.info}
    picture = _flattened(_reduced(image, min(image.size) // (3 * side)))
    picture.info = picture.info | colours
    if picture.mode != "RGB":  # such a profile would not fit the converted picture
        toned = picture.mode == "L" and differs_from_srgb(picture)
        picture = in_srgb(picture)
        picture.info = {"toned": True} if toned else {}
    return turned(picture, orientation)


def turned(picture: Image.Image, orientation: int) -> Image.Image:
    return picture.transpose(_UPRIGHT[orientation]) if orientation in _UPRIGHT else picture


def turned_size(size: tuple[int, int], orientation: int) -> tuple[int, int]:
    return (size[1], size[0]) if orientation in (5, 6, 7, 8) else size


def is_blank(picture: Image.Image) -> bool:
    darkest, lightest = ImageStat.Stat(picture.convert("L")).extrema[0]
    return lightest - darkest < 8


def _reduced(image: Image.Image, factor: int) -> Image.Image:
    """In eight bits. Converting and reducing each copy what they work on, so they get strips."""
    if _is_deep(image):  # its white is that of the whole picture
        image = _eight_bit(image)
    if factor <= 1:
        return _eight_bit(image)
    if image.mode in _PLAIN and not image.has_transparency_data:
        return image.reduce(factor)
    rows = factor * _STRIP_ROWS
    strips = [
        _eight_bit(image.crop((0, top, image.width, min(top + rows, image.height)))).reduce(factor)
        for top in range(0, image.height, rows)
    ]
    whole = Image.new(strips[0].mode, (strips[0].width, sum(strip.height for strip in strips)))
    for number, strip in enumerate(strips):
        whole.paste(strip, (0, number * _STRIP_ROWS))
    return whole


def _is_deep(image: Image.Image) -> bool:
    return image.mode.startswith(("I", "F"))


def _eight_bit(image: Image.Image) -> Image.Image:
    if _is_deep(image):
        # convert() would clip these to white.
        deep = image if image.mode in ("I;16", "F") else image.convert("I")
        top = deep.getextrema()[1]
        assert not isinstance(top, tuple)
        white = 65535 if image.mode.startswith("I;16") or top > 255 else 255 if top > 2 else 1
        return deep.point(lambda value: value * (255 / max(white, top))).convert("L")
    if image.has_transparency_data:
        return image if image.mode == "RGBA" else image.convert("RGBA")
    if image.mode in _PLAIN:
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
