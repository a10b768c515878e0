"""Fits the image and text heads to caption pairs. Runs in a worker process."""

import copy
import math

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize, pad

from searchlite.model.heads import Heads
from searchlite.progress import OnProgress, Progress
from searchlite.train import losses
from searchlite.train.job import Fitted, Job
from searchlite.train.metrics import quality
from searchlite.vectors import Floats, Ids

_BATCH = 384
_OTHERS_PER_BATCH = 192
_MIN_STEPS = 200
_MAX_STEPS = 1200
_CHECK_EVERY = 20
_PATIENCE = 3
# More texts than this cover so much that the text head may as well apply to all.
_MAX_SCOPE = 4096
# Any colder, and a few photos are told apart by margins too thin to hold for new ones.
_TEMPERATURES = (0.02, 0.5)
_RATE = 2e-3
_VARIATION = 2.0

# What each head pays for moving ordinary searches, against the loss summed over all pairs.
# Every search goes through the image head, while the text head has its scope.
_TEXT_STIFFNESS = 3.0
_IMAGE_STIFFNESS = 3000.0
# Added to each direction's variance, as a share of the mean: no direction is wholly free.
_TEXT_RIDGE = 0.03
_IMAGE_RIDGE = 0.3
# An uncaptioned photo this far along from an average photo to a caption's own photos may well
# show the same thing, and so is no negative for it.
_KINSHIP = 0.8


class _Model(torch.nn.Module):
    """Residual heads, measured by how far they move the reference phrases' scores."""

    def __init__(self, job: Job) -> None:
        super().__init__()
        width = job.anchors.shape[1]
        anchors = torch.tensor(job.anchors)
        narrow = len(job.pairs.texts) <= _MAX_SCOPE
        self.scope = np.vstack([job.anchors.mean(0), job.pairs.texts]) if narrow else None
        variances, self.axes = torch.linalg.eigh(anchors.T @ anchors / len(anchors))
        # Along the anchors' principal axes, scaling by these makes the penalty a plain norm,
        # which also conditions the descent.
        self.text_ease = (variances * width + _TEXT_RIDGE).rsqrt()
        self.image_ease = (variances * width + _IMAGE_RIDGE).rsqrt()
        self.text = torch.nn.Parameter(torch.zeros(width, width))
        self.image = torch.nn.Parameter(torch.zeros(width, width))
        self.log_temperature = torch.nn.Parameter(torch.tensor(math.log(1.5 * _TEMPERATURES[0])))
        self.threshold = torch.nn.Parameter(torch.tensor(float(np.mean(job.bar))))

    def turned(self, vectors: Floats) -> Tensor:
        return torch.matmul(torch.tensor(vectors), self.axes)

    def texts(self, turned: Tensor) -> Tensor:
        return normalize(turned + (turned * self.text_ease) @ self.text, dim=1)

    def photos(self, turned: Tensor) -> Tensor:
        return normalize(turned + (turned @ self.image) * self.image_ease, dim=1)

    def temperature(self) -> Tensor:
        return self.log_temperature.exp().clamp(*_TEMPERATURES)

    def drift(self) -> Tensor:
        text, image = self.text.square().sum(), self.image.square().sum()
        return _TEXT_STIFFNESS * text + _IMAGE_STIFFNESS * image

    @torch.no_grad()
    def heads(self) -> Heads:
        def head(residual: Tensor) -> Floats:
            return np.asarray(torch.eye(len(residual)) + self.axes @ residual @ self.axes.T)

        image, text = self.image * self.image_ease, self.text_ease[:, None] * self.text
        return Heads(image=head(image), text=head(text), scope=self.scope)


