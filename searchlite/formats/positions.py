"""Latitudes and longitudes, as EXIF and XMP spell them."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

from PIL.ExifTags import GPS

Position = tuple[float, float]

_NUMBER = re.compile(r"-?\d{1,12}(?:\.\d{1,30}|/\d{1,12})?")


def valid(latitude: float, longitude: float) -> Position | None:
    """Devices without a fix write 0, 0."""
    on_earth = abs(latitude) <= 90 and abs(longitude) <= 180
    return (latitude, longitude) if on_earth and (latitude or longitude) else None


def from_exif(gps: Mapping[int, Any]) -> Position | None:
    return valid(
        _degrees(gps.get(GPS.GPSLatitude), gps.get(GPS.GPSLatitudeRef)),
        _degrees(gps.get(GPS.GPSLongitude), gps.get(GPS.GPSLongitudeRef)),
    )


def from_xmp(xmp: Mapping[str, list[str]]) -> Position | None:
    def degrees(name: str) -> float:
        value = "".join(xmp.get(name, ())[:1]).strip()
        return _degrees(value, value[-1:] if value[-1:].isalpha() else xmp.get(f"{name}Ref"))

    return valid(degrees("exif:GPSLatitude"), degrees("exif:GPSLongitude"))


def _degrees(value: object, side: object) -> float:
    """Not a number where it cannot be read."""
    if isinstance(value, str):
        value = tuple(_NUMBER.findall(value))
    parts = [_number(part) for part in (value if isinstance(value, tuple) else (value,))]
    if not parts:
        return math.nan
    # Where the degrees or the minutes have decimals, what follows is often written as 0/0.
    size = abs(parts[0]) + sum(
        abs(part) / 60**place for place, part in enumerate(parts[1:3], 1) if not math.isnan(part)
    )
    side = side[0] if isinstance(side, list) else side
    letter = (side.decode("latin-1") if isinstance(side, bytes) else str(side)).strip()[:1]
    return -size if letter.upper() in ("S", "W") or parts[0] < 0 else size


def _number(part: Any) -> float:
    with suppress(TypeError, ValueError, ZeroDivisionError):
        return float(Fraction(part) if isinstance(part, str) else part)
    return math.nan
