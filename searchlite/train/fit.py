"""Fits names' vectors, and the heads' residuals, to caption pairs. Runs in a worker process."""

import math
from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize, pad

from searchlite.progress import OnProgress, Progress
from searchlite.train import losses
from searchlite.train.job import Fitted, Loss, NameJob
from searchlite.train.metrics import Pairs
from searchlite.vectors import Ids

# Any colder, and a few photos are told apart by margins too thin to hold for new ones.
_TEMPERATURE = 0.02

_NAME_BATCH, _OTHERS_PER_BATCH = 384, 192
_NAME_STEPS, _NAME_EPOCHS, _MOST_STEPS = 200, 20, 1200
_NAME_RATE = 4e-3
_NAME_STIFFNESS = 0.1
_VARIATION = 2.0
# An uncaptioned photo this far along from an average photo to a name's own photos may well show
# the same thing, and so is no negative for it.
_KINSHIP = 0.8

# The towers saw billions of sentences, so a few hundred more may move them only a little.
_SENTENCE_BATCH, _SENTENCE_STEPS, _SENTENCE_RATE, _SENTENCE_STIFFNESS = 1024, 60, 3e-4, 0.5


def fit_residuals(pairs: Pairs, loss: Loss, seed: int) -> Fitted:
    photos, texts = torch.tensor(pairs.photos), torch.tensor(pairs.texts)
    image, text = (torch.zeros(2 * photos.shape[1:], requires_grad=True) for _ in range(2))
    random = np.random.default_rng(seed)
    own = (photos[pairs.links[:, 0]] * texts[pairs.links[:, 1]]).sum(1).mean()

    def step() -> tuple[Tensor, Tensor]:
        rows, columns, positive = _batch(pairs.links, _SENTENCE_BATCH, random)
        seen, said = photos[rows], texts[columns]
        cosines = normalize(seen + seen @ image, dim=1) @ normalize(said + said @ text, dim=1).T
        drift = _SENTENCE_STIFFNESS * (image.square().sum() + text.square().sum())
        if loss == "sigmoid":  # with no competition, each of many negatives needs more room
            logits = (cosines - own) / _TEMPERATURE
            return losses.sigmoid(logits - math.log(len(columns)) / 2, positive), drift
        return losses.info_nce(cosines / _TEMPERATURE, positive), drift

    history = list(_descend([image, text], _SENTENCE_RATE, _SENTENCE_STEPS, step))
    return Fitted([image.detach().numpy(), text.detach().numpy()], history, _TEMPERATURE)