class _Trainer:
    def __init__(self, job: Job) -> None:
        self.job, self.model = job, _Model(job)
        self.losses: list[float] = []
        self._random = np.random.default_rng(job.seed)
        self._photos = self.model.turned(job.pairs.photos)
        self._texts = self.model.turned(job.pairs.texts)
        self._others = self.model.turned(job.others)
        self._centres, self._kinship = self._families()
        links = torch.tensor(job.pairs.links[~job.held_out])
        shared = links[torch.bincount(links[:, 1])[links[:, 1]] > 2][:5000]
        self._differences = self._photos[shared[:, 0]] - self._centres[shared[:, 1]]
        self._rates = [_RATE, _RATE / 10, 1e-2, 1e-3]
        parameters = [[parameter] for parameter in self.model.parameters()]
        self._optimiser = torch.optim.Adam([{"params": p} for p in parameters], fused=True)

    def step(self, links: Ids, pace: float) -> None:
        for group, rate in zip(self._optimiser.param_groups, self._rates, strict=True):
            group["lr"] = rate * pace
        loss = self._loss(links)
        self._optimiser.zero_grad()
        (loss + self.model.drift() / len(links)).backward()  # type: ignore[no-untyped-call]
        self._optimiser.step()
        self.losses.append(loss.item())

    def _loss(self, links: Ids) -> Tensor:
        batch = links[self._sample(len(links), _BATCH)]
        photos, texts = np.unique(batch[:, 0]), np.unique(batch[:, 1])
        others = self._others[self._sample(len(self._others), _OTHERS_PER_BATCH)]
        model = self.model
        cosines = (
            model.photos(torch.cat([self._varied(photos), others]))
            @ model.texts(self._texts[texts]).T
        )

        # Every known pair in the batch is a positive, whether or not it was drawn.
        inside = links[np.isin(links[:, 0], photos) & np.isin(links[:, 1], texts)]
        positive = torch.zeros(cosines.shape, dtype=torch.bool)
        positive[np.searchsorted(photos, inside[:, 0]), np.searchsorted(texts, inside[:, 1])] = True
        kin = others @ self._centres[texts].T > self._kinship[texts]
        cosines = cosines.masked_fill(pad(kin, (0, 0, len(photos), 0)), -1)

        if self.job.loss == "sigmoid":
            return losses.sigmoid((cosines - model.threshold) / model.temperature(), positive)
        # One more text, which stands for all that the captions do not cover.
        bar = pad(torch.tensor(self.job.bar[photos]), (0, len(others)))[:, None]
        logits = torch.cat([cosines, bar], 1) / model.temperature()
        return losses.info_nce(logits, pad(positive, (0, 1)))

    def _varied(self, photos: Ids) -> Tensor:
        """Each photo as it might have been taken another time.

        Photos that share a caption differ in light, angle and background. Lending those
        differences around teaches the heads to ignore them, from only a few photos each.
        """
        if not len(self._differences):
            return self._photos[photos]
        lent = self._differences[self._random.integers(len(self._differences), size=len(photos))]
        signs = torch.tensor(self._random.standard_normal((len(photos), 1), np.float32))
        return self._photos[photos] + _VARIATION * signs * lent

    def _sample(self, count: int, size: int) -> Ids:
        return self._random.choice(count, min(count, size), replace=False)

    def _families(self) -> tuple[Tensor, Tensor]:
        """Each text's mean photo, and the product with it above which a photo is kin to them."""
        photos, texts = torch.tensor(self.job.pairs.links).T
        counts = torch.bincount(texts, minlength=len(self._texts)).clamp_min(1)
        sums = torch.zeros_like(self._texts).index_add(0, texts, self._photos[photos])
        centres = sums / counts[:, None]
        # The mean cosine between two of a text's photos; with one photo there is none to take.
        own = (sums.square().sum(1) - counts) / (counts * (counts - 1)).clamp_min(1)
        own[counts == 1] = 1
        average = centres @ torch.cat([self._photos, self._others]).mean(0)
        return centres, torch.lerp(average, own, _KINSHIP)


def fit(job: Job, progress: OnProgress) -> Fitted:
    trainer, links = _Trainer(job), job.pairs.links
    before_held_out = _stop_early(trainer, progress) if job.held_out.any() else None
    # Every pair has something to teach, so the held-out ones join for the settling.
    steps = max(_MIN_STEPS, len(trainer.losses) // 4)
    for step in range(steps):
        trainer.step(links, pace=1 - step / steps)
        progress(Progress("Training on all pairs", step + 1, steps, "step"))
    heads = trainer.model.heads()
    return Fitted(
        heads, before_held_out or heads, trainer.losses, trainer.model.temperature().item()
    )


def _stop_early(trainer: _Trainer, progress: OnProgress) -> Heads:
    job, model = trainer.job, trainer.model
    links, held_out = job.pairs.links[~job.held_out], job.pairs.only(job.held_out)
    best, best_state, waited = -1.0, {}, 0
    for step in range(1, _MAX_STEPS + 1):
        trainer.step(links, pace=1)
        progress(Progress("Training", step, _MAX_STEPS, "step"))
        if step % _CHECK_EVERY == 0:
            score, waited = quality(held_out, model.heads()).overall, waited + 1
            if score > best + 0.1:
                best, best_state, waited = score, copy.deepcopy(model.state_dict()), 0
            elif waited >= _PATIENCE:
                break
    progress(Progress("Training", _MAX_STEPS, _MAX_STEPS, "step"))
    model.load_state_dict(best_state)
    return model.heads()
