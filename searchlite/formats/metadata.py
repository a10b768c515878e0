"""What a photo's own bytes say about it."""

import re
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from PIL import Image
from PIL.ExifTags import Base

from searchlite.formats import dates, descriptions, positions
from searchlite.formats.dates import Dated, TakenFrom
from searchlite.formats.descriptions import Words
from searchlite.formats.positions import Position
from searchlite.formats.tags import Tags

# Not DateTime or ModifyDate, which are when an editor last saved the file.
XMP_TAKEN, XMP_MADE = ("exif:DateTimeOriginal", "photoshop:DateCreated"), ("xmp:CreateDate",)
_IPTC_DAY, _IPTC_TIME = 55, 60
_MPO_ENTRIES = 0xB002
# Android names itself as the software only where there was no camera.
_CAPTURED = re.compile(
    r"screenshot|greenshot|spectacle|sharex|Android [A-Z]\w+\.\d{6}", re.IGNORECASE
)

Kind = Literal["photo", "screenshot", "video"]


@dataclass(frozen=True)
class Encoding:
    format: str | None  # as Pillow names it; None for a RAW
    lossless: bool = False
    palette: bool = False  # of 256 colours at most
    steps: tuple[int, ...] = ()  # a JPEG's quantisation table for brightness
    profile: int = 0  # a checksum of the colour profile; 0 for none
    more_frames: bool = False  # an animation, or several pages


@dataclass(frozen=True)
class Metadata:
    width: int  # upright
    height: int
    dated: Dated | None  # on the camera's clock
    camera: str | None
    position: Position | None
    words: Words
    encoding: Encoding
    subsecond: str = ""  # the decimals of `taken`, which tell a burst's frames apart
    kind: Kind = "photo"
    duration: float | None = None  # a video's, in seconds
    live: bool = False  # it says that it is a Live Photo's video

    @property
    def taken(self) -> datetime | None:
        return self.dated.moment if self.dated else None


def describe(tags: Tags, size: tuple[int, int], image: Image.Image) -> Metadata:
    camera = camera_name(tags.main.get(Base.Make), tags.main.get(Base.Model))
    found = (
        Dated(moment, source) for source, text in _times(tags) if (moment := dates.from_tag(text))
    )
    return Metadata(
        *size,
        min(found, key=lambda dated: dates.may_be_unset(dated.moment), default=None),
        camera,
        positions.from_exif(tags.gps) or positions.from_xmp(tags.xmp),
        descriptions.in_tags(tags, camera),
        _encoding(image),
        _subsecond({**tags.main, **tags.detail}),
        "screenshot" if not camera and _says_screenshot(tags) else "photo",
    )


def camera_name(make: object, model: object) -> str | None:
    maker, name = _text(make), _text(model)
    repeats_make = name.lower().startswith(maker.lower().partition(" ")[0])
    return (name if repeats_make else f"{maker} {name}".strip()) or None


def _times(tags: Tags) -> Iterator[tuple[TakenFrom, str]]:
    """In the order of trust."""
    exif = {**tags.main, **tags.detail}
    day, time = (b"".join(tags.iptc.get(field, ())[:1]) for field in (_IPTC_DAY, _IPTC_TIME))
    yield "exif", _text(exif.get(Base.DateTimeOriginal))
    yield from (("xmp", text) for name in XMP_TAKEN for text in tags.xmp.get(name, ()))
    yield "iptc", _text(day + b" " + time)
    # Of a scan, these are when it was scanned.
    yield "exif", _text(exif.get(Base.DateTimeDigitized))
    yield from (("xmp", text) for name in XMP_MADE for text in tags.xmp.get(name, ()))
    yield "png", _text(tags.text.get("Creation Time"))


def _says_screenshot(tags: Tags) -> bool:
    fields = (Base.UserComment, Base.ImageDescription, Base.Software)
    said = [
        *(group.get(field, "") for group in (tags.main, tags.detail) for field in fields),
        *(tags.xmp.get(name, "") for name in ("exif:UserComment", "xmp:CreatorTool")),
        tags.text.get("Software", ""),
    ]
    return bool(_CAPTURED.search(" ".join(str(text)[:200] for text in said)))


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
        image.format == "PSD"  # its layers
        or (getattr(image, "is_animated", False) and not _only_previews_follow(image)),
    )


def _only_previews_follow(image: Image.Image) -> bool:
    """Cameras append a preview or a gain map to a JPEG, but also the other half of a 3D pair."""
    entries = (getattr(image, "mpinfo", None) or {}).get(_MPO_ENTRIES, ())
    kinds = [entry["Attribute"]["MPType"] for entry in entries]
    return bool(kinds) and not any(kind.startswith("Multi-Frame") for kind in kinds)


def _text(value: object) -> str:
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    return value.partition("\0")[0].strip()[:200] if isinstance(value, str) else ""
