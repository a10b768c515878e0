"""Turns a checkpoint into the files that the runtime loads. Runs in a worker process."""

import logging
import shutil
import tempfile
import warnings
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import openvino
import torch

from searchlite.errors import SearchliteError
from searchlite.model import checkpoint as checkpoints
from searchlite.model.cache import RECIPE_VERSION, cache_folder
from searchlite.model.download import fetch
from searchlite.model.encoder import Encoder
from searchlite.model.int8 import towers as int8
from searchlite.model.manifest import Manifest
from searchlite.model.references import PHRASES, write_references
from searchlite.model.source import Precision, Source
from searchlite.progress import OnProgress, Progress


def convert(source: Source, precision: Precision, folder: Path, progress: OnProgress) -> Manifest:
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    origin = fetch(source, progress)
    progress(Progress(f"Preparing the model for this computer in {folder}. This happens once."))
    checkpoint = checkpoints.load(origin)
    model, side = checkpoint.model, checkpoint.framing.side
    _require_space(
        folder, 3 * checkpoint.weights.stat().st_size // (4 if precision == "int8" else 1)
    )

    if precision == "int8":
        image = int8.image_tower(model.visual.trunk, checkpoint.mean, checkpoint.deviation)
        text = int8.text_tower(model.text)
    else:
        blank = torch.zeros(1, side, side, 3, dtype=torch.uint8)
        image = _exported(checkpoints.ImageTower(checkpoint), blank)
        ids = torch.zeros(1, model.context_length, dtype=torch.int64)
        text = _exported(checkpoints.TextTower(checkpoint), ids)
    openvino.save_model(image, folder / "image.xml", compress_to_fp16=False)
    openvino.save_model(text, folder / "text.xml", compress_to_fp16=False)
    shutil.copyfile(origin / "tokenizer.model", folder / "tokenizer.model")

    manifest = Manifest(
        fingerprint=checkpoint.fingerprint(),
        revision=None if source.folder else origin.name,
        recipe=int8.RECIPE if precision == "int8" else precision,
        width=text.output().shape[-1],
        context=model.context_length,
        framing=checkpoint.framing,
        logit_scale=float(model.logit_scale.exp()),
        file_sizes={},
    )
    # OpenVINO keeps what it compiles, so that later starts are quick.
    encoder = Encoder(folder, manifest)
    for name in ("image", "text"):
        encoder.tower(name)
        encoder.tower(name, many=True)
    _add_references(encoder, progress)
    sizes = {file.name: file.stat().st_size for file in folder.iterdir() if file.is_file()}
    manifest = replace(manifest, file_sizes=sizes)
    manifest.save(folder)
    return manifest


def _add_references(encoder: Encoder, progress: OnProgress) -> None:
    """The slowest step, so it is kept for the other precision and for later runtimes."""
    phrases = zlib.crc32(PHRASES.read_bytes())
    name = f"{encoder.manifest.fingerprint[:16]}-{phrases:08x}-{RECIPE_VERSION}"
    kept = cache_folder() / "references" / name
    if not kept.is_dir():
        kept.parent.mkdir(exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=encoder.folder))
        write_references(draft, lambda texts: encoder.embed_texts(texts, progress))
        with suppress(OSError):  # the other precision's conversion got there first
            draft.rename(kept)
    shutil.copytree(kept, encoder.folder, dirs_exist_ok=True)


def _exported(tower: torch.nn.Module, example: torch.Tensor) -> Any:
    program = torch.export.export(tower, (example,))
    return openvino.convert_model(program, input=[list(example.shape)])


def _require_space(folder: Path, needed: int) -> None:
    if (free := shutil.disk_usage(folder).free) < needed:
        raise SearchliteError(
            f"The model needs {needed / 1e9:.1f} GB in {folder}, and {free / 1e9:.1f} GB is free. "
            "Make room, or set SEARCHLITE_CACHE to a folder on another disk."
        )
