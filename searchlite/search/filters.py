"""Narrows a search by folder, date, camera, place and kind."""

import os
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from searchlite import paths
from searchlite.disk.spelling import Speller
from searchlite.errors import UsageError
from searchlite.formats.text import as_typed
from searchlite.paths import StrPath
from searchlite.store import places
from searchlite.store.database import Connection
from searchlite.store.selection import EVERYTHING, Holding, Selection

_DATE = re.compile(
    r"(\d{4})(?:(\d\d)(\d\d)|\s*[-./년]\s*(?:(\d\d?)\s*(?:[-./월]\s*(?:(\d\d?)\s*[.일]?)?)?)?)?"
)

_USUAL_KM = 10

Period = date | str | int


@dataclass(frozen=True)
class Filter:
    """A photo has to meet all that is given."""

    folders: Sequence[StrPath] | StrPath = ()  # any of them
    after: Period | None = None  # from the start of this year, month or day
    before: Period | None = None  # up to the start of this one
    camera: str | None = None  # part of its name, in any case
    near: tuple[float, float] | str | None = None  # a latitude and longitude, or a place's name
    within_km: float | None = None  # of a latitude and longitude; 10 if not given
    kind: Literal["photo", "video"] | None = None


def selection(connection: Connection, where: Filter | None) -> Selection:
    if where is None:
        return EVERYTHING
    after, before = (None if d is None else start_of(d) for d in (where.after, where.before))
    if after and before and after >= before:
        raise UsageError(
            f"No time is from {after:%Y-%m-%d} on and before {before:%Y-%m-%d}. "
            "For one year, search after 2024 and before 2025.",
            code="no_period",
        )
    if where.kind not in (None, "photo", "video"):
        raise UsageError(f"There is no kind {where.kind!r}. Use 'photo' or 'video'.")
    named = [where.folders] if isinstance(where.folders, str | os.PathLike) else where.folders
    speller, point = Speller(), _point(where.near)
    return Selection(
        tuple({paths.comparable(name) for folder in named for name in speller.all(folder)}),
        after,
        before,
        as_typed(where.camera).strip() if where.camera else None,
        _circle(point, where.within_km),
        kinds=(where.kind,) if where.kind else (),
        holding=(_there(connection, point),) if isinstance(point, str) else (),
    )


def start_of(period: Period) -> datetime:
    if isinstance(period, datetime):
        return period.replace(tzinfo=None)
    if isinstance(period, date):
        return datetime(period.year, period.month, period.day)
    with suppress(ValueError):
        if match := _DATE.fullmatch(unicodedata.normalize("NFKC", str(period)).strip()):
            year, month, day = [*(int(part) for part in match.groups() if part), 1, 1][:3]
            return datetime(year, month, day)
    raise UsageError(
        f"{period!r} is not a date. Write the year first: 2024, 2024-05, 2024.5.3 or 2024년 5월."
    )


def _point(near: tuple[float, float] | str | None) -> tuple[float, float] | str | None:
    if not isinstance(near, str) or any(map(str.isalpha, near)):
        return near
    try:
        latitude, longitude = map(float, near.split(","))
    except ValueError:
        raise UsageError(f"{near!r} is no place. Give a name, or such as 37.57,126.98.") from None
    return latitude, longitude


def _there(connection: Connection, name: str) -> Holding:
    """As a place's full name is shown, or by any one part of it."""
    parts = [places.called(connection, part) for part in re.split(", ?| ", as_typed(name))]
    found = [own] if (own := places.called(connection, name)) else parts
    ids = set.intersection(*({id for ids in part.values() for id in ids} for part in found))
    return Holding(place_ids=tuple(sorted(ids)))


def _circle(
    point: tuple[float, float] | str | None, within_km: float | None
) -> tuple[float, float, float] | None:
    if point is None or isinstance(point, str):
        if within_km not in (None, _USUAL_KM):
            raise UsageError("A distance needs a latitude and longitude, such as 37.57,126.98.")
        return None
    (latitude, longitude), kilometres = point, _USUAL_KM if within_km is None else within_km
    if not (abs(latitude) <= 90 and abs(longitude) <= 180 and kilometres > 0):
        raise UsageError(
            f"There is no area within {kilometres} km of {latitude},{longitude}. "
            "Give the latitude first, and a distance above 0."
        )
    return latitude, longitude, kilometres
