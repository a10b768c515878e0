"""The blocks of tags that a picture carries, before any meaning is given to them."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from PIL import ExifTags, Image, TiffTags
from PIL.ExifTags import Base

from searchlite.formats import xmp

PHOTOSHOP_IPTC = 0x0404
_IPTC_TAG = 33723
_IPTC_FIELD = re.compile(rb"\x1c([\x01-\x09])(.)([\0-\x7f].)", re.DOTALL)


@dataclass(frozen=True)
class Tags:
    # EXIF's three directories
    main: Mapping[int, Any] = field(default_factory=dict)
    detail: Mapping[int, Any] = field(default_factory=dict)
    gps: Mapping[int, Any] = field(default_factory=dict)
    xmp: Mapping[str, list[str]] = field(default_factory=dict)
    iptc: Mapping[int, list[bytes]] = field(default_factory=dict)  # its application record
    text: Mapping[str, Any] = field(default_factory=dict)  # a PNG's


def directories(read: Callable[[], Image.Exif]) -> list[dict[int, Any]]:
    groups: list[dict[int, Any]] = []
    with suppress(Exception):  # keep what comes before the damage
        exif = read()
        # Writers call this tag 32-bit numbers, of which Pillow would give only the first.
        if exif._info:
            exif._info.tagtype[_IPTC_TAG] = TiffTags.UNDEFINED
        groups.append(dict(exif))
        groups.append(exif.get_ifd(ExifTags.IFD.Exif))
        groups.append(exif.get_ifd(ExifTags.IFD.GPSInfo))
    return [*groups, {}, {}, {}][:3]


def tiff_directories(data: bytes) -> list[dict[int, Any]]:
    def read() -> Image.Exif:
        exif = Image.Exif()
        exif.load(data)
        return exif

    return directories(read)


def tags_of(exif: list[dict[int, Any]], info: Mapping[Any, Any]) -> Tags:
    """`info` is as Pillow's."""
    main, detail, gps = exif
    packet = info.get("xmp") or main.get(Base.XMLPacket) or _profile(info, "xmp")
    iptc = info.get("photoshop", {}).get(PHOTOSHOP_IPTC) or main.get(_IPTC_TAG)
    for block in info.get("metadata") or ():  # a HEIF's
        if isinstance(block, dict) and block.get("type") == "iptc":
            iptc = block["data"]
    fields = _iptc(_as_bytes(iptc or _profile(info, "iptc")))
    return Tags(main, detail, gps, xmp.properties(_as_bytes(packet)), fields, info)


def _as_bytes(value: object) -> bytes:
    """Writers disagree on the type of these tags."""
    if isinstance(value, tuple) and all(isinstance(n, int) and 0 <= n < 256 for n in value):
        return bytes(value)
    if isinstance(value, tuple) and value:
        return _as_bytes(value[0])
    if isinstance(value, str):
        with suppress(UnicodeError):  # Pillow has read the bytes as Latin-1
            return value.encode("latin-1")
        return value.encode(errors="replace")
    return value if isinstance(value, bytes) else b""


def _profile(info: Mapping[Any, Any], kind: str) -> bytes:
    """ImageMagick and digiKam put a block in a PNG as hex, after its name and length."""
    with suppress(ValueError, IndexError):
        return bytes.fromhex(info.get(f"Raw profile type {kind}", "").split(maxsplit=2)[2])
    return b""


def _iptc(block: bytes) -> dict[int, list[bytes]]:
    fields, at = defaultdict(list), 0
    while match := _IPTC_FIELD.search(block, at):
        at = match.end() + int.from_bytes(match[3])
        if match[1] == b"\x02":
            fields[match[2][0]].append(block[match.end() : at])
    return fields
