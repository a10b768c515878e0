"""Fetches a checkpoint into Hugging Face's cache. Nothing else uses the network."""

import io
from pathlib import Path
from typing import Any

from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache
from tqdm import tqdm

from searchlite.errors import SearchliteError
from searchlite.model.source import DOWNLOAD_SIZES, Source
from searchlite.progress import OnProgress, Progress

_FILES = ["config.json", "preprocessor_config.json", "tokenizer.model", "model.safetensors"]


def fetch(source: Source, progress: OnProgress) -> Path:
    """The folder that holds the checkpoint."""
    if source.folder:
        if absent := [name for name in _FILES if not (source.folder / name).is_file()]:
            raise SearchliteError(
                f"The model folder {source.name} lacks {', '.join(absent)}. Restore it."
            )
        return source.folder

    cached = [
        try_to_load_from_cache(source.name, name, revision=source.revision) for name in _FILES
    ]
    if all(isinstance(path, str) for path in cached):
        return Path(str(cached[0])).parent

    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, **options: Any) -> None:
            super().__init__(
                total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO()
            )

        def display(self, *_: Any, **__: Any) -> None:
            if self.total and self.total > 10_000_000:
                progress(Progress("Downloading", int(self.n), int(self.total), "B"))

    size = DOWNLOAD_SIZES.get(source.name, "size unknown")
    progress(
        Progress(
            f"Downloading the model {source.name} ({size}) from huggingface.co "
            f"into {constants.HF_HUB_CACHE}. This happens once."
        )
    )
    try:
        paths = [
            hf_hub_download(source.name, name, revision=source.revision, tqdm_class=Bar)
            for name in _FILES
        ]
    except Exception as error:  # the client raises its own errors and its HTTP library's
        cause = str(error).strip().partition("\n")[0]
        raise SearchliteError(
            f"Could not download {source.name}: {cause}\n"
            "Check the name, the connection and the free disk space, and try again."
        ) from None
    return Path(paths[0]).parent
