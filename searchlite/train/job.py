"""What a worker process is asked to fit with torch, which only it may import."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from searchlite.model.heads import Heads
from searchlite.train.metrics import Pairs
from searchlite.vectors import Floats
from searchlite.worker import to_parent

Loss = Literal["infonce", "sigmoid"]


@dataclass(frozen=True)
class Job:
    pairs: Pairs
    held_out: NDArray[np.bool_]  # for each pair
    others: Floats  # photos without captions
    anchors: Floats  # texts whose results must stay as they are
    bar: Floats  # for each photo, the score that a caption has to beat to count as a match
    loss: Loss
    seed: int


@dataclass(frozen=True)
class Fitted:
    heads: Heads
    before_held_out: Heads  # as they were before the held-out pairs were learned too
    losses: list[float]
    temperature: float


def fit_heads(job: Job) -> Fitted:
    from searchlite.train.fit import fit

    return fit(job, to_parent)


def fit_photo_head(views: Floats, seed: int) -> tuple[Floats, list[float], float]:
    from searchlite.train.simclr import fit

    return fit(views, seed, to_parent)
