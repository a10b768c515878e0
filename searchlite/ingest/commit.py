"""Writes a batch of outcomes to the database."""

import os
from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from searchlite import paths
from searchlite.captions.inherit import inherit, inherit_on_arrival
from searchlite.captions.sync import sync_sidecars
from searchlite.disk.scan import Blocked
from searchlite.formats import dates
from searchlite.ingest.naming import name_files
from searchlite.ingest.passes import VERSIONS, Pass, Standard
from searchlite.ingest.reading import Broken, Outcome, Read
from searchlite.ingest.report import IngestReport
from searchlite.store import captions, files, photos, vectors
from searchlite.store.database import Connection
from searchlite.store.files import Failed, Present
from searchlite.store.photos import Facts, StoredPhoto, TakenFrom


def commit_outcomes(
    standard: Standard, connection: Connection, outcomes: Sequence[Outcome]
) -> IngestReport:
    reads = [outcome for outcome in outcomes if isinstance(outcome, Read)]
    held, report = commit_contents(standard, connection, reads)
    before = files.by_path(connection, [read.file.path for read in reads])
    files.put_present(connection, [_file_row(read, held[read.digest]) for read in reads])
    name_files(connection, files.at_paths(connection, [read.file.path for read in reads]))

    counts, replaced, arrived = Counter[str](), [], {}
    for read in reads:
        old, photo_id = before.get(read.file.path), held[read.digest].id
        if old is None or old.state != "present":
            arrived[read.file.path] = photo_id
        else:
            counts["unchanged" if old.photo_id == photo_id else "updated"] += 1
        if old and old.photo_id and old.photo_id != photo_id:
            replaced.append((old.photo_id, photo_id))
    inherit(connection, replaced)
    inherit_on_arrival(connection, arrived)
    said = [(read.file.path, held[read.digest].id, read.captions) for read in reads]
    report += IngestReport(
        added=len(arrived),
        updated=counts["updated"],
        unchanged=counts["unchanged"],
        captions=sync_sidecars(connection, said),
    )
    return report + commit_failures(connection, outcomes)


def commit_contents(
    standard: Standard, connection: Connection, reads: Sequence[Read]
) -> tuple[dict[bytes, StoredPhoto], IngestReport]:
    """Stores what the files' bytes gave, and returns the photos by digest."""
    contents = {read.digest: read.content for read in reads if read.content}
    due = standard.due(connection, list(contents))  # a copy may have been committed meanwhile
    ran = {digest: content.passes & due[digest] for digest, content in contents.items()}
    described, embedded = (
        {digest: contents[digest] for digest in ran if name in ran[digest]}
        for name in (Pass.METADATA, Pass.VECTORS)
    )
    photos.put_facts(connection, {digest: c.facts for digest, c in described.items()})
    held = photos.by_digest(connection, [read.digest for read in reads])

    # Each file's date and position come from its photo's, so the other copies have to follow.
    copies = files.locations(connection, [held[digest].id for digest in described])
    files.read_again(connection, [file.path for own in copies.values() for file in own])
    added = captions.set_descriptions(
        connection, {held[digest].id: c.captions for digest, c in described.items()}
    )
    photos.put_sketches(connection, {held[digest].id: c.sketch for digest, c in embedded.items()})
    vectors.put(connection, standard.model, {held[d].id: c.parts for d, c in embedded.items()})
    for name, done in ((Pass.METADATA, described), (Pass.VECTORS, embedded)):
        photos.add_passes(connection, [held[digest].id for digest in done], {name: VERSIONS[name]})
    return held, IngestReport(embedded=len(embedded), captions=added)


def commit_failures(connection: Connection, outcomes: Sequence[Outcome]) -> IngestReport:
    blocked = [outcome.path for outcome in outcomes if isinstance(outcome, Blocked)]
    before = files.by_path(connection, blocked)
    rows = []
    for outcome in outcomes:
        if isinstance(outcome, Broken):
            rows.append(Failed(outcome.file.path, outcome.file.stamp, "skipped", outcome.reason))
        elif isinstance(outcome, Blocked):
            # A photo that cannot be opened today is still the photo that it was.
            indexed = outcome.path in before and before[outcome.path].state == "present"
            rows.append(
                Failed(outcome.path, b"", "present" if indexed else "skipped", outcome.reason)
            )
    files.put_failed(connection, rows)
    problems = [(paths.as_path(row.path), row.problem) for row in rows]
    return IngestReport(skipped=len(rows), problems=problems)


def _file_row(read: Read, photo: StoredPhoto) -> Present:
    position = photo.facts.latitude, photo.facts.longitude
    if position[0] is None and read.takeout.position:
        position = read.takeout.position
    time = _capture_time(read, photo.facts)
    return Present(read.file.path, read.file.stamp, photo.id, read.size, *time, *position)


def _capture_time(read: Read, facts: Facts) -> tuple[datetime | None, TakenFrom | None]:
    if facts.taken:
        return facts.taken, facts.taken_from
    if read.takeout.taken:
        return read.takeout.taken, "takeout"
    if named := dates.from_name(os.fsdecode(os.path.basename(read.file.path))):
        return named, "name"
    modified = dates.from_timestamp(read.file.modified)
    return modified, "file" if modified else None