def fit_names(job: NameJob, progress: OnProgress) -> Fitted:
    names, history = _Names(job), []
    steps = min(max(_NAME_STEPS, _NAME_EPOCHS * len(job.pairs.links) // _NAME_BATCH), _MOST_STEPS)
    for value in _descend([names.shift], _NAME_RATE, steps, names.step):
        history.append(value)
        progress(Progress("Learning names", len(history), steps, "step"))
    return Fitted([names.vectors(slice(None)).detach().numpy()], history, _TEMPERATURE)


class _Names:
    """Each name starts as the text tower reads it, and is free to move."""

    def __init__(self, job: NameJob) -> None:
        self._job, self._random = job, np.random.default_rng(job.seed)
        self._photos, self._texts = torch.tensor(job.pairs.photos), torch.tensor(job.pairs.texts)
        self._others, self._free = torch.tensor(job.others), torch.tensor(~job.fixed)[:, None]
        self.shift = torch.zeros_like(self._texts, requires_grad=True)
        self._centres, self._kinship = self._families()
        links = torch.tensor(job.pairs.links)
        shared = links[torch.bincount(links[:, 1])[links[:, 1]] > 2][:5000]
        self._differences = self._photos[shared[:, 0]] - self._centres[shared[:, 1]]

    def vectors(self, chosen: Ids | slice) -> Tensor:
        return normalize(self._texts[chosen] + self._free[chosen] * self.shift[chosen], dim=1)

    def step(self) -> tuple[Tensor, Tensor]:
        job = self._job
        rows, columns, positive = _batch(job.pairs.links, _NAME_BATCH, self._random)
        others = self._others[_sample(len(self._others), _OTHERS_PER_BATCH, self._random)]
        names = self.vectors(columns)
        cosines = normalize(torch.cat([self._varied(rows), others]), dim=1) @ names.T
        kin = others @ self._centres[columns].T > self._kinship[columns]
        cosines = cosines.masked_fill(pad(kin, (0, 0, len(rows), 0)), -1)
        positive = pad(positive, (0, 0, 0, len(others)))

        # A rejected photo is a negative for its own name alone, and in every batch.
        refused = job.rejected[np.isin(job.rejected[:, 1], columns)]
        own = torch.tensor(refused[:, 1:] == columns)
        hard = (self._photos[refused[:, 0]] @ names.T).masked_fill(~own, -1)
        cosines, positive = torch.cat([cosines, hard]), pad(positive, (0, 0, 0, len(hard)))

        drift = _NAME_STIFFNESS * self.shift[columns].square().sum() / positive.sum()
        if job.loss == "sigmoid":
            return losses.sigmoid((cosines - job.bar) / _TEMPERATURE, positive), drift
        # One more text, which stands for all that the names do not cover.
        logits = pad(cosines, (0, 1), value=job.bar) / _TEMPERATURE
        return losses.info_nce(logits, pad(positive, (0, 1))), drift

    def _varied(self, rows: Ids) -> Tensor:
        """Each photo as it might have been taken another time.

        Photos that share a name differ in light, angle and background. Lending those differences
        around teaches the names to ignore them, from only a few photos each.
        """
        if not len(self._differences):
            return self._photos[rows]
        lent = self._differences[self._random.integers(len(self._differences), size=len(rows))]
        signs = torch.tensor(self._random.standard_normal((len(rows), 1), np.float32))
        return self._photos[rows] + _VARIATION * signs * lent

    def _families(self) -> tuple[Tensor, Tensor]:
        """Each text's mean photo, and the product with it above which a photo is kin to them."""
        photos, texts = torch.tensor(self._job.pairs.links).T
        counts = torch.bincount(texts, minlength=len(self._texts)).clamp_min(1)
        sums = torch.zeros_like(self._texts).index_add(0, texts, self._photos[photos])
        centres = sums / counts[:, None]
        # The mean cosine between two of a text's photos; with one photo there is none to take.
        own = (sums.square().sum(1) - counts) / (counts * (counts - 1)).clamp_min(1)
        own[counts == 1] = 1
        average = centres @ torch.cat([self._photos, self._others]).mean(0)
        return centres, torch.lerp(average, own, _KINSHIP)


def _descend(
    parameters: list[Tensor], rate: float, steps: int, step: Callable[[], tuple[Tensor, Tensor]]
) -> Iterator[float]:
    """Adam, at a rate that falls to 0. `step` gives a loss and a penalty; this yields the loss."""
    optimiser = torch.optim.Adam(parameters, fused=True)
    for done in range(steps):
        optimiser.param_groups[0]["lr"] = rate * (1 - done / steps)
        loss, penalty = step()
        optimiser.zero_grad()
        (loss + penalty).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        yield loss.item()


def _batch(links: Ids, size: int, random: np.random.Generator) -> tuple[Ids, Ids, Tensor]:
    """Some photos, some texts, and which of them belong together, drawn as a pair or not."""
    drawn = links[_sample(len(links), size, random)]
    photos, texts = np.unique(drawn[:, 0]), np.unique(drawn[:, 1])
    inside = links[np.isin(links[:, 0], photos) & np.isin(links[:, 1], texts)]
    positive = torch.zeros(len(photos), len(texts), dtype=torch.bool)
    positive[np.searchsorted(photos, inside[:, 0]), np.searchsorted(texts, inside[:, 1])] = True
    return photos, texts, positive


def _sample(count: int, size: int, random: np.random.Generator) -> Ids:
    return random.choice(count, min(count, size), replace=False)
