"""Changes a library's model. The old one answers searches until the new one has every photo."""

from searchlite import paths
from searchlite.context import Context
from searchlite.ingest.pipeline import Compute, embed_files
from searchlite.ingest.report import IngestReport
from searchlite.paths import StrPath
from searchlite.progress import OnProgress, Progress
from searchlite.store import files, settings, vectors


def choose_model(context: Context, name: StrPath, progress: OnProgress) -> None:
    """Naming the model that is in use calls a change off."""
    chosen = context.register_model(name, progress)
    with context.database.writing() as connection:
        if not files.any_present(connection):
            settings.put(connection, "model", chosen.id)
        in_use = settings.get(connection, "model") == chosen.id
        settings.put(connection, settings.NEXT_MODEL, None if in_use else chosen.id)


def continue_switch(context: Context, compute: Compute, progress: OnProgress) -> IngestReport:
    with context.database.reading() as connection:
        if not (model := settings.model(connection, settings.NEXT_MODEL)):
            return IngestReport()
        waiting = vectors.files_without(connection, model)
    progress(Progress(f"Changing to {model.name}. Searches use the old model until that is done."))
    embedded = set(embed_files(context, model, waiting, compute, progress).values())
    with context.database.writing() as connection:
        if not (waiting := vectors.files_without(connection, model)):
            settings.put(connection, "model", model.id)
            settings.put(connection, settings.NEXT_MODEL, None)
    return IngestReport(embedded=len(embedded), awaiting_model=list(map(paths.as_path, waiting)))
