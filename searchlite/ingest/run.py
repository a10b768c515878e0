"""One ingest, from the request to the report."""

from functools import partial
from typing import get_args

from sqlalchemy import Connection

from searchlite import offline, paths
from searchlite.captions.locate import Located, locate_captions
from searchlite.errors import UsageError
from searchlite.ingest import captioning
from searchlite.ingest.changeover import choose_model, continue_change
from searchlite.ingest.commit import commit_failures, commit_outcomes
from searchlite.ingest.pipeline import process
from searchlite.ingest.plan import Plan, Planner
from searchlite.ingest.report import IngestReport
from searchlite.ingest.request import Request
from searchlite.ingest.scope import Scope, resolve_folder
from searchlite.ingest.succession import inherit_from_vanished
from searchlite.model.source import Device
from searchlite.photos.presence import is_vacant
from searchlite.progress import OnProgress
from searchlite.resources import Resources
from searchlite.store import files, folders
from searchlite.store.lock import writer_lock


def ingest(resources: Resources, request: Request, progress: OnProgress) -> IngestReport:
    database, report = resources.database, IngestReport()
    located = locate_captions(request.captions, request.encoding) if request.captions else Located()
    everything = not request.folders and not request.captions
    with database.reading() as connection:
        if everything and not folders.roots(connection) and not files.any_present(connection):
            raise UsageError("The library has no folders yet. Name one: searchlite ingest ./photos")
        named = [resolve_folder(connection, folder) for folder in request.folders]

    if request.compute.device not in get_args(Device):
        raise UsageError(f"The device has to be one of {', '.join(get_args(Device))}.")
    if request.compute.ray and request.compute.device in ("cuda", "mps"):
        raise UsageError("Ray's workers embed on their CPUs. Leave out either --ray or --device.")

    with writer_lock(database, "ingest"):
        with database.reading() as connection:
            before = Scope.load(connection)
            chosen = before.roots if everything else named
            scope = before.widened(connection, request, chosen)
            planner = Planner(connection, scope, paths.real(database.folder), report)
            planner.add_folders(chosen)
            spelled = planner.spellings(path for _, path in located.rows)
            located.rows = [(row, spelled[path]) for row, path in located.rows]
            planner.add_files(planner.loose_files() if everything else spelled.values())
            plan = planner.finish()
        if plan.read or plan.gone or scope != before or request.model or request.captions:
            database.check()
        if request.model:
            choose_model(resources, request.model, progress)
        with database.writing() as connection:
            if scope != before:
                scope.save(connection)
            folders.set_identities(connection, plan.identities)
        if plan.read:
            model = resources.model(progress)
            commit = partial(commit_outcomes, model, report)
            process(resources, model, plan.read, commit, progress, request.compute)
        with database.writing() as connection:
            _conclude(connection, plan, report)
            report.captions += captioning.import_rows(connection, located)
            report.captions += captioning.sync_folder_labels(connection)
        report.caption_problems = located.problems
        if request.captions and not located.rows:
            raise located.nothing_found()
        if everything or request.folders:
            continue_change(resources, request.compute, report, progress)
        resources.embed_captions(progress)
    with database.reading() as connection:
        vacant = {root for root in scope.roots if is_vacant(root)}
        report.moved = offline.moved(connection, sorted(vacant | plan.offline))
    return report


def _conclude(connection: Connection, plan: Plan, report: IngestReport) -> None:
    commit_failures(connection, plan.blocked, report)
    # Last, so that a photo that has moved is never out of the results.
    files.mark_missing(connection, plan.gone)
    inherit_from_vanished(connection, plan.gone)
    captioning.drop_deleted_sidecars(connection)
