"""Embeds photos without making them searchable."""

from collections.abc import Iterable

from sqlalchemy import Connection

from searchlite import paths
from searchlite.ingest.commit import commit_contents
from searchlite.ingest.embed import Outcome, Read
from searchlite.ingest.pipeline import process
from searchlite.ingest.report import IngestReport
from searchlite.ingest.request import Compute
from searchlite.photos.scan import Found, Scanner
from searchlite.progress import OnProgress
from searchlite.resources import Resources
from searchlite.store.settings import StoredModel


def embed_unlisted(
    resources: Resources,
    model: StoredModel,
    wanted: Iterable[bytes],
    progress: OnProgress,
    compute: Compute,
) -> dict[bytes, int]:
    """Each readable file's photo. The vectors are kept, so a second call is quick."""
    photo_ids = {}

    def commit(connection: Connection, outcomes: list[Outcome]) -> None:
        reads = [outcome for outcome in outcomes if isinstance(outcome, Read)]
        photos = commit_contents(connection, model, reads, IngestReport())
        photo_ids.update({read.file.path: photos[read.digest].id for read in reads})

    scanner = Scanner([], [], paths.real(resources.database.folder))
    found = [file for file in scanner.examine(wanted) if isinstance(file, Found)]
    process(resources, model, found, commit, progress, compute)
    return photo_ids
