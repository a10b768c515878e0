"""Fetches a checkpoint into Hugging Face's cache. Nothing else uses the network."""

import io
from pathlib import Path
from typing import Any

import open_clip
from huggingface_hub import HfApi, constants, hf_hub_download, try_to_load_from_cache
from tqdm import tqdm

from searchlite.errors import SearchliteError
from searchlite.model.source import CHOICES, Source
from searchlite.progress import OnProgress, Progress

# The weights come last, so that having them means having the rest. Only safetensors: a pickle
# can run code.
OPEN_CLIP_FILES = ["open_clip_config.json", "open_clip_model.safetensors"]
SIGLIP_FILES = ["config.json", "preprocessor_config.json", "tokenizer.model", "model.safetensors"]
_TOKENIZER_FILES = ["tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"]


def fetch(source: Source, progress: OnProgress) -> Path:
    """The folder that holds the checkpoint."""
    if source.folder:
        _layout(source.name, {path.name for path in source.folder.glob("*")})
        return source.folder
    repository = _repository(source.name)
    for layout in (OPEN_CLIP_FILES, SIGLIP_FILES):
        cached = [
            try_to_load_from_cache(repository, name, revision=source.revision) for name in layout
        ]
        if all(isinstance(path, str) for path in cached):
            return Path(str(cached[0])).parent
    try:
        return _download(source, repository, progress)
    except SearchliteError:
        raise
    except Exception as error:  # the client raises its own errors and its HTTP library's
        cause = str(error).strip().partition("\n")[0]
        raise SearchliteError(
            f"Could not download {repository}: {cause}\n"
            "Check the name, the connection and the free disk space, and try again."
        ) from None


def _download(source: Source, repository: str, progress: OnProgress) -> Path:
    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, **options: Any) -> None:
            super().__init__(
                total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO()
            )

        def display(self, *_: Any, **__: Any) -> None:
            if self.total and self.total > 10_000_000:
                progress(Progress("Downloading", int(self.n), int(self.total), "B"))

    info = HfApi().model_info(repository, revision=source.revision, files_metadata=True)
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


def _repository(name: str) -> str:
    architecture, _, tag = name.replace("/", ":").partition(":")
    if ":" not in name and architecture not in open_clip.list_models():
        return name
    if repository := open_clip.get_pretrained_cfg(architecture, tag).get("hf_hub"):
        return "/".join(repository.split("/")[:2])
    tags = ", ".join(open_clip.list_pretrained_tags_by_model(architecture)) or "none"
    raise SearchliteError(
        f"open_clip has no {name} on the hub. Its tags for {architecture}: {tags}."
    )


def _layout(name: str, present: set[str]) -> list[str]:
    layout = OPEN_CLIP_FILES if OPEN_CLIP_FILES[0] in present else SIGLIP_FILES
    if absent := [file for file in layout if file not in present]:
        raise SearchliteError(
            f"The model {name} lacks {', '.join(absent)}. "
            "It needs open_clip's layout or SigLIP's, with its weights as safetensors."
        )
    return layout
