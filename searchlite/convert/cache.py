"""The per-user cache of converted models, and those of them that are loaded."""

import hashlib
import shutil
import threading
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from searchlite.convert import jobs
from searchlite.errors import SearchliteError
from searchlite.machine import cache_folder
from searchlite.model import runtime
from searchlite.model.compiled import blob_of
from searchlite.model.encoder import Encoder
from searchlite.model.manifest import RECIPE_VERSION, Manifest
from searchlite.model.seals import Damaged, intact
from searchlite.model.source import DEFAULT, Precision, Source
from searchlite.progress import OnProgress, Progress
from searchlite.worker import Worker

_preloaded: dict[str, Encoder] = {}


def preload_default(precision: Precision) -> None:
    """Loads the usual text tower in the background, while a command's imports go on."""

    def load(encoder: Encoder) -> None:
        with suppress(SearchliteError):  # the search will meet any damage, and mend it
            _ = encoder.tower("text"), encoder.tokenize

    with suppress(Damaged, OSError):
        folder = _folder(DEFAULT, precision)
        if (manifest := Manifest.load(folder)) and intact(blob_of(folder / "text.xml"), "stamp"):
            encoder = _preloaded[manifest.nonce] = Encoder(folder, manifest)
            threading.Thread(target=load, args=[encoder]).start()


class Encoders:
    def __init__(self, precision: Precision) -> None:
        self.precision = precision
        self._loaded: dict[Source, Encoder] = {}
        self._loading = threading.Lock()

    def get(self, source: Source, progress: OnProgress, fingerprint: str | None = None) -> Encoder:
        """With a `fingerprint`, only if the model is still the one that it identifies."""
        with self._loading:
            if source not in self._loaded:
                folder, manifest = converted(source, self.precision, progress)
                early = _preloaded.pop(manifest.nonce, None)
                self._loaded[source] = early or Encoder(folder, manifest)
                self._loaded[source].remake = partial(_remake, source, self.precision)
            encoder = self._loaded[source]
            encoder.progress = progress
        _require_same(source, encoder.manifest, fingerprint)
        return encoder


def _remake(
    source: Source, precision: Precision, broken: Manifest, progress: OnProgress
) -> tuple[Path, Manifest]:
    pinned = replace(source, revision=broken.revision)
    folder, manifest = converted(pinned, precision, progress, broken)
    _require_same(source, manifest, broken.fingerprint)
    return folder, manifest


def _require_same(source: Source, manifest: Manifest, fingerprint: str | None) -> None:
    if fingerprint not in (None, manifest.fingerprint):
        raise SearchliteError(
            f"The model {source.name} is no longer the one that this library was built with. "
            "Restore it, or embed the photos again with `searchlite ingest --model`."
        )


def converted(
    source: Source, precision: Precision, progress: OnProgress, broken: Manifest | None = None
) -> tuple[Path, Manifest]:
    """The folder of the converted model, made now if it is missing, outdated or damaged.

    `broken` is a conversion in which the caller has found damage.
    """
    folder = _folder(source, precision)

    def ready() -> Manifest | None:
        manifest = Manifest.load(folder)
        if manifest and manifest == broken:
            raise Damaged(folder)
        return manifest if manifest and source.revision in (None, manifest.revision) else None

    with suppress(Damaged, OSError):  # or another process is at work on it
        if manifest := ready():
            return folder, manifest

    from searchlite.convert.download import fetch
    from searchlite.convert.locks import taking_turns

    with taking_turns(folder.parent / "convert.lock", progress):
        try:
            if manifest := ready():
                return folder, manifest
        except Damaged:
            progress(Progress("The prepared model is damaged, so it is made again."))
        with Worker() as worker:
            origin = fetch(source, worker, progress)
            for outdated in filter(Path.is_dir, folder.parent.iterdir()):
                _remove(outdated)
            folder.mkdir(exist_ok=True)
            job = partial(
                jobs.convert, source, origin, precision, folder, cache_folder() / "references"
            )
            return folder, worker.call(job, progress)


def _folder(source: Source, precision: Precision) -> Path:
    family = f"{Path(source.name).name.replace(':', '-')}-{_short(source.name)}-{precision}"
    edition = _short(RECIPE_VERSION, runtime.VERSION, _stamps(source))
    return cache_folder() / "models" / family / edition


def _remove(folder: Path) -> None:
    for file in folder.rglob("*.*"):
        with suppress(OSError):  # Windows will not delete a file that is marked read-only
            file.chmod(0o700)
    shutil.rmtree(folder, ignore_errors=True)


def _stamps(source: Source) -> list[tuple[str, int, int]]:
    """Unlike a commit, a folder can change."""
    files = sorted(source.folder.glob("*")) if source.folder else []
    return [(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files if f.is_file()]


def _short(*facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:12]
