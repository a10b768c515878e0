"""What is sent to the process that runs torch, and what comes back."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from searchlite.store.heads import Heads
from searchlite.train.metrics import Pairs
from searchlite.vectors import Floats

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
    unseeing: Heads  # as they were before the held-out pairs were learned too
    losses: list[float]
    temperature: float
