"""Capture times, as cameras, programs, file names and folders spell them."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Literal, NamedTuple

TakenFrom = Literal[
    "sidecar", "takeout", "exif", "xmp", "iptc", "png", "video", "name", "folder", "file"
]

_TAG = re.compile(
    r"\s*(\d{4})(?:\D{1,2}(\d\d?)(?:\D{1,2}(\d\d?)"
    r"(?:\D+?(\d\d?)[:시.-] ?(\d\d?)(?:[:분.-] ?(\d\d?))?)?)?"
    r"|(\d\d)(\d\d)(?:\D?(\d\d):?(\d\d):?(\d\d))?"
    r"|\s*$)"
)
_MONTHS = "january february march april may june july august september october november december"
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS.split())
_IN_WORDS = re.compile(
    rf"(?:\b(\d\d?) )?\b({_MONTH})\.? (?:(\d\d?),? )?(\d{{4}})\b(?: (\d\d?):(\d\d)(?::(\d\d))?)?",
    re.IGNORECASE,
)
_AFTERNOON, _MORNING = re.compile(r"오후|\bPM\b"), re.compile(r"오전|\bAM\b")

_NAME = re.compile(
    r"(?<!\d)((?:19|20)\d\d)(?P<gap>[-_.]?)(\d\d)(?P=gap)(\d\d)"
    r"(?:(?P<apart>[-_ T]| at | (?=오))?(?P<before>오[전후] )?"
    r"(\d\d|\d(?=\.))[-_.:]?(\d\d)[-_.:]?(\d\d)\d{0,3}\s?(?P<after>[AP]M)?)?(?!\d)"
)
_SPELLED_DAY = re.compile(
    r"(?<!\d)(\d{4})(?:년 ?(\d\d?)월 ?(\d\d?)일|[-.] ?(\d\d?)[-.] ?(\d\d?)(?!\d))"
)
_TELEGRAM = re.compile(r"@(\d\d)-(\d\d)-(\d{4})_(\d\d)-(\d\d)-(\d\d)")
_SHORT_DAY = re.compile(r"(\d\d)(\d\d)(\d\d)[ _-]?[가-힣]")  # 240503_제주
# Digits in these only look like dates: UUIDs, hashes, and the ids of Facebook and Flickr.
_ID = re.compile(
    r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?<![a-z\d])(?=\d*[a-f])[\da-f]{16,}"
    r"|^\d+(?:_[\da-f]+)*_[a-z](?![a-z\d])|^(?:received_|pexels-\D*)\d+",
    re.IGNORECASE,
)
# KakaoTalk on Android, and other messengers, name a file by its Unix time in milliseconds.
_MILLISECONDS = re.compile(r"(?<!\d)(1[3-9]\d{8})\d{3}(?!\d)")

_YEAR = r"(?<![^\W_])(?<!\d[-~])((?:19|20)\d\d)"
_FOLDER_MONTH = re.compile(
    rf"{_YEAR}(?:[-_.] ?(\d\d)(?![\d])|\. ?(\d)(?!\d)|년 ?(\d\d?)월|(\d\d)\b)"
)
_FOLDER_YEAR = re.compile(rf"{_YEAR}(?:년|(?![^\W_])(?! ?[-~] ?\d))")
_FOLDER_SHORT_DAY = re.compile(r"(\d\d)(\d\d)(\d\d)(?!\d)")
# Beneath a year: 10, 10월, 10 October, 10-11, or 10월 11일.
_FOLDER_PART = re.compile(
    rf"(?:(\d\d?)[월일]?(?:[-_. ]*(\d\d?)일?(?!\d))?(?:$|(?<=[월일])|[-_. ]+(?:{_MONTH})\b"
    rf"|(?:(?<=\d[-_.]\d\d)|(?<=^[01]\d{{3}}))[ _])|({_MONTH})$)",
    re.IGNORECASE,
)
# Such a folder is dated by when it was filled.
_COPIED = re.compile("backup|takeout|export|import|백업|내보내기", re.IGNORECASE)

# What clocks show when they have never been set, and what some Android cameras always write.
_UNSET_DAYS = {(1904, 1, 1), (1969, 12, 31), (1970, 1, 1), (1980, 1, 1)}
_UNSET_MOMENTS = (datetime(2000, 1, 1), datetime(2002, 12, 8, 12))


class Dated(NamedTuple):
    moment: datetime
    source: TakenFrom


class Span(NamedTuple):
    """A year, a month or a day."""

    start: datetime
    parts: int  # of the date that are known

    def holds(self, moment: datetime) -> bool:
        return moment.timetuple()[: self.parts] == self.start.timetuple()[: self.parts]


def from_tag(value: str) -> datetime | None:
    """On the clock where it was taken, so a zone that follows is left out."""
    if match := _TAG.match(value):
        parts = [int(part) for part in match.groups() if part]
    elif match := _IN_WORDS.search(value):
        clock = [int(part) for part in match.groups()[4:] if part]
        parts = [int(match[4]), _month(match[2]), int(match[1] or match[3] or 1), *clock]
    else:
        return None
    if len(parts) > 3 and ((late := _AFTERNOON.search(value)) or _MORNING.search(value)):
        parts[3] = parts[3] % 12 + 12 * bool(late)
    return _plausible(*parts)


def may_be_unset(moment: datetime) -> bool:
    """A camera's clock starts on the first of January of the year in which it was made."""
    new_year = moment.year >= 2000 and (moment.month, moment.day) == (1, 1)
    return new_year and (moment.year == 2000 or f"{moment:%X}" in ("00:00:00", "12:00:00"))


