"""Writes a batch of outcomes to the database."""

from collections import Counter
from collections.abc import Mapping, Sequence

from searchlite import paths
from searchlite.captions.inherit import inherit, inherit_on_arrival
from searchlite.captions.sync import sync_sidecars
from searchlite.disk.scan import Blocked
from searchlite.ingest.dating import capture_time
from searchlite.ingest.naming import name_files
from searchlite.ingest.passes import READING, VERSIONS, Pass, Standard
from searchlite.ingest.reading import Broken, Outcome, Read
from searchlite.ingest.report import IngestReport
from searchlite.store import captions, files, folders, photos, vectors
from searchlite.store.captions import Pair
from searchlite.store.database import Connection
from searchlite.store.files import Failed, Known, Present, State
from searchlite.store.photos import StoredPhoto


def commit_outcomes(
    standard: Standard, connection: Connection, outcomes: Sequence[Outcome]
) -> IngestReport:
    reads = [outcome for outcome in outcomes if isinstance(outcome, Read)]
    before = files.by_path(connection, [read.file.path for read in reads])
    beside = _sidecar_texts(connection, reads, before)
    held, report = commit_contents(standard, connection, reads)
    roots = folders.roots(connection)
    files.put_present(connection, [_file_row(read, held[read.digest], roots) for read in reads])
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
    said = [(r.file.path, held[r.digest].id, texts) for r, texts in zip(reads, beside, strict=True)]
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
    ran = {
        digest: content.passes if Pass.LOOK in due[digest] else content.passes & due[digest]
        for digest, content in contents.items()
    }
    described, embedded = (
        {digest: contents[digest] for digest in ran if name in ran[digest]}
        for name in (Pass.METADATA, Pass.VECTORS)
    )
    for digest, old in photos.by_digest(connection, list(described)).items():
        if old.passes.get(Pass.METADATA) == 1:
            captions.note_removed(connection, old.id, described[digest].words.read_before)
    photos.put_facts(connection, {digest: c.facts for digest, c in described.items()})
    held = photos.by_digest(connection, [read.digest for read in reads])

    # Each file's date and position come from its photo's, so the other copies have to follow.
    copies = files.locations(connection, [held[digest].id for digest in described])
    files.read_again(connection, [file.path for own in copies.values() for file in own])
    added = captions.set_descriptions(
        connection, {held[digest].id: c.words.texts for digest, c in described.items()}
    )
    photos.put_sketches(connection, {held[digest].id: c.sketch for digest, c in embedded.items()})
    vectors.put(connection, standard.model, {held[d].id: c.parts for d, c in embedded.items()})
    for name in READING:
        done = [held[digest].id for digest in ran if name in ran[digest]]
        photos.add_passes(connection, done, {name: VERSIONS[name]})
    return held, IngestReport(embedded=len(embedded), captions=added)


def commit_failures(connection: Connection, outcomes: Sequence[Outcome]) -> IngestReport:
    blocked = [outcome.path for outcome in outcomes if isinstance(outcome, Blocked)]
    before = files.by_path(connection, blocked)
    rows = []
    for outcome in outcomes:
        if isinstance(outcome, Broken):
            state: State = "skipped" if outcome.reason else "other"
            rows.append(Failed(outcome.file.path, outcome.file.stamp, state, outcome.reason))
        elif isinstance(outcome, Blocked):
            # A photo that cannot be opened today is still the photo that it was.
            indexed = outcome.path in before and before[outcome.path].state == "present"
            rows.append(
                Failed(outcome.path, b"", "present" if indexed else "skipped", outcome.reason)
            )
    return commit_unread(connection, rows)


def commit_unread(connection: Connection, rows: Sequence[Failed]) -> IngestReport:
    files.put_failed(connection, rows)
    problems = [(paths.as_path(row.path), row.problem) for row in rows if row.problem]
    return IngestReport(skipped=len(problems), problems=problems)


def _sidecar_texts(
    connection: Connection, reads: Sequence[Read], before: Mapping[bytes, Known]
) -> list[frozenset[str]]:
    """A caption that the user has removed comes back only when the file or its sidecars change."""
    same = {
        read.file.path: old.photo_id
        for read in reads
        if (old := before.get(read.file.path)) and old.stamp == read.file.stamp and old.photo_id
    }
    stored = {Pair(c.photo_id, c.text) for c in captions.of_photos(connection, same.values())}

    def texts(read: Read) -> frozenset[str]:
        words, photo_id = read.beside.words, same.get(read.file.path)
        read_anew = read.content and Pass.METADATA in read.content.passes
        seen = words.read_before if read_anew else words.texts
        return words.texts - {t for t in seen if photo_id and Pair(photo_id, t) not in stored}

    return list(map(texts, reads))


def _file_row(read: Read, photo: StoredPhoto, roots: Sequence[bytes]) -> Present:
    position = read.beside.position or (photo.facts.latitude, photo.facts.longitude)
    taken, source = capture_time(read.file, read.beside, photo.facts, roots) or (None, None)
    return Present(read.file.path, read.file.stamp, photo.id, read.size, taken, source, *position)
