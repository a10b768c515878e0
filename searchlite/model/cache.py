"""The per-user cache of converted models."""

import hashlib
import os
import shutil
from contextlib import suppress
from pathlib import Path

import platformdirs

from searchlite.model import runtime
from searchlite.model.manifest import Manifest
from searchlite.model.seals import Damaged
from searchlite.model.source import Precision, Source
from searchlite.progress import OnProgress, Progress
from searchlite.worker import Worker

# Raise this with any change to what conversion writes.
RECIPE_VERSION = 4


def cache_folder() -> Path:
    chosen = os.environ.get("SEARCHLITE_CACHE")
    return Path(chosen or platformdirs.user_cache_dir("searchlite", False)).expanduser().absolute()


def converted(
    source: Source, precision: Precision, progress: OnProgress, broken: Manifest | None = None
) -> tuple[Path, Manifest]:
    """The folder of the converted model, made now if it is missing, outdated or damaged.

    `broken` is a conversion in which the caller has found damage.
    """
    family = (
        cache_folder()
        / "models"
        / f"{Path(source.name).name.replace(':', '-')}-{_short(source.name)}-{precision}"
    )
    folder = family / _short(RECIPE_VERSION, runtime.VERSION, _stamps(source))

    def ready() -> Manifest | None:
        manifest = Manifest.load(folder)
        if manifest and manifest == broken:
            raise Damaged(folder)
        return manifest if manifest and source.revision in (None, manifest.revision) else None

    with suppress(Damaged, OSError):  # or another process is at work on it
        if manifest := ready():
            return folder, manifest

    from searchlite.model.download import fetch
    from searchlite.model.locks import taking_turns

    with taking_turns(family / "convert.lock", progress):
        try:
            if manifest := ready():
                return folder, manifest
        except Damaged:
            progress(Progress("The prepared model is damaged, so it is made again."))
        with Worker() as worker:
            origin = fetch(source, worker, progress)
            for outdated in filter(Path.is_dir, family.iterdir()):
                shutil.rmtree(outdated, ignore_errors=True)
            folder.mkdir(exist_ok=True)
            target = "searchlite.model.convert:convert"
            return folder, worker.call(target, source, origin, precision, folder, progress=progress)


def _stamps(source: Source) -> list[tuple[str, int, int]]:
    """Unlike a commit, a folder can change."""
    files = sorted(source.folder.glob("*")) if source.folder else []
    return [(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files if f.is_file()]


def _short(*facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:12]
