"""A checkpoint loaded in torch, with the preprocessing that it was trained with."""

import hashlib
import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from safetensors import SafetensorError

from searchlite.convert.download import OPEN_CLIP_FILES, SENTENCEPIECE_FILES
from searchlite.convert.open_clip_layout import load_open_clip, write_tokenizer
from searchlite.convert.siglip_layout import load_siglip
from searchlite.errors import SearchliteError
from searchlite.formats.framing import Framing
from searchlite.vectors import Floats


@dataclass(frozen=True)
class Checkpoint:
    model: Any  # an open_clip model
    framing: Framing
    mean: Floats
    deviation: Floats
    weights: Path
    config: bytes = b""  # open_clip's, whose choice of activation and crop changes the vectors

    def write_tokenizer(self, target: Path) -> None:
        if self.config:
            write_tokenizer(self.weights.parent, target)
        else:
            pieces = (self.weights.with_name(name) for name in SENTENCEPIECE_FILES)
            shutil.copyfile(next(filter(Path.exists, pieces)), target / "tokenizer.model")

    def fingerprint(self) -> str:
        with self.weights.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        framing = self.framing
        facts = [framing.side, framing.resample, self.mean.tolist(), self.deviation.tolist()]
        digest.update(json.dumps(facts).encode() + self.config)
        return digest.hexdigest()


class ImageTower(torch.nn.Module):
    """Bytes [batch, side, side, 3] to vectors."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        self.visual = checkpoint.model.visual
        self.mean = torch.nn.Buffer(torch.tensor(255 * checkpoint.mean))
        self.deviation = torch.nn.Buffer(torch.tensor(255 * checkpoint.deviation))

    def forward(self, pixels: torch.Tensor) -> Any:
        seen = self.visual(((pixels.float() - self.mean) / self.deviation).permute(0, 3, 1, 2))
        return seen[0] if isinstance(seen, tuple) else seen  # CoCa adds the tokens, for captioning


class TextTower(torch.nn.Module):
    """Token ids [batch, context] to vectors."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        self.model = checkpoint.model

    def forward(self, ids: torch.Tensor) -> Any:
        return self.model.encode_text(ids)


def load(folder: Path) -> Checkpoint:
    try:
        is_open_clip = (folder / OPEN_CLIP_FILES[0]).exists()
        return _open_clip(folder) if is_open_clip else _siglip(folder)
    except (KeyError, RuntimeError, SafetensorError, TypeError, ValueError) as error:
        cause = repr(error)[:200]
        raise SearchliteError(
            f"The model in {folder} is damaged or of a kind that is not supported: {cause}\n"
            "Download it again, or choose another from `searchlite models`."
        ) from None


def _open_clip(folder: Path) -> Checkpoint:
    config, weights = (folder / name for name in OPEN_CLIP_FILES)
    model = load_open_clip(folder, weights)
    preprocessing = model.visual.preprocess_cfg
    resample = (
        Image.Resampling.BILINEAR
        if preprocessing["interpolation"] == "bilinear"
        else Image.Resampling.BICUBIC
    )
    return Checkpoint(
        model,
        Framing(int(np.max(preprocessing["size"])), int(resample), preprocessing["resize_mode"]),
        np.array(preprocessing["mean"], np.float32),
        np.array(preprocessing["std"], np.float32),
        weights,
        json.dumps(json.loads(config.read_bytes()), sort_keys=True).encode(),
    )


def _siglip(folder: Path) -> Checkpoint:
    preprocessing = json.loads((folder / "preprocessor_config.json").read_bytes())
    return Checkpoint(
        load_siglip(folder),
        Framing(preprocessing["size"]["height"], preprocessing["resample"]),
        np.array(preprocessing["image_mean"], np.float32),
        np.array(preprocessing["image_std"], np.float32),
        folder / "model.safetensors",
    )
