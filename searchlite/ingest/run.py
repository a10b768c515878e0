"""One ingest, from the request to the report."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from searchlite import paths
from searchlite.captions import sync
from searchlite.captions.inherit import inherit_from_vanished
from searchlite.captions.locate import Captions, Located, locate_captions
from searchlite.collection.scope import Scope, resolve_folder
from searchlite.collection.status import moved_folders
from searchlite.context import Context
from searchlite.disk.presence import is_vacant
from searchlite.errors import UsageError
from searchlite.formats.kinds import is_named_video
from searchlite.ingest import naming
from searchlite.ingest.commit import commit_failures, commit_outcomes, commit_unread
from searchlite.ingest.model_switch import choose_model, continue_switch
from searchlite.ingest.passes import NAMING, Pass, Standard, awaiting
from searchlite.ingest.pipeline import Compute, process
from searchlite.ingest.plan import Plan, Planner
from searchlite.ingest.report import IngestReport
from searchlite.ingest.writing import read_writing
from searchlite.paths import StrPath
from searchlite.progress import OnProgress
from searchlite.store import files, folders, photos, settings
from searchlite.store.database import Connection
from searchlite.store.lock import WATCHER, writer_lock


@dataclass(frozen=True)
class Request:
    folders: Sequence[StrPath] = ()
    captions: Captions | None = None
    encoding: str | None = None  # of the caption file
    labels_from_folders: bool | None = None  # None: as before
    exclude: Sequence[str] = ()
    unexclude: Sequence[str] = ()
    model: StrPath | None = None
    videos: bool | None = None  # None: as before
    compute: Compute = field(default_factory=Compute)
    watched: frozenset[bytes] = frozenset()  # the known folders in which a watcher saw changes

    @property
    def refreshes_all(self) -> bool:
        return not (self.folders or self.watched) and self.captions is None


def ingest(context: Context, request: Request, progress: OnProgress) -> IngestReport:
    database, located = context.database, None
    with database.reading() as connection:
        if request.captions is not None:
            located = locate_captions(connection, request.captions, request.encoding)
        elif not (request.folders or folders.roots(connection) or files.any_present(connection)):
            raise UsageError("The library has no folders yet. Name one: searchlite ingest ./photos")
        named = [resolve_folder(connection, folder) for folder in request.folders]

    with writer_lock(database, WATCHER if request.watched else "ingest", progress):
        plan = _prepare(context, request, named, located, progress)
        # First, since committing one copy of a photo marks the whole photo as named.
        with database.reading() as connection:
            unnamed = awaiting(connection, *NAMING)
        naming.catch_up(database, unnamed, progress)
        report = plan.report
        videos = [file for file in plan.read if is_named_video(file.path)]
        stills = [file for file in plan.read if not is_named_video(file.path)]
        for unit, found in (("photo", stills), ("video", videos)):
            if not found:
                continue
            standard = Standard(context.model(progress), context.precision == "float32")
            commit = partial(commit_outcomes, standard)
            batches = process(context, standard, found, commit, request.compute, progress, unit)
            report = sum(batches, report)
        with database.writing() as connection:
            report += _conclude(connection, plan)
        if located:
            with database.writing() as connection:
                added, problems = sync.import_rows(connection, located)
            report += IngestReport(captions=added, caption_problems=problems)
        with database.writing() as connection:
            report += IngestReport(captions=sync.sync_folder_labels(connection))
        if request.refreshes_all or request.folders:
            report += continue_switch(context, request.compute, progress)
        sync.embed_captions(context, progress)
        if report.embedded:
            context.update_indexes(afresh=plan.revisits)
        report += read_writing(context, progress)
    with database.reading() as connection:
        offline = plan.offline | set(filter(is_vacant, folders.roots(connection)))
        return report + IngestReport(moved=moved_folders(connection, sorted(offline)))


def _prepare(
    context: Context,
    request: Request,
    named: list[bytes],
    located: Located | None,
    progress: OnProgress,
) -> Plan:
    """Plans without writing, so that a damaged database is found before it is written to."""
    database = context.database
    with database.reading() as connection:
        before, model = Scope.load(connection), settings.model(connection)
        chosen = named or [r for r in before.roots if request.refreshes_all or r in request.watched]
        scope = before.widened(
            connection,
            chosen,
            request.labels_from_folders,
            request.exclude,
            request.unexclude,
            request.videos,
        )
        exact = context.precision == "float32"
        behind = Standard(model, exact).files_behind(connection) if model else set()
        planner = Planner(
            connection, scope, paths.real(database.folder), behind, bool(request.watched)
        )
        planner.add_folders(chosen)
        if request.refreshes_all:
            planner.add_files(files.outside(connection, scope.roots))
        elif located:
            planner.add_files(located.paths)
        plan = planner.finish()
    if plan.read or plan.gone or plan.foreign or scope != before or request.model or located:
        database.check()
    if request.model:
        choose_model(context, request.model, progress)
    with database.writing() as connection:
        if scope != before:
            scope.save(connection)
            # Beneath a new root, a file that is known has more folders in its name.
            for root in set(scope.roots) - set(before.roots):
                photos.forget_pass(
                    connection, files.photos_beneath(connection, root).values(), Pass.NAME
                )
        folders.set_identities(connection, plan.identities)
    return plan


def _conclude(connection: Connection, plan: Plan) -> IngestReport:
    report = commit_failures(connection, plan.blocked) + commit_unread(connection, plan.foreign)
    # Last, so that a photo that has moved is never out of the results.
    files.mark_missing(connection, plan.gone)
    inherit_from_vanished(connection, plan.gone)
    sync.drop_deleted_sidecars(connection)
    return report
