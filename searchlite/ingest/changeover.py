"""Changes a library's model. The old one answers searches until the new one has every photo."""

from searchlite import paths
from searchlite.ingest.report import IngestReport
from searchlite.ingest.request import Compute
from searchlite.ingest.unlisted import embed_unlisted
from searchlite.paths import StrPath
from searchlite.progress import OnProgress, Progress
from searchlite.resources import Resources
from searchlite.store import files, settings, vectors


def choose_model(resources: Resources, name: StrPath, progress: OnProgress) -> None:
    """Naming the model that is in use calls a change off."""
    chosen = resources.register_model(name, progress)
    with resources.database.writing() as connection:
        if not files.any_present(connection):
            settings.put(connection, "model", chosen.id)
        in_use = settings.get(connection, "model") == chosen.id
        settings.put(connection, settings.NEXT_MODEL, None if in_use else chosen.id)


def continue_change(
    resources: Resources, compute: Compute, report: IngestReport, progress: OnProgress
) -> None:
    with resources.database.reading() as connection:
        if not (model := settings.model(connection, settings.NEXT_MODEL)):
            return
        waiting = vectors.files_without(connection, model)
    progress(Progress(f"Changing to {model.name}. Searches use the old model until that is done."))
    report.embedded += len(
        set(embed_unlisted(resources, model, waiting, progress, compute).values())
    )
    with resources.database.writing() as connection:
        report.awaiting_model = [paths.as_path(p) for p in vectors.files_without(connection, model)]
        if not report.awaiting_model:
            settings.put(connection, "model", model.id)
            settings.put(connection, settings.NEXT_MODEL, None)
