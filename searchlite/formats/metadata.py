"""What a photo's own bytes say about it."""

import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from PIL import ExifTags, Image, IptcImagePlugin
from PIL.ExifTags import GPS, Base

from searchlite.formats import dates

Position = tuple[float, float]

_IPTC_CAPTION = (2, 120)
_MPO_ENTRIES = 0xB002


@dataclass(frozen=True)
class Metadata:
    width: int  # upright
    height: int
    taken: datetime | None  # on the camera's clock
    camera: str | None
    position: Position | None
    descriptions: tuple[bytes, ...]  # EXIF's and IPTC's, which do not say their encoding
    xmp: bytes
    subsecond: str  # the decimals of `taken`, which tell a burst's frames apart; "" if unknown
    encoding: "Encoding"


@dataclass(frozen=True)
class Encoding:
    format: str | None  # as Pillow names it; None for a RAW
    lossless: bool
    palette: bool  # of 256 colours at most
    steps: tuple[int, ...]  # a JPEG's quantisation table for brightness
    profile: int  # a checksum of the colour profile; 0 for none
    more_frames: bool  # an animation, or several pages


@dataclass(frozen=True)
class Tags:
    """EXIF's three directories."""

    main: Mapping[int, Any] = field(default_factory=dict)
    detail: Mapping[int, Any] = field(default_factory=dict)
    gps: Mapping[int, Any] = field(default_factory=dict)


def tags_of(read: Callable[[], Image.Exif]) -> Tags:
    groups: list[dict[int, Any]] = []
    with suppress(Exception):  # keep what comes before the damage
        exif = read()
        groups.append(dict(exif))
        groups.append(exif.get_ifd(ExifTags.IFD.Exif))
        groups.append(exif.get_ifd(ExifTags.IFD.GPSInfo))
    return Tags(*groups)


def describe(tags: Tags, size: tuple[int, int], image: Image.Image) -> Metadata:
    merged = {**tags.main, **tags.detail}
    # Not DateTime, which is when an editor last saved the file.
    times = (_text(merged.get(tag)) for tag in (Base.DateTimeOriginal, Base.DateTimeDigitized))
    taken = next(filter(None, map(dates.from_exif, times)), None)
    xmp = image.info.get("xmp") or tags.main.get(Base.XMLPacket) or b""
    return Metadata(
        *size,
        taken,
        _camera(tags.main),
        _position(tags.gps),
        _descriptions(tags, image),
        xmp if isinstance(xmp, bytes) else str(xmp).encode(),
        _subsecond(merged),
        _encoding(image),
    )


def _subsecond(tags: Mapping[int, Any]) -> str:
    digits = _text(tags.get(Base.SubsecTimeOriginal)) or _text(tags.get(Base.SubsecTimeDigitized))
    return digits and (digits.rstrip("0") or "0")


def _encoding(image: Image.Image) -> Encoding:
    packed_as_jpeg = "jpeg" in str(image.info.get("compression"))
    profile = image.info.get("icc_profile")
    return Encoding(
        image.format,
        image.format in ("PNG", "BMP", "TIFF") and image.mode != "P" and not packed_as_jpeg,
        image.mode in ("P", "PA"),
        tuple(getattr(image, "quantization", {}).get(0, ())),
        zlib.crc32(profile) if isinstance(profile, bytes) else 0,
        getattr(image, "is_animated", False) and not _only_previews_follow(image),
    )


def _only_previews_follow(image: Image.Image) -> bool:
    """Cameras append a preview or a gain map to a JPEG, but also the other half of a 3D pair."""
    entries = (getattr(image, "mpinfo", None) or {}).get(_MPO_ENTRIES, ())
    kinds = [entry["Attribute"]["MPType"] for entry in entries]
    return bool(kinds) and not any(kind.startswith("Multi-Frame") for kind in kinds)


def _descriptions(tags: Tags, image: Image.Image) -> tuple[bytes, ...]:
    found = []
    with suppress(Exception):  # an odd value here does not spoil the photo
        # Pillow has read this tag's bytes as Latin-1.
        found.append(tags.main.get(Base.ImageDescription, "").encode("latin-1"))
    for tag in (Base.XPTitle, Base.XPComment):  # as Windows Explorer writes them
        if isinstance(value := tags.main.get(tag), bytes):
            found.append(value.decode("utf-16-le", "ignore").encode())
    with suppress(Exception):
        found.append((IptcImagePlugin.getiptcinfo(image) or {})[_IPTC_CAPTION])  # type: ignore[arg-type]
    return tuple(value for value in found if isinstance(value, bytes) and value.strip(b"\0 "))


def valid_position(latitude: float, longitude: float) -> Position | None:
    """Devices without a fix write 0, 0."""
    on_earth = abs(latitude) <= 90 and abs(longitude) <= 180
    return (latitude, longitude) if on_earth and (latitude or longitude) else None


def _text(value: object) -> str:
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    return value.partition("\0")[0].strip()[:200] if isinstance(value, str) else ""


def _camera(tags: Mapping[int, Any]) -> str | None:
    make, model = _text(tags.get(Base.Make)), _text(tags.get(Base.Model))
    repeats_make = model.lower().startswith(make.lower().partition(" ")[0])
    return (model if repeats_make else f"{make} {model}".strip()) or None


def _position(gps: Mapping[int, Any]) -> Position | None:
    def degrees(tag: int, reference: int) -> float:
        size = sum(float(part) / 60**place for place, part in enumerate(gps[tag]))
        return -size if _text(gps.get(reference)).upper() in ("S", "W") else size

    try:
        return valid_position(
            degrees(GPS.GPSLatitude, GPS.GPSLatitudeRef),
            degrees(GPS.GPSLongitude, GPS.GPSLongitudeRef),
        )
    except (KeyError, TypeError, ValueError, ZeroDivisionError):
        return None
