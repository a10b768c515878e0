"""Which files a search may return."""

import math
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, and_, exists, false, func, or_, select, true

from searchlite.store import words
from searchlite.store.clauses import among, beneath
from searchlite.store.schema import captions, files, photos, writing

_EARTH_RADIUS_KM = 6371.0


class Holding(NamedTuple):
    """A word, as any of these: phrases of a caption, a name or writing; places; kinds."""

    captions: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    place_ids: tuple[int, ...] = ()
    writing: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return any(self)


@dataclass(frozen=True)
class Selection:
    """A file has to meet all that is given."""

    folders: tuple[bytes, ...] = ()  # any of them, in comparable form
    after: datetime | None = None
    before: datetime | None = None
    camera: str | None = None
    circle: tuple[float, float, float] | None = None  # latitude, longitude and kilometres
    periods: tuple[tuple[datetime | None, datetime | None], ...] = ()  # any of them
    holding: tuple[Holding, ...] = ()
    kinds: tuple[str, ...] = ()  # photo or video; both at once leave nothing
    captioned: bool = False
    written: bool = False  # is a screenshot, or writing has been read in it
    left_out: tuple[int, ...] = ()  # photos
    excluding: tuple["Selection", ...] = ()


EVERYTHING = Selection()


def condition(wanted: Selection) -> ColumnElement[bool]:
    """On `files`."""
    parts = []
    if wanted.folders:
        parts.append(or_(*(beneath(files.c.comparable, folder) for folder in wanted.folders)))
    if wanted.after or wanted.before:
        parts.append(_during(wanted.after, wanted.before))
    if wanted.periods:
        parts.append(or_(*(_during(*period) for period in wanted.periods)))
    if wanted.camera:
        named_so = photos.c.camera.icontains(wanted.camera, autoescape=True)
        taken_with = select(photos.c.id).where(photos.c.id == files.c.photo_id, named_so)
        parts.append(taken_with.correlate(files).exists())
    if wanted.circle:
        parts.append(_within(*wanted.circle))
    for kind in wanted.kinds:
        parts.append(_is("video") if kind == "video" else ~_is("video"))
    if wanted.captioned:
        parts.append(exists().where(captions.c.photo_id == files.c.photo_id).correlate(files))
    if wanted.written:
        read = exists().where(writing.c.photo_id == files.c.photo_id).correlate(files)
        parts.append(read | _is("screenshot"))
    if wanted.left_out:
        parts.append(~among(files.c.photo_id, wanted.left_out))
    parts += map(_holds, wanted.holding)
    parts += (~func.coalesce(condition(other), false()) for other in wanted.excluding)
    return and_(true(), *parts)


def _during(start: datetime | None, end: datetime | None) -> ColumnElement[bool]:
    return and_(files.c.taken >= start if start else true(), files.c.taken < end if end else true())


def _holds(word: Holding) -> ColumnElement[bool]:
    ways: list[ColumnElement[bool]] = []
    if word.captions:
        holders = captions.c.id.in_(words.holding("caption", word.captions))
        ways.append(files.c.photo_id.in_(select(captions.c.photo_id).where(holders)))
    if word.names:
        ways.append(files.c.id.in_(words.holding("file", word.names)))
    if word.place_ids:
        ways.append(among(files.c.place_id, word.place_ids))
    if word.writing:
        lines = writing.c.id.in_(words.holding("writing", word.writing))
        ways.append(files.c.photo_id.in_(select(writing.c.photo_id).where(lines)))
    return or_(false(), *ways, *map(_is, word.kinds))


def _is(kind: str) -> ColumnElement[bool]:
    return files.c.photo_id.in_(select(photos.c.id).filter_by(kind=kind).correlate(None))


def _within(latitude: float, longitude: float, kilometres: float) -> ColumnElement[bool]:
    angle = min(kilometres / _EARTH_RADIUS_KM, math.pi)
    reach = math.degrees(angle)
    apart = func.angle_between(files.c.latitude, files.c.longitude, latitude, longitude)
    # The band of latitudes is for the index.
    return files.c.latitude.between(latitude - reach, latitude + reach) & (apart <= angle)
