"""One ingest, from the request to the report."""

import os
from collections.abc import Sequence
from functools import partial
from typing import get_args

from sqlalchemy import Connection

from searchlite import paths
from searchlite.captions.locate import Located, locate_captions
from searchlite.errors import UsageError
from searchlite.ingest import captioning
from searchlite.ingest.changeover import choose_model, continue_change
from searchlite.ingest.commit import commit_failures, commit_outcomes
from searchlite.ingest.pipeline import process
from searchlite.ingest.plan import Plan, Planner, resolve_root
from searchlite.ingest.report import IngestReport
from searchlite.ingest.request import Request
from searchlite.ingest.succession import inherit
from searchlite.model.source import Device
from searchlite.progress import OnProgress
from searchlite.resources import Resources
from searchlite.store import files, settings
from searchlite.store.lock import writer_lock


def ingest(resources: Resources, request: Request, progress: OnProgress) -> IngestReport:
    database, report = resources.database, IngestReport()
    located = locate_captions(request.captions) if request.captions else Located()
    everything = not request.folders and not request.captions
    with database.reading() as connection:
        known = settings.roots(connection)
        if everything and not known and not files.any_present(connection):
            raise UsageError("The library has no folders yet. Name one: searchlite ingest ./photos")
    chosen = known if everything else [resolve_root(folder, known) for folder in request.folders]

    if request.compute.device not in get_args(Device):
        raise UsageError(f"The device has to be one of {', '.join(get_args(Device))}.")
    if request.compute.ray and request.compute.device in ("cuda", "mps"):
        raise UsageError("Ray's workers embed on their CPUs. Leave out either --ray or --device.")

    with writer_lock(database, "ingest"):
        if request.model:
            choose_model(resources, request.model, progress)
        with database.writing() as connection:
            _remember(connection, request, chosen)
        with database.reading() as connection:
            planner = Planner(connection, paths.real(database.folder), report)
            planner.add_folders(chosen)
            spelled = planner.spellings(path for _, path in located.rows)
            located.rows = [(row, spelled[path]) for row, path in located.rows]
            planner.add_files(planner.loose_files() if everything else spelled.values())
            plan = planner.finish()
        if plan.read or plan.gone:
            database.check()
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
    return report


def _remember(connection: Connection, request: Request, chosen: Sequence[bytes]) -> None:
    def listed(globs: Sequence[str]) -> set[str]:
        # A lone string is one glob, and not one for each of its letters.
        return {globs} if isinstance(globs, str) else set(globs)

    for root in chosen:
        settings.add_root(connection, root, request.labels_from_folders)
    globs = {*settings.get(connection, "excludes", []), *listed(request.exclude)}
    settings.put(connection, "excludes", sorted(globs - listed(request.unexclude)))


def _conclude(connection: Connection, plan: Plan, report: IngestReport) -> None:
    commit_failures(connection, plan.blocked, report)
    # Last, so that a photo that has moved is never out of the results.
    files.mark_missing(connection, plan.gone)
    # A photo that was both moved and edited is known by its name.
    arrivals = {os.path.basename(found.path): found.path for found in plan.read}
    moves = {old: new for old in plan.gone if (new := arrivals.get(os.path.basename(old)))}
    rows = files.by_path(connection, [*moves, *moves.values()])
    ids = {path: row.photo_id for path, row in rows.items() if row.photo_id}
    inherit(
        connection, [(ids[old], ids[new]) for old, new in moves.items() if {old, new} <= ids.keys()]
    )