def from_name(name: str) -> datetime | None:
    name = _ID.sub(" ", unicodedata.normalize("NFC", name))
    for match in _NAME.finditer(name):
        year, month, day, hour, minute, second = (int(match[i] or 0) for i in (1, 3, 4, 7, 8, 9))
        if half := match["before"] or match["after"]:
            hour = hour % 12 + 12 * (half in ("오후 ", "PM"))
        # What follows the day may be a counter, but with nothing between, it is all one number.
        apart = match["apart"] or match["gap"]
        if found := _plausible(year, month, day, hour, minute, second) or (
            _plausible(year, month, day) if apart else None
        ):
            return found
    if spelled := _SPELLED_DAY.search(name):
        return _plausible(*(int(part) for part in spelled.groups() if part))
    if sent := _TELEGRAM.search(name):
        return _plausible(*(int(sent[n]) for n in (3, 2, 1, 4, 5, 6)))
    if short := _SHORT_DAY.match(name):
        return _plausible(2000 + int(short[1]), int(short[2]), int(short[3]))
    stamp = _MILLISECONDS.search(name)
    return from_timestamp(int(stamp[1])) if stamp else None


@lru_cache(256)
def from_folders(names: Sequence[str]) -> Span | None:
    """The date of the innermost folder that has one. `names` are from the outside in."""
    known: list[int] = []
    for name in names:
        name = _ID.sub(" ", unicodedata.normalize("NFC", name))
        if 0 < len(known) < 3 and (part := _FOLDER_PART.match(name)):
            more = [_month(part[3])] if part[3] else [int(n) for n in part.groups()[:2] if n]
            parts = [*known[: 1 if len(more) == 2 else 2], *more]
        else:
            parts = [] if _COPIED.search(name) else _in_folder(name)
        if parts and _plausible(*parts, unset=False) and parts != known[: len(parts)]:
            known = parts
    start = _plausible(*known, unset=False) if known else None
    return Span(start, len(known)) if start else None


def from_timestamp(seconds: float) -> datetime | None:
    """In this computer's time zone."""
    try:
        return _plausible(*datetime.fromtimestamp(seconds).timetuple()[:6])
    except (OverflowError, OSError, ValueError):
        return None


def _in_folder(name: str) -> list[int]:
    if not (_MILLISECONDS.search(name) or _SHORT_DAY.match(name)) and (day := from_name(name)):
        return [day.year, day.month, day.day]
    if words := _IN_WORDS.search(name):
        return [int(words[4]), _month(words[2]), *(int(n) for n in (words[1], words[3]) if n)][:3]
    month, short = _FOLDER_MONTH.search(name), _FOLDER_SHORT_DAY.match(name)
    readings = [[int(part) for part in match.groups() if part] for match in (month, short) if match]
    if short:
        readings[-1][0] += 2000 if readings[-1][0] <= datetime.now().year % 100 else 1900
    if possible := [parts for parts in readings if _plausible(*parts, unset=False)]:
        return possible[0] if len(possible) == 1 else []  # 200505 is May 2005, or 5 May 2020
    year = _FOLDER_YEAR.search(name)
    return [int(year[1])] if year else []


def _month(name: str) -> int:
    return [month[:3] for month in _MONTHS.split()].index(name[:3].lower()) + 1


def _plausible(*parts: int, unset: bool = True) -> datetime | None:
    """`unset`: it may come from a clock that was never set."""
    with suppress(ValueError):
        moment = datetime(*parts, *(1, 1)[len(parts) - 1 :])  # type: ignore[arg-type]
        if unset and len(parts) >= 3 and (parts[:3] in _UNSET_DAYS or moment in _UNSET_MOMENTS):
            return None
        # Scans are given the dates of old prints, back to the first photographs.
        if moment.year >= 1826 and moment < datetime.now() + timedelta(days=2):
            return moment
    return None
