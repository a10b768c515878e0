"""Capture times, as cameras and file names spell them."""

import re
import unicodedata
from datetime import datetime, timedelta

_EXIF = re.compile(r"\s*(\d{4})\D(\d\d?)\D(\d\d?)(?:\D+(\d\d?)\D(\d\d?)(?:\D(\d\d?))?)?")
_NAME = re.compile(
    r"(?<!\d)((?:19|20)\d\d)(?P<gap>[-_.]?)(\d\d)(?P=gap)(\d\d)"
    r"(?:(?:[-_ T]| at | (?=오))?(?P<before>오[전후] )?(\d\d|\d(?=\.))[-_.:]?(\d\d)[-_.:]?(\d\d)"
    r"\d{0,3}\s?(?P<after>[AP]M)?)?(?!\d)"
)
# KakaoTalk on Android, and other messengers, name a file by its Unix time in milliseconds.
_MILLISECONDS = re.compile(r"(?<![0-9a-fA-F])(1\d{9})\d{3}(?![0-9a-fA-F])")
# What clocks show when they have never been set.
_UNSET_DAYS = {(1904, 1, 1), (1969, 12, 31), (1970, 1, 1), (1980, 1, 1)}
_UNSET_MOMENT = datetime(2000, 1, 1)


def from_exif(value: str) -> datetime | None:
    match = _EXIF.match(value)
    return _plausible(*(int(part or 0) for part in match.groups())) if match else None


def from_name(name: str) -> datetime | None:
    for match in _NAME.finditer(unicodedata.normalize("NFC", name)):
        year, month, day, hour, minute, second = (int(match[i] or 0) for i in (1, 3, 4, 6, 7, 8))
        if half := match["before"] or match["after"]:
            hour = hour % 12 + 12 * (half in ("오후 ", "PM"))
        # What follows the day may be a counter and not a time.
        found = _plausible(year, month, day, hour, minute, second) or _plausible(year, month, day)
        if found:
            return found
    stamp = _MILLISECONDS.search(name)
    return from_timestamp(int(stamp[1])) if stamp else None


def from_timestamp(seconds: float) -> datetime | None:
    """In this computer's time zone."""
    try:
        return _plausible(*datetime.fromtimestamp(seconds).timetuple()[:6])
    except (OverflowError, OSError, ValueError):
        return None


def _plausible(*parts: int) -> datetime | None:
    try:
        moment = datetime(*parts)  # type: ignore[arg-type]
    except ValueError:
        return None
    unset = parts[:3] in _UNSET_DAYS or moment == _UNSET_MOMENT
    # Scans are given the dates of old prints, back to the first photographs.
    possible = moment.year >= 1826 and moment < datetime.now() + timedelta(days=2)
    return moment if possible and not unset else None
