"""Forgets files that have vanished, or a whole folder."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from searchlite import paths
from searchlite.collection.scope import Scope
from searchlite.context import Context
from searchlite.disk.presence import obstacle_to
from searchlite.disk.scan import Scanner
from searchlite.disk.spelling import Speller
from searchlite.errors import SearchliteError, UsageError
from searchlite.paths import StrPath
from searchlite.store import folders, pruning
from searchlite.store.database import Connection, Database
from searchlite.store.lock import writer_lock


@dataclass(frozen=True)
class PruneReport:
    files: list[Path]
    vectors: int
    backup: Path | None = None  # None where nothing was deleted
    returned: list[Path] = field(default_factory=list)  # missing at the last ingest, but there now


def prune(
    context: Context, folder: StrPath | None, confirm: Callable[[PruneReport], bool]
) -> PruneReport:
    if not callable(confirm):
        raise UsageError("`confirm` is a function that is shown the report, and says yes or no.")
    database = context.database
    if database.is_new():
        return PruneReport([], 0)
    with writer_lock(database, "prune"):
        with database.reading() as connection:
            before = Scope.load(connection)
            if folder:
                (doomed, scope), returned = _folder(connection, before, folder), list[bytes]()
            else:
                (doomed, returned), scope = _vanished(connection, before, database), before
            vectors = pruning.count_vectors(connection, pruning.abandoned(connection, list(doomed)))
        report = PruneReport(
            [paths.as_path(path) for path in doomed.values()],
            vectors,
            returned=[paths.as_path(path) for path in returned],
        )
        if not (doomed or scope != before or vectors) or not confirm(report):
            return report
        backup = database.back_up()
        with database.writing() as connection:
            pruning.remove(connection, list(doomed))
            scope.save(connection)
        shutil.rmtree(database.derived, ignore_errors=True)
    context.update_indexes(afresh=True)
    return replace(report, backup=backup)


def _vanished(
    connection: Connection, scope: Scope, database: Database
) -> tuple[dict[int, bytes], list[bytes]]:
    """The missing files that a new look shows to be gone, and those that have come back."""
    presence, obstacle = folders.presence(connection), cache(obstacle_to)
    missing = {
        id: path
        for id, path in pruning.missing(connection).items()
        if not presence.offline_at(path) and not obstacle(paths.parent(path))
    }
    # An excluded file is on disk too, so it takes a scan to tell.
    scanner = Scanner(scope.roots, scope.excludes, paths.real(database.folder), scope.videos)
    there = {path for path in missing.values() if os.path.lexists(path)}
    roots = {paths.nearest(path, scope.roots) for path in there}
    seen = {found.path for root in roots if root for found in scanner.walk(root)}
    loose = scanner.examine(path for path in there if not paths.nearest(path, scope.roots))
    returned = there & (seen | {found.path for found in loose})
    return {id: path for id, path in missing.items() if path not in returned}, sorted(returned)


def _folder(
    connection: Connection, scope: Scope, folder: StrPath
) -> tuple[dict[int, bytes], Scope]:
    """The files beneath `folder`, and what the library covers without it."""
    typed = paths.encoded(os.fspath(folder))
    # As it stands: another system's path, such as C:\Photos, means nothing on this one.
    target = typed if typed in scope.roots else Speller().real(folder)
    folded = paths.comparable(target)
    doomed = pruning.within(connection, target)

    def outside(known: list[bytes]) -> list[bytes]:
        return [other for other in known if not paths.is_within(paths.comparable(other), folded)]

    rest = replace(scope, roots=outside(scope.roots), labelled=outside(scope.labelled))
    if not doomed and rest == scope:
        raise SearchliteError(
            f"The library has nothing in {folder}. `searchlite status` lists its folders."
        )
    return doomed, rest
