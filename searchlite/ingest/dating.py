"""When a file's photo was taken, from all that speaks of it, in the order of trust."""

import os
from collections.abc import Sequence
from datetime import timedelta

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
    if own and not dates.may_be_unset(own.moment):
        return own
    if not own and beside.made:
        return Dated(beside.made, "sidecar")
    if named := dates.from_name(paths.legible(os.fsdecode(os.path.basename(file.path)))):
        return Dated(named, "name")
    modified = dates.from_timestamp(file.modified)
    if span := dates.from_folders(_folders(file.path, roots)):
        if own and span.holds(own.moment):
            return own
        return Dated(modified if modified and span.holds(modified) else span.start, "folder")
    return own or (Dated(modified, "file") if modified else None)


def _folders(path: bytes, roots: Sequence[bytes]) -> tuple[str, ...]:
    """From the ingested folder down. If that is 2003/10/11, its year lies above it."""
    top = paths.outermost(path, roots) or paths.parent(path)
    while all(os.path.basename(step)[:1].isdigit() for step in (top, paths.parent(top))):
        top = paths.parent(top)
    beneath = paths.parent(path)[len(paths.parent(top)) :]
    return tuple(paths.legible(os.fsdecode(beneath)).replace("\\", "/").split("/"))
