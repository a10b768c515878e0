"""What a worker process is asked to fit with torch, which only it may import."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from searchlite.train.metrics import Pairs
from searchlite.vectors import Floats, Ids
from searchlite.worker import to_parent

Loss = Literal["infonce", "sigmoid"]


@dataclass(frozen=True)
class NameJob:
    pairs: Pairs
    rejected: Ids  # [rejections, 2], as the pairs' links
    fixed: NDArray[np.bool_]  # for each text: the model knows it, so it only serves as a rival
    others: Floats  # photos with none of these names
    bar: float  # the score that a name has to beat to count as a match
    loss: Loss
    seed: int


@dataclass(frozen=True)
class Fitted:
    arrays: list[Floats]
    losses: list[float]
    temperature: float


def fit_names(job: NameJob) -> Fitted:
    """A vector for each text."""
    from searchlite.train.fit import fit_names

    return fit_names(job, to_parent)


def fit_residuals(pairs: Pairs, loss: Loss, seed: int) -> Fitted:
    """What to add to the image head, and to the text head."""
    from searchlite.train.fit import fit_residuals

    return fit_residuals(pairs, loss, seed)


def fit_photo_head(views: Floats, seed: int) -> Fitted:
    from searchlite.train.simclr import fit

    return fit(views, seed, to_parent)
