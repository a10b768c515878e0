"""Turns a checkpoint into the files that the runtime loads. Runs in a worker process."""

import io
import logging
import shutil
import uuid
import warnings
import zlib
from collections.abc import Collection
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import openvino
import torch

from searchlite.convert import checkpoint as checkpoints
from searchlite.convert import choosing
from searchlite.convert.int8 import towers as int8
from searchlite.errors import SearchliteError
from searchlite.language.correction import PHRASES, SENTENCES
from searchlite.model.compiled import write_answers
from searchlite.model.encoder import Encoder
from searchlite.model.manifest import RECIPE_VERSION, Manifest
from searchlite.model.probes import probe_pictures
from searchlite.model.references import embed_references
from searchlite.model.seals import intact, seal, write_sealed
from searchlite.model.source import Precision, Source
from searchlite.model.tokens import load_tokenizer
from searchlite.progress import OnProgress, Progress
from searchlite.worker import first_line

_PROBE_TEXTS = ["a dog on the beach", "생일 케이크", "receipt", "two friends at night in the rain"]


def convert(
    source: Source,
    origin: Path,
    precision: Precision,
    folder: Path,
    kept: Path,
    progress: OnProgress,
) -> Manifest:
    """From the checkpoint in `origin` into `folder`. `kept` holds what conversions share."""
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    progress(Progress(f"Preparing the model for this computer in {folder}. This happens once."))
    checkpoint = checkpoints.load(origin)
    model, weight_bytes = checkpoint.model, checkpoint.weights.stat().st_size
    _require_space(folder, weight_bytes if precision == "int8" else 3 * weight_bytes)
    checkpoint.write_tokenizer(folder)
    tokenize = load_tokenizer(folder, model.context_length)
    pictures = torch.tensor(probe_pictures(checkpoint.framing.side))
    texts = torch.tensor(np.array([tokenize(text) for text in _PROBE_TEXTS]))

    chosen = {}
    for name, reference, probes, quantise in (
        ("image", checkpoints.ImageTower(checkpoint), pictures, partial(_int8_image, checkpoint)),
        ("text", checkpoints.TextTower(checkpoint), texts, partial(_int8_text, checkpoint)),
    ):
        path, expected = folder / f"{name}.xml", reference(probes).numpy()
        write_answers(path, probes.numpy(), expected)
        exported, way = cache(partial(_exported, reference, probes[:1])), None
        if precision == "int8" and int8.suits(model):
            # Half precision around int8 would save a query too little for its error.
            ways = list(choosing.quick_ways(quantise, exported, mixed=name == "image"))
            if not (way := choosing.fastest(ways, path, probes.numpy(), expected)):
                note = f"int8 gets the {name} tower wrong here, so it will run in float32."
                progress(Progress(note))
        chosen[name] = way or choosing.plain_way(exported)
        choosing.save(chosen[name], path)

    manifest = Manifest(
        fingerprint=checkpoint.fingerprint(),
        revision=None if source.folder else origin.name,
        recipe=chosen["image"].recipe,
        floating={name: way.floating for name, way in chosen.items()},
        width=expected.shape[1],
        context=model.context_length,
        framing=checkpoint.framing,
        logit_scale=float(model.logit_scale.exp()),
        files=_sealed(folder),
        nonce=uuid.uuid4().hex,
    )
    encoder = Encoder(folder, manifest)
    for name in ("image", "text"):
        encoder.tower(name)  # compiles it now, so that later starts are quick
    with np.load(_kept_references(encoder, kept, progress)) as arrays:
        for name, array in arrays.items():
            np.save(folder / f"{name}.npy", array)
    manifest = replace(manifest, files=_sealed(folder, manifest.files))
    manifest.save(folder)
    return manifest


def _sealed(folder: Path, already: Collection[str] = ()) -> list[str]:
    files = [file for file in folder.iterdir() if file.is_file() and file.suffix != ".seal"]
    for file in files:
        if file.name not in already:
            seal(file)
    return sorted(file.name for file in files)


def _kept_references(encoder: Encoder, folder: Path, progress: OnProgress) -> Path:
    """The slowest step, so it is kept for the other precision and for later runtimes."""
    model, phrases = (
        encoder.manifest.fingerprint[:16],
        zlib.crc32(PHRASES.read_bytes() + SENTENCES.read_bytes()),
    )
    kept = folder / f"{model}-{phrases:08x}-{RECIPE_VERSION}.npz"
    if not intact(kept):
        if kept.exists():
            progress(Progress("The reference phrases are damaged, so they are embedded again."))
        arrays: dict[str, Any] = embed_references(partial(encoder.embed_texts, progress=progress))
        np.savez(archive := io.BytesIO(), **arrays)
        kept.parent.mkdir(exist_ok=True)
        write_sealed(kept, archive.getvalue())
    return kept


def _int8_image(checkpoint: checkpoints.Checkpoint) -> Any:
    return int8.image_tower(checkpoint.model.visual.trunk, checkpoint.mean, checkpoint.deviation)


def _int8_text(checkpoint: checkpoints.Checkpoint) -> Any:
    return int8.text_tower(checkpoint.model.text)


def _exported(tower: torch.nn.Module, example: torch.Tensor) -> Any:
    try:
        program = torch.export.export(tower, (example,))
        return openvino.convert_model(program, input=[list(example.shape)])
    except Exception as error:  # each step has errors of its own
        raise SearchliteError(
            f"This model cannot be converted: {first_line(error)}.\n"
            "Choose another from `searchlite models`."
        ) from None


def _require_space(folder: Path, needed: int) -> None:
    if (free := shutil.disk_usage(folder).free) < needed:
        raise SearchliteError(
            f"The model needs {needed / 1e9:.1f} GB in {folder}, and {free / 1e9:.1f} GB is free. "
            "Make room, or set SEARCHLITE_CACHE to a folder on another disk."
        )
