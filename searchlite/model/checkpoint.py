"""A checkpoint loaded in torch, with the preprocessing that it was trained with."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from searchlite.model.siglip import load_siglip
from searchlite.photos.framing import Framing
from searchlite.vectors import Floats


@dataclass(frozen=True)
class Checkpoint:
    model: Any  # an open_clip model
    framing: Framing
    mean: Floats
    deviation: Floats
    weights: Path

    def fingerprint(self) -> str:
        with self.weights.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        framing = self.framing
        facts = [framing.side, framing.resample, self.mean.tolist(), self.deviation.tolist()]
        digest.update(json.dumps(facts).encode())
        return digest.hexdigest()


class ImageTower(torch.nn.Module):
    """Bytes [batch, side, side, 3] to vectors."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        self.visual = checkpoint.model.visual
        self.mean = torch.nn.Buffer(torch.tensor(255 * checkpoint.mean))
        self.deviation = torch.nn.Buffer(torch.tensor(255 * checkpoint.deviation))

    def forward(self, pixels: torch.Tensor) -> Any:
        return self.visual(((pixels.float() - self.mean) / self.deviation).permute(0, 3, 1, 2))


class TextTower(torch.nn.Module):
    """Token ids [batch, context] to vectors."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        self.model = checkpoint.model

    def forward(self, ids: torch.Tensor) -> Any:
        return self.model.encode_text(ids)


def load(folder: Path) -> Checkpoint:
    preprocessing = json.loads((folder / "preprocessor_config.json").read_bytes())
    return Checkpoint(
        load_siglip(folder),
        Framing(preprocessing["size"]["height"], preprocessing["resample"]),
        np.array(preprocessing["image_mean"], np.float32),
        np.array(preprocessing["image_std"], np.float32),
        folder / "model.safetensors",
    )
