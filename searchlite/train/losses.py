"""The contrastive losses. `logits` are cosines over the temperature, [photos, texts]."""

import torch
from torch import Tensor
from torch.nn import functional


def cross_entropy(logits: Tensor, positive: Tensor) -> Tensor:
    """The mean, over positive pairs, of each one's loss against its row's negatives alone.

    With one positive in each row this is the usual cross-entropy.
    """
    rivals = logits.masked_fill(positive, -1e4).logsumexp(1, keepdim=True)
    rows, columns = positive.nonzero(as_tuple=True)
    return functional.softplus(rivals[rows, 0] - logits[rows, columns]).mean()


def info_nce(logits: Tensor, positive: Tensor) -> Tensor:
    """CLIP's loss: the mean of photo-to-text and text-to-photo."""
    return (cross_entropy(logits, positive) + cross_entropy(logits.T, positive.T)) / 2


def sigmoid(logits: Tensor, positive: Tensor) -> Tensor:
    """SigLIP's loss, in which each pair is a yes or no of its own. `logits` include the bias."""
    return -functional.logsigmoid(torch.where(positive, logits, -logits)).sum() / positive.sum()


def nt_xent(first: Tensor, second: Tensor, temperature: float) -> Tensor:
    """SimCLR's loss over the 2N views of N photos."""
    views = functional.normalize(torch.cat([first, second]), dim=1)
    itself = torch.eye(len(views), dtype=torch.bool)
    logits = (views @ views.T / temperature).masked_fill(itself, -torch.inf)
    return functional.cross_entropy(logits, torch.arange(len(views)).roll(len(first)))
