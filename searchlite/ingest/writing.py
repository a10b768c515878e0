"""The last passes: picking out the pictures that hold writing, and reading it."""

from collections.abc import Sequence
from contextlib import closing

import numpy as np

from searchlite import machine, paths
from searchlite.context import Context
from searchlite.disk.scan import has_changed
from searchlite.errors import UnreadablePhoto
from searchlite.formats import writing as engine
from searchlite.formats.original import Original, Unavailable
from searchlite.ingest.passes import VERSIONS, Pass, awaiting
from searchlite.ingest.reading import in_threads
from searchlite.ingest.report import IngestReport
from searchlite.progress import OnProgress, Progress
from searchlite.store import files, photos, settings, vectors, writing
from searchlite.store.files import Known
from searchlite.store.settings import StoredModel

# How far a picture has to lean toward writing. A small one has legible words only if they fill it.
_LEAN, _LEAN_IF_SMALL, _SMALL_SIDE = 0.01, 0.03, 600
_LEAST_SIDE = 200  # the longer one; an icon has no room for words
_BLOCK = 4096


def read_writing(context: Context, progress: OnProgress) -> IngestReport:
    with context.database.reading() as connection:
        model, unsorted = settings.model(connection), awaiting(connection, Pass.GATE)
    picked = _pick_out(context, model, unsorted, progress) if model and unsorted else 0
    with context.database.reading() as connection:
        waiting = files.present_of(connection, awaiting(connection, Pass.WRITING))
    own = {id: file for id, known in waiting.items() for file in known if _is_as_read(file)}
    if not own:
        return IngestReport()
    if not engine.is_installed():
        return IngestReport(unread=len(own) if picked else 0)

    def read(photo_id: int) -> list[str] | UnreadablePhoto:
        try:
            return context.decoders.writing(Original.at(own[photo_id].path))
        except UnreadablePhoto as error:
            return error

    report, newest_first = IngestReport(), sorted(own)
    progress(Progress("Reading the writing in pictures", 0, len(own)))
    with (
        closing(context.decoders),
        closing(in_threads(read, newest_first, machine.cores())) as found,
    ):
        for done, (photo_id, lines) in enumerate(zip(newest_first, found, strict=True), 1):
            if isinstance(lines, UnreadablePhoto):
                report += IngestReport(problems=[(paths.as_path(own[photo_id].path), str(lines))])
            else:
                report += IngestReport(read=1)
            if not isinstance(lines, Unavailable):
                with context.database.writing() as connection:
                    writing.put(connection, {photo_id: lines if isinstance(lines, list) else []})
                    photos.add_passes(
                        connection, [photo_id], {Pass.WRITING: VERSIONS[Pass.WRITING]}
                    )
            progress(Progress("Reading the writing in pictures", done, len(own)))
    return report


def _pick_out(
    context: Context, model: StoredModel, photo_ids: Sequence[int], progress: OnProgress
) -> int:
    """Marks the others as having been read, and returns how many are left."""
    picked = 0
    for start in range(0, len(photo_ids), _BLOCK):
        with context.database.reading() as connection:
            judged = vectors.embedded(connection, model, photo_ids[start : start + _BLOCK])
            legible = photos.stills_of_at_least(connection, judged, _LEAST_SIDE)
            large = photos.stills_of_at_least(connection, legible, _SMALL_SIDE)
            parts = vectors.parts_of(connection, model, legible)
            chosen = photos.of_kind(connection, legible, "screenshot")
        if legible:
            leanings = parts.vectors @ context.encoder(model, progress).references.toward_writing()
            needed = np.where(np.isin(parts.photo_ids, large), _LEAN, _LEAN_IF_SMALL)
            chosen |= set(parts.photo_ids[leanings > needed].tolist())
        with context.database.writing() as connection:
            photos.add_passes(connection, judged, {Pass.GATE: VERSIONS[Pass.GATE]})
            photos.add_passes(connection, judged - chosen, {Pass.WRITING: VERSIONS[Pass.WRITING]})
        picked += len(chosen)
    return picked


def _is_as_read(file: Known) -> bool:
    try:
        return not has_changed(file.path, file.stamp)
    except OSError:  # offline
        return False
