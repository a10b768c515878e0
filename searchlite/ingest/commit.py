"""Writes a batch of outcomes to the database."""

import os
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row

from searchlite import paths
from searchlite.ingest.captioning import sync_sidecars
from searchlite.ingest.embed import Broken, Content, Outcome, Read
from searchlite.ingest.report import IngestReport
from searchlite.ingest.succession import inherit, inherit_on_arrival
from searchlite.photos import dates
from searchlite.photos.scan import Blocked
from searchlite.store import captions, files, vectors
from searchlite.store.captions import Pair
from searchlite.store.settings import StoredModel


def commit_outcomes(
    model: StoredModel, report: IngestReport, connection: Connection, outcomes: Sequence[Outcome]
) -> None:
    reads = [outcome for outcome in outcomes if isinstance(outcome, Read)]
    photos = commit_contents(connection, model, reads, report)
    before = files.by_path(connection, [read.file.path for read in reads])
    files.put(connection, [_file_row(read, photos[read.digest]) for read in reads])

    beside, successions, arrived = [], [], {}
    for read in reads:
        old, photo_id = before.get(read.file.path), photos[read.digest].id
        if old is None or old.state != "present":
            report.added += 1
            arrived[read.file.path] = photo_id
        elif old.photo_id == photo_id:
            report.unchanged += 1
        else:
            report.updated += 1
        if old and old.photo_id not in (None, photo_id):
            successions.append((old.photo_id, photo_id))
        beside.append((read.file.path, photo_id, read.captions))
    inherit(connection, successions)
    inherit_on_arrival(connection, arrived)
    report.captions += sync_sidecars(connection, beside)
    commit_failures(connection, outcomes, report)


def commit_contents(
    connection: Connection, model: StoredModel, reads: Sequence[Read], report: IngestReport
) -> dict[bytes, Row[Any]]:
    """Stores what the files' bytes gave, and returns the photos by digest."""
    contents = {read.digest: read.content for read in reads if read.content}
    met_before = files.photos_by_digest(connection, list(contents))
    files.add_photos(connection, [_photo_row(*item) for item in contents.items()])
    photos = files.photos_by_digest(connection, [read.digest for read in reads])
    new = [(photos[digest].id, content) for digest, content in contents.items()]
    files.add_sketches(connection, [{"photo_id": id, "pixels": c.sketch} for id, c in new])
    report.embedded += vectors.add(
        connection, model.id, [(id, c.recipe, c.vector) for id, c in new]
    )
    # Only the first time, so that one which the user removed stays away.
    described = [
        Pair(photos[digest].id, text)
        for digest, content in contents.items()
        if digest not in met_before
        for text in sorted(content.captions)
    ]
    report.captions += captions.add(connection, described, "embedded")
    return photos


def commit_failures(
    connection: Connection, outcomes: Sequence[Outcome], report: IngestReport
) -> None:
    blocked = [outcome.path for outcome in outcomes if isinstance(outcome, Blocked)]
    before = files.by_path(connection, blocked)
    rows = []
    for outcome in outcomes:
        if isinstance(outcome, Broken):
            path, stamp, state = outcome.file.path, outcome.file.stamp, "skipped"
        elif isinstance(outcome, Blocked):
            # A photo that cannot be opened today is still the photo that it was.
            indexed = outcome.path in before and before[outcome.path].state == "present"
            path, stamp, state = outcome.path, b"", "present" if indexed else "skipped"
        else:
            continue
        rows.append({"path": path, "stamp": stamp, "state": state, "problem": outcome.reason})
        report.skipped += 1
        report.problems.append((paths.as_path(path), outcome.reason))
    files.put(connection, rows)


def _photo_row(digest: bytes, content: Content) -> files.Values:
    facts = content.metadata
    latitude, longitude = facts.position or (None, None)
    return {
        "digest": digest,
        "width": facts.width,
        "height": facts.height,
        "taken": facts.taken,
        "camera": facts.camera,
        "latitude": latitude,
        "longitude": longitude,
    }


def _file_row(read: Read, photo: Row[Any]) -> files.Values:
    taken, taken_from = _capture_time(read, photo)
    latitude, longitude = photo.latitude, photo.longitude
    if latitude is None and read.takeout.position:
        latitude, longitude = read.takeout.position
    return {
        "path": read.file.path,
        "stamp": read.file.stamp,
        "state": "present",
        "problem": None,
        "photo_id": photo.id,
        "size": read.size,
        "taken": taken,
        "taken_from": taken_from,
        "latitude": latitude,
        "longitude": longitude,
    }


def _capture_time(read: Read, photo: Row[Any]) -> tuple[datetime | None, str | None]:
    if photo.taken:
        return photo.taken, "exif"
    if read.takeout.taken:
        return read.takeout.taken, "takeout"
    if named := dates.from_name(os.fsdecode(os.path.basename(read.file.path))):
        return named, "name"
    modified = dates.from_timestamp(read.file.modified)
    return modified, "file" if modified else None
