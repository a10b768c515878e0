"""Compares the folders with what the library remembers of them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection

from searchlite import paths
from searchlite.errors import SearchliteError
from searchlite.ingest.report import IngestReport
from searchlite.paths import StrPath
from searchlite.photos.scan import Blocked, Found, Scanner, is_offline
from searchlite.store import files


@dataclass
class Plan:
    read: list[Found] = field(default_factory=list)
    blocked: list[Blocked] = field(default_factory=list)
    gone: list[bytes] = field(default_factory=list)


def resolve_root(folder: StrPath, known: Sequence[bytes]) -> bytes:
    """The one spelling under which the library keeps `folder`."""
    path = paths.as_on_disk(paths.real(folder))
    if os.path.isdir(path):
        same = (root for root in known if os.path.isdir(root) and os.path.samefile(root, path))
        return next(same, path)
    for root in known:  # on a drive that is unplugged
        if paths.comparable(root) == paths.comparable(path):
            return root
    if os.path.exists(path):
        raise SearchliteError(f"{folder} is a file. Give the folder that holds it.")
    raise SearchliteError(f"There is no folder {folder}. Check the path.")


def make_plan(
    connection: Connection,
    scanner: Scanner,
    chosen: Sequence[bytes],
    known: Sequence[bytes],
    report: IngestReport,
) -> Plan:
    plan = Plan()
    for root in known:
        if paths.nearest(root, chosen) is None:
            continue
        if is_offline(root):
            report.offline.append(paths.as_path(root))
        else:
            inner = [other for other in known if other != root and paths.is_within(other, root)]
            _compare(connection, scanner, root, inner, plan, report)
    # Recent photos first: they are the likeliest to be looked for while the rest goes on.
    plan.read.sort(key=lambda found: -found.modified)
    report.videos = scanner.videos
    return plan


def _compare(
    connection: Connection,
    scanner: Scanner,
    root: bytes,
    unseen: list[bytes],
    plan: Plan,
    report: IngestReport,
) -> None:
    """Files beneath the folders in `unseen` are not gone for being absent from this walk."""
    remembered = files.stamps(connection, root)
    for found in scanner.walk(root):
        stamp, state = remembered.pop(found.path, (None, None))
        if isinstance(found, Blocked):
            plan.blocked.append(found)
            unseen.append(found.path)
        elif found.stamp != stamp:
            plan.read.append(found)
        elif state == "present":
            report.unchanged += 1
        else:
            report.skipped += 1
    closed = set(unseen)
    for path, (_, state) in remembered.items():
        if closed.isdisjoint(paths.parents(path)):
            plan.gone.append(path)
            report.missing += state == "present"
