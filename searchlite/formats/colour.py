"""Colours as an ordinary screen shows them: profiles applied, and HDR tone-mapped."""

import io
from contextlib import suppress
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from PIL import Image

if TYPE_CHECKING:
    import numpy as np
    from PIL.ImageCms import ImageCmsTransform

    from searchlite.vectors import Floats

_PQ, _HLG = 16, 18
# To linear sRGB, from BT.2020's primaries and from Display P3's.
_GAMUTS = {
    9: ((1.6605, -0.5876, -0.0728), (-0.1246, 1.1329, -0.0083), (-0.0182, -0.1006, 1.1187)),
    12: ((1.2249, -0.2249, 0.0), (-0.0421, 1.0421, 0.0), (-0.0196, -0.0786, 1.0983)),
}
_WHITE_NITS, _HLG_PEAK_NITS = 203, 1000  # BT.2408's
# Light below this share of white is left as it is, and the rest makes room for the highlights.
_KNEE = 0.6
_STRIP_PIXELS = 1_000_000
# Many profiles are sRGB under another name, and move no level by more than this.
_SAME_LEVELS = 2


class Signal(NamedTuple):
    """How video and HDR pictures state their colours, by the numbers of ITU-T H.273."""

    primaries: int
    transfer: int

    @property
    def is_hdr(self) -> bool:
        return self.transfer in (_PQ, _HLG)


def differs_from_srgb(picture: Image.Image) -> bool:
    return _signal(picture) is not None or _transform(picture) is not None


def in_srgb(picture: Image.Image) -> Image.Image:
    """By the `signal` or the `icc_profile` in its info."""
    if signal := _signal(picture):
        import numpy as np

        return displayed(np.asarray(picture.convert("RGB")), signal)
    if transform := _transform(picture):
        picture = transform.apply(picture)
        picture.info.clear()
    return picture if picture.mode == "RGB" else picture.convert("RGB")


def _signal(picture: Image.Image) -> Signal | None:
    signal, profile = picture.info.get("signal"), picture.info.get("icc_profile")
    if profile and (at := profile.find(b"cicp\0\0\0\0", 128) + 8) > 8:
        signal = Signal(*profile[at : at + 2].ljust(2, b"\0"))
    # A profile can describe a gamut, but not light beyond white.
    wide = signal and signal.primaries in _GAMUTS and not profile
    return signal if signal and (signal.is_hdr or wide) else None


def _transform(picture: Image.Image) -> "ImageCmsTransform | None":
    profile = picture.info.get("icc_profile")
    return _to_srgb(profile, picture.mode) if isinstance(profile, bytes) and profile else None


@lru_cache(maxsize=16)
def _to_srgb(profile: bytes, mode: str) -> "ImageCmsTransform | None":
    from PIL import ImageChops, ImageCms

    with suppress(OSError, ImageCms.PyCMSError):  # viewers, too, ignore a profile that is unusable
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if "sRGB" in ImageCms.getProfileDescription(source).partition(" with ")[0]:
            return None
        transform = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
        levels = range(40, 256, 35)
        cube = bytes(level for r in levels for g in levels for b in levels for level in (r, g, b))
        probe = Image.frombytes("RGB", (len(cube) // 3, 1), cube).convert(mode)
        moved = ImageChops.difference(transform.apply(probe), probe.convert("RGB"))
        return transform if max(moved.tobytes()) > _SAME_LEVELS else None
    return None


def displayed(levels: "np.ndarray", signal: Signal) -> Image.Image:
    """`levels` is RGB, in 8 or 16 bits."""
    import numpy as np

    height, width = levels.shape[:2]
    glance = levels[:: height // 64 + 1, :: width // 64 + 1]
    peak = float(np.percentile(_light(glance, signal).max(2), 99)) if signal.is_hdr else 1
    shown, rows = Image.new("RGB", (width, height)), max(1, _STRIP_PIXELS // width)
    for top in range(0, height, rows):
        light = _light(levels[top : top + rows], signal)
        if peak > 1:  # one factor for all three channels keeps the hue
            brightest = np.maximum(light.max(2, keepdims=True), _KNEE)
            over, most = (brightest - _KNEE) / (1 - _KNEE), (peak - _KNEE) / (1 - _KNEE)
            light *= (_KNEE + (1 - _KNEE) * over * (1 + over / most**2) / (1 + over)) / brightest
        light = light.clip(0, 1)
        srgb = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
        shown.paste(Image.fromarray((255 * srgb + 0.5).astype(np.uint8)), (0, top))
    return shown


def _light(levels: "np.ndarray", signal: Signal) -> "Floats":
    """Linear sRGB, in which 1 is white."""
    import numpy as np

    light = _curve(signal.transfer, 256**levels.itemsize)[levels]
    if signal.transfer == _HLG:  # it records the scene's light, which a display steepens
        light *= (light @ np.array((0.2627, 0.678, 0.0593), np.float32))[..., None] ** 0.2
        light *= _HLG_PEAK_NITS / _WHITE_NITS
    if gamut := _GAMUTS.get(signal.primaries):
        light = light @ np.array(gamut, np.float32).T
    return np.asarray(light, np.float32)


@cache
def _curve(transfer: int, steps: int) -> "Floats":
    import numpy as np

    level = np.linspace(0, 1, steps)
    if transfer == _PQ:
        root = level ** (32 / 2523)
        share = (np.maximum(root - 107 / 128, 0) / (2413 / 128 - 299 / 16 * root)) ** (8192 / 1305)
        light = share * 10_000 / _WHITE_NITS
    elif transfer == _HLG:
        bright = (np.exp((level - 0.55991073) / 0.17883277) + 0.28466892) / 12
        light = np.where(level <= 0.5, level**2 / 3, bright)
    else:
        light = np.where(level < 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4)
    return np.asarray(light, np.float32)
