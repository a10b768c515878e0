"""Tunes the two heads on descriptions, as far as photos that were held out bear it out."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from searchlite.model.heads import Heads
from searchlite.progress import OnProgress, Progress
from searchlite.train.job import Fitted, Loss, fit_residuals
from searchlite.train.metrics import Pairs, Quality, mean_quality, quality
from searchlite.vectors import Floats
from searchlite.worker import Worker

_FOLDS = 4
_STRENGTHS = (0.5, 1)
# With fewer photos, a fold's figures are noise.
FEWEST_PHOTOS = 100


@dataclass(frozen=True)
class Tuning:
    heads: Heads  # the identity where the evidence is too thin
    before: Quality  # both on photos that were held out
    after: Quality
    fitted: Fitted


def tune(
    pairs: Pairs, others: Floats, loss: Loss, seed: int, worker: Worker, progress: OnProgress
) -> Tuning:
    fold_of = np.random.default_rng(seed).permutation(len(pairs.photos))[pairs.links[:, 0]] % _FOLDS
    figures: dict[float, list[Quality]] = {strength: [] for strength in (0, *_STRENGTHS)}
    for fold in range(_FOLDS):
        progress(Progress("Learning descriptions", fold, _FOLDS + 1, "fit"))
        fitted = worker.call(partial(fit_residuals, pairs.only(fold_of != fold), loss, seed))
        for strength, own in figures.items():
            own.append(quality(pairs.only(fold_of == fold), _heads(fitted, strength), others))
    chosen = max(figures, key=lambda strength: _sure_gain(figures[0], figures[strength]))
    if chosen:
        fitted = worker.call(partial(fit_residuals, pairs, loss, seed))
    progress(Progress("Learning descriptions", _FOLDS + 1, _FOLDS + 1, "fit"))
    before, after = mean_quality(figures[0]), mean_quality(figures[chosen])
    return Tuning(_heads(fitted, chosen), before, after, fitted)


def _sure_gain(before: list[Quality], after: list[Quality]) -> float:
    """The mean gain over the folds, less its standard error."""
    gains = np.array([new.overall - old.overall for old, new in zip(before, after, strict=True)])
    return float(gains.mean() - gains.std(ddof=1) / np.sqrt(len(gains)))


def _heads(fitted: Fitted, strength: float) -> Heads:
    if not strength:
        return Heads()
    image, text = (np.eye(len(r), dtype=np.float32) + strength * r for r in fitted.arrays)
    return Heads(image=image, text=text)
