"""The per-user cache of converted models."""

import hashlib
import os
import shutil
from pathlib import Path

import platformdirs

from searchlite.model import runtime
from searchlite.model.manifest import Manifest
from searchlite.model.source import Precision, Source
from searchlite.progress import OnProgress, Progress
from searchlite.worker import Worker

# Raise this with any change to what conversion writes.
RECIPE_VERSION = 3


def cache_folder() -> Path:
    chosen = os.environ.get("SEARCHLITE_CACHE")
    return Path(chosen or platformdirs.user_cache_dir("searchlite", False)).expanduser().absolute()


def converted(source: Source, precision: Precision, progress: OnProgress) -> tuple[Path, Manifest]:
    """The folder of the converted model, which is made now if it is missing or outdated."""
    family = (
        cache_folder()
        / "models"
        / f"{Path(source.name).name.replace(':', '-')}-{_short(source.name)}-{precision}"
    )
    folder = family / _short(RECIPE_VERSION, runtime.VERSION, _stamps(source))
    if manifest := _ready(folder, source):
        return folder, manifest

    from filelock import FileLock, Timeout

    family.mkdir(parents=True, exist_ok=True)
    lock = FileLock(family / "convert.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        progress(Progress("Waiting for another process that is preparing the model."))
        lock.acquire()
    try:
        if not (manifest := _ready(folder, source)):
            for outdated in filter(Path.is_dir, family.iterdir()):
                shutil.rmtree(outdated, ignore_errors=True)
            folder.mkdir(exist_ok=True)
            with Worker() as worker:
                target = "searchlite.model.convert:convert"
                manifest = worker.call(target, source, precision, folder, progress=progress)
    finally:
        lock.release()
    return folder, manifest


def _ready(folder: Path, source: Source) -> Manifest | None:
    manifest = Manifest.load(folder)
    return manifest if manifest and source.revision in (None, manifest.revision) else None


def _stamps(source: Source) -> list[tuple[str, int, int]]:
    """Unlike a commit, a folder can change."""
    files = sorted(source.folder.glob("*")) if source.folder else []
    return [(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files if f.is_file()]


def _short(*facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:12]
