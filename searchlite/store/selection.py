"""Which files a search may return."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, and_, func, or_, select, true

from searchlite.store.clauses import among, beneath
from searchlite.store.schema import files, photos

_EARTH_RADIUS_KM = 6371.0


@dataclass(frozen=True)
class Selection:
    """A file has to meet all that is given."""

    folders: Sequence[bytes] = ()  # any of them, in comparable form
    after: datetime | None = None
    before: datetime | None = None
    camera: str | None = None
    circle: tuple[float, float, float] | None = None  # latitude, longitude and kilometres
    photo_ids: Collection[int] | None = None


EVERYTHING = Selection()


def condition(wanted: Selection) -> ColumnElement[bool]:
    """On `files`."""
    parts = []
    if wanted.folders:
        parts.append(or_(*(beneath(files.c.comparable, folder) for folder in wanted.folders)))
    if wanted.after:
        parts.append(files.c.taken >= wanted.after)
    if wanted.before:
        parts.append(files.c.taken < wanted.before)
    if wanted.camera:
        named_so = photos.c.camera.icontains(wanted.camera, autoescape=True)
        taken_with = select(photos.c.id).where(photos.c.id == files.c.photo_id, named_so)
        parts.append(taken_with.correlate(files).exists())
    if wanted.circle:
        parts.append(_within(*wanted.circle))
    if wanted.photo_ids is not None:
        parts.append(among(files.c.photo_id, wanted.photo_ids))
    return and_(true(), *parts)


def _within(latitude: float, longitude: float, kilometres: float) -> ColumnElement[bool]:
    angle = min(kilometres / _EARTH_RADIUS_KM, math.pi)
    reach = math.degrees(angle)
    apart = func.angle_between(files.c.latitude, files.c.longitude, latitude, longitude)
    # The band of latitudes is for the index.
    return files.c.latitude.between(latitude - reach, latitude + reach) & (apart <= angle)
