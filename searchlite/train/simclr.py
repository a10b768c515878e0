"""Fits the photo-to-photo head to pairs of views. Runs in a worker process."""

import torch
from torch import nn

from searchlite.progress import OnProgress, Progress
from searchlite.train.job import Fitted
from searchlite.train.losses import nt_xent
from searchlite.vectors import Floats

TEMPERATURE = 0.1
_STEPS = 150
_BATCH = 256
_STIFFNESS = 0.01


def fit(views: Floats, seed: int, progress: OnProgress) -> Fitted:
    """`views` is [photos, 2, width]."""
    torch.manual_seed(seed)
    data, width = torch.tensor(views), views.shape[2]
    centre = data.mean((0, 1))
    residual = nn.Parameter(torch.zeros(width, width))
    projector = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width))
    optimiser = torch.optim.Adam(
        [{"params": [residual], "lr": 1e-3}, {"params": projector.parameters(), "lr": 1e-5}]
    )
    losses = []
    for step in range(_STEPS):
        batch = data[torch.randperm(len(data))[:_BATCH]]
        tuned = batch + batch @ residual - centre
        # The projector starts near the identity and learns slowly. On a few hundred photos a free
        # one would do all the learning, and it is thrown away.
        projected = tuned + 0.1 * projector(tuned)
        loss = nt_xent(projected[:, 0], projected[:, 1], TEMPERATURE)
        optimiser.zero_grad()
        (loss + _STIFFNESS * residual.square().sum()).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        losses.append(loss.item())
        progress(Progress("Training", step + 1, _STEPS, "step"))
    return Fitted([(torch.eye(width) + residual).detach().numpy()], losses, TEMPERATURE)
