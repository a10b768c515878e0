"""Fetches a checkpoint into Hugging Face's cache. Nothing else uses the network."""

import hashlib
import io
import logging
import re
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock
from huggingface_hub import HfApi, constants, hf_hub_download, try_to_load_from_cache
from huggingface_hub.file_download import repo_folder_name
from tqdm import tqdm

from searchlite.convert import jobs
from searchlite.convert.locks import taking_turns
from searchlite.errors import SearchliteError
from searchlite.model.source import CHOICES, Source
from searchlite.progress import OnProgress, Progress
from searchlite.worker import Worker, WorkerDied, WorkerFailed, first_line, to_parent

# The weights come last, so that having them means having the rest. Only safetensors: a pickle
# can run code.
OPEN_CLIP_FILES = ["open_clip_config.json", "open_clip_model.safetensors"]
SENTENCEPIECE_FILES = ("tokenizer.model", "spiece.model")  # SigLIP 2's, and the first SigLIP's
_SIGLIP_LAYOUTS = [
    ["config.json", "preprocessor_config.json", pieces, "model.safetensors"]
    for pieces in SENTENCEPIECE_FILES
]
_TOKENIZER_FILES = ["tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"]

# The client retries for minutes, and some of its requests have no timeout at all. So a download
# ends when nothing has arrived for this many of the client's timeouts.
_TIMEOUTS = 4
_LISTING_SECONDS = 30
_WORTH_A_BAR = 10_000_000


def fetch(source: Source, worker: Worker, progress: OnProgress) -> Path:
    """The folder that holds the checkpoint, which `worker` downloads if need be."""
    if folder := at_hand(source, worker, progress):
        return folder
    repository = _repository(source, worker)
    stored, locks = _cache_folders(repository)

    def show(event: Progress) -> None:
        if event.total is None or event.total > _WORTH_A_BAR:
            progress(event)

    with taking_turns(locks / "searchlite.lock", progress):
        try:
            patience = _TIMEOUTS * constants.HF_HUB_DOWNLOAD_TIMEOUT
            return worker.call(partial(download, source, repository, to_parent), show, patience)
        except BaseException as error:
            # A killed client leaves its partial file, which no later one resumes.
            worker.kill()
            _remove_partial_files(stored, locks)
            if not isinstance(error, WorkerDied | WorkerFailed):
                raise
            raise SearchliteError(
                f"Could not download {repository}: {first_line(error)}.\n"
                "Check the name, the connection and the free disk space, and try again.",
                code="download",
            ) from None


def at_hand(source: Source, worker: Worker, progress: OnProgress) -> Path | None:
    """The folder that holds the checkpoint, if that needs no download."""
    if source.folder:
        _layout(source.name, {path.name for path in source.folder.glob("*")})
        return source.folder
    repository = _repository(source, worker)
    _remove_partial_files(*_cache_folders(repository))
    for layout in (OPEN_CLIP_FILES, *_SIGLIP_LAYOUTS):
        cached = [
            try_to_load_from_cache(repository, name, revision=source.revision) for name in layout
        ]
        files = [Path(path) for path in cached if isinstance(path, str)]
        for file in filter(_is_damaged, files):
            progress(Progress(f"{file} is damaged, so it is removed."))
            for path in (file.resolve(), file.parent / file.readlink(), file):
                path.unlink(missing_ok=True)
        if len(files) == len(layout) and all(map(Path.exists, files)):
            return files[0].parent
    return None


def download(source: Source, repository: str, progress: OnProgress) -> Path:
    """Runs in a worker process, which can be stopped wherever it waits."""
    logging.disable(logging.WARNING)
    # Each chunk is a sign of life, so a slow line must not take long over one.
    constants.DOWNLOAD_CHUNK_SIZE = 1 << 16
    try:
        return _download(source, repository, progress)
    except OSError as error:  # which the client's own errors are, too
        raise RuntimeError(first_line(error)) from error


def _download(source: Source, repository: str, progress: OnProgress) -> Path:
    class Bar(tqdm):  # type: ignore[type-arg]
        furthest = -1

        def __init__(self, **options: Any) -> None:
            total, initial = options.get("total"), options.get("initial", 0)
            super().__init__(total=total, initial=initial, miniters=1, file=io.StringIO())

        def display(self, *_: Any, **__: Any) -> None:
            # A download that keeps starting over is stalled too, so it must stay silent.
            if self.n > self.furthest:
                self.furthest = int(self.n)
                progress(Progress("Downloading", self.furthest, int(self.total or 0), "B"))

    info = HfApi().model_info(
        repository, revision=source.revision, files_metadata=True, timeout=_LISTING_SECONDS
    )
    sizes = {file.rfilename: file.size or 0 for file in info.siblings or ()}
    names = _layout(repository, set(sizes))
    if names is OPEN_CLIP_FILES:
        names = [*(name for name in _TOKENIZER_FILES if name in sizes), *names]
    total = sum(sizes[name] for name in names)
    listed = next((choice.size for choice in CHOICES if choice.name == source.name), "size unknown")
    progress(
        Progress(
            f"Downloading the model {repository} ({f'{total / 1e9:.1f} GB' if total else listed}) "
            f"from huggingface.co into {constants.HF_HUB_CACHE}. This happens once."
        )
    )
    paths = [
        hf_hub_download(repository, name, revision=source.revision, tqdm_class=Bar)
        for name in names
    ]
    return Path(paths[0]).parent


def _repository(source: Source, worker: Worker) -> str:
    return worker.call(partial(jobs.repository_of, source.name))


def _cache_folders(repository: str) -> tuple[Path, Path]:
    """Where the client keeps a repository's files, and their locks."""
    cache = Path(constants.HF_HUB_CACHE)
    name = repo_folder_name(repo_id=repository, repo_type="model")
    return cache / name / "blobs", cache / ".locks" / name


def _remove_partial_files(stored: Path, locks: Path) -> None:
    for file in stored.glob("*.incomplete"):
        lock = FileLock(locks / f"{file.name.partition('.')[0]}.lock", blocking=False)
        with suppress(OSError), lock:  # a lock that is held means a download in progress
            file.unlink()


def _is_damaged(file: Path) -> bool:
    """The client links each large file to a blob that is named by its SHA-256."""
    name = file.readlink().name if file.is_symlink() else ""
    if not re.fullmatch("[0-9a-f]{64}", name):
        return False
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest() != name


def _layout(name: str, present: set[str]) -> list[str]:
    siglip = max(_SIGLIP_LAYOUTS, key=lambda files: len(present.intersection(files)))
    layout = OPEN_CLIP_FILES if OPEN_CLIP_FILES[0] in present else siglip
    if absent := [file for file in layout if file not in present]:
        raise SearchliteError(
            f"The model {name} lacks {', '.join(absent)}. "
            "It needs open_clip's layout or SigLIP's, with its weights as safetensors."
        )
    return layout
