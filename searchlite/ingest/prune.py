"""Forgets files that have vanished, or a whole folder."""

import shutil
from collections.abc import Callable
from dataclasses import replace

from sqlalchemy import Connection

from searchlite import paths
from searchlite.errors import SearchliteError
from searchlite.ingest.report import PruneReport
from searchlite.paths import StrPath
from searchlite.photos.scan import offline_test
from searchlite.store import pruning, settings
from searchlite.store.clauses import beneath
from searchlite.store.database import Database
from searchlite.store.lock import writer_lock
from searchlite.store.schema import files


def prune(
    database: Database, folder: StrPath | None, confirm: Callable[[PruneReport], bool]
) -> PruneReport:
    if not database.path.exists():
        return PruneReport([], 0)
    with writer_lock(database, "prune"):
        with database.reading() as connection:
            doomed, roots = _folder(connection, folder) if folder else (_vanished(connection), [])
            vectors = pruning.count_vectors(connection, pruning.abandoned(connection, list(doomed)))
        report = PruneReport([paths.as_path(path) for path in doomed.values()], vectors)
        if not (doomed or roots or vectors) or not confirm(report):
            return report
        backup = database.back_up()
        with database.writing() as connection:
            pruning.remove(connection, list(doomed), roots)
        shutil.rmtree(database.derived, ignore_errors=True)
    return replace(report, backup=backup)


def _vanished(connection: Connection) -> dict[int, bytes]:
    offline = offline_test(settings.roots(connection))
    missing = pruning.files_where(connection, files.c.state == "missing")
    return {id: path for id, path in missing.items() if not offline(path)}


def _folder(connection: Connection, folder: StrPath) -> tuple[dict[int, bytes], list[bytes]]:
    target = paths.comparable(paths.as_on_disk(paths.real(folder)))
    doomed = pruning.files_where(connection, beneath(files.c.comparable, target))
    roots = [r for r in settings.roots(connection) if paths.is_within(paths.comparable(r), target)]
    if not doomed and not roots:
        raise SearchliteError(
            f"The library has nothing in {folder}. `searchlite status` lists its folders."
        )
    return doomed, roots
