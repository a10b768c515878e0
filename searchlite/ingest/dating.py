"""When a file's photo was taken, from all that speaks of it, in the order of trust."""

import math
import os
from collections.abc import Sequence
from datetime import datetime, time, timedelta

from searchlite import paths
from searchlite.disk.scan import Found
from searchlite.formats import dates
from searchlite.formats.dates import Dated
from searchlite.formats.sidecars import Beside
from searchlite.store.photos import Facts


def capture_time(file: Found, beside: Beside, facts: Facts, roots: Sequence[bytes]) -> Dated | None:
    own = Dated(facts.taken, facts.taken_from) if facts.taken and facts.taken_from else None
    if corrected := beside.corrected:
        # A sidecar may only repeat the camera, or give no more than its day.
        day = own and own.moment.replace(hour=0, minute=0, second=0)
        if not own or corrected not in (own.moment, day):
            return Dated(corrected, "sidecar")
    # Takeout's time is UTC and the camera's is local, so a smaller gap is a time zone.
    elif beside.takeout and not (own and abs(beside.takeout - own.moment) < timedelta(days=1)):
        return Dated(beside.takeout, "takeout")
    name = paths.legible(os.fsdecode(os.path.basename(file.path)))
    if own and not dates.may_be_unset(own.moment):
        return (own.source == "video" and _local_name(name, own.moment, facts.duration)) or own
    if not own and beside.made:
        return Dated(beside.made, "sidecar")
    if named := dates.from_name(name):
        return Dated(named, "name")
    modified = dates.from_timestamp(file.modified)
    if span := dates.from_folders(_folders(file.path, roots)):
        if own and span.holds(own.moment):
            return own
        return Dated(modified if modified and span.holds(modified) else span.start, "folder")
    return own or (Dated(modified, "file") if modified else None)


def _local_name(name: str, stated: datetime, duration: float | None) -> Dated | None:
    """Android states a video's end in UTC, but names it by the local time at its start."""
    named = None if name.startswith("PXL_") else dates.from_name(name)  # a Pixel's is UTC too
    gap = (stated - named).total_seconds() if named else math.inf
    in_a_zone = abs(gap) < 24 * 3600 and (gap + 5) % 900 < (duration or 0) + 10
    return Dated(named, "name") if named and in_a_zone and named.time() != time.min else None


def _folders(path: bytes, roots: Sequence[bytes]) -> tuple[str, ...]:
    """From the ingested folder down. If that is 2003/10/11, its year lies above it."""
    top = paths.outermost(path, roots) or paths.parent(path)
    while all(os.path.basename(step)[:1].isdigit() for step in (top, paths.parent(top))):
        top = paths.parent(top)
    beneath = paths.parent(path)[len(paths.parent(top)) :]
    return tuple(paths.legible(os.fsdecode(beneath)).replace("\\", "/").split("/"))
