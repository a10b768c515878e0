"""The image tower in torch, at half precision. Runs in a worker process."""

from functools import cache
from pathlib import Path

import numpy as np
import torch

from searchlite.convert import checkpoint
from searchlite.vectors import Floats, Pixels, unit


class HalfTower:
    def __init__(self, tower: torch.nn.Module, device: str) -> None:
        self._tower, self._device = tower.to(device), device
        self._batch = 256

    def __call__(self, pixels: Pixels) -> Floats:
        """Running out of memory halves the batch, for good."""
        parts, done = [], 0
        while done < len(pixels):
            batch = torch.tensor(pixels[done : done + self._batch])
            try:
                with torch.inference_mode(), torch.autocast(self._device, torch.float16):
                    parts.append(self._tower(batch.to(self._device)).float().cpu().numpy())
                done += len(batch)
            except RuntimeError as error:  # MPS has no class of its own for this
                if "out of memory" not in str(error) or len(batch) == 1:
                    raise
                self._batch = len(batch) // 2
        return unit(np.vstack(parts))


def available(device: str) -> bool:
    return bool(getattr(torch, device).is_available())


def embed(folder: Path, device: str, pixels: Pixels) -> Floats:
    return _tower(folder, device)(pixels)


@cache
def _tower(folder: Path, device: str) -> HalfTower:
    return HalfTower(checkpoint.ImageTower(checkpoint.load(folder)), device)
