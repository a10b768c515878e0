"""Narrows a search by folder, date, camera and place."""

import math
import os
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime

from sqlalchemy import ColumnElement, and_, func, or_, select

from searchlite import paths
from searchlite.captions.rows import as_typed
from searchlite.errors import UsageError
from searchlite.paths import StrPath
from searchlite.store.clauses import beneath
from searchlite.store.schema import files, photos

_EARTH_RADIUS_KM = 6371.0
_DATE = re.compile(
    r"(\d{4})(?:(\d\d)(\d\d)|\s*[-./년]\s*(?:(\d\d?)\s*(?:[-./월]\s*(?:(\d\d?)\s*[.일]?)?)?)?)?"
)


@dataclass(frozen=True)
class Filter:
    """A photo has to meet all that is given."""

    folders: Sequence[StrPath] = ()  # any of them
    after: date | str | None = None  # from the start of this year, month or day
    before: date | str | None = None  # up to the start of this one
    camera: str | None = None  # part of its name, in any case
    near: tuple[float, float] | None = None  # latitude and longitude
    within_km: float = 10

    def condition(self) -> ColumnElement[bool] | None:
        """On `files`."""
        after, before = (None if d is None else start_of(d) for d in (self.after, self.before))
        if after and before and after >= before:
            raise UsageError(
                f"No time is from {after:%Y-%m-%d} on and before {before:%Y-%m-%d}. "
                "For one year, search after 2024 and before 2025."
            )
        parts = []
        if self.folders:
            named = [self.folders] if isinstance(self.folders, str | os.PathLike) else self.folders
            spelled = {paths.comparable(s) for folder in named for s in paths.spellings(folder)}
            parts.append(or_(*(beneath(files.c.comparable, folder) for folder in spelled)))
        if after:
            parts.append(files.c.taken >= after)
        if before:
            parts.append(files.c.taken < before)
        if self.camera:
            named_so = photos.c.camera.icontains(as_typed(self.camera).strip(), autoescape=True)
            taken_with = select(photos.c.id).where(photos.c.id == files.c.photo_id, named_so)
            parts.append(taken_with.correlate(files).exists())
        if self.near:
            parts.append(_within(*self.near, self.within_km))
        return and_(*parts) if parts else None


def start_of(period: date | str) -> datetime:
    if isinstance(period, datetime):
        return period.replace(tzinfo=None)
    if isinstance(period, date):
        return datetime(period.year, period.month, period.day)
    with suppress(ValueError):
        if match := _DATE.fullmatch(unicodedata.normalize("NFKC", period).strip()):
            year, month, day = [*(int(part) for part in match.groups() if part), 1, 1][:3]
            return datetime(year, month, day)
    raise UsageError(
        f"{period!r} is not a date. Write the year first: 2024, 2024-05, 2024.5.3 or 2024년 5월."
    )


def _within(latitude: float, longitude: float, kilometres: float) -> ColumnElement[bool]:
    if not (abs(latitude) <= 90 and abs(longitude) <= 180 and kilometres > 0):
        raise UsageError(
            f"There is no area within {kilometres} km of {latitude},{longitude}. "
            "Give the latitude first, and a distance above 0."
        )
    angle = min(kilometres / _EARTH_RADIUS_KM, math.pi)
    reach = math.degrees(angle)
    apart = func.angle_between(files.c.latitude, files.c.longitude, latitude, longitude)
    # The band of latitudes is for the index.
    return files.c.latitude.between(latitude - reach, latitude + reach) & (apart <= angle)
