"""The losses against worked values and open_clip's own. A script, to keep torch apart."""

import open_clip
import torch
from torch.nn.functional import normalize

from searchlite.train import losses


def close(actual, expected, tolerance=1e-5):
    assert abs(float(actual) - float(expected)) < tolerance, (actual, expected)


logits, diagonal = torch.tensor([[0.9, 0.2], [0.1, 0.8]]) / 0.5, torch.eye(2, dtype=torch.bool)
close(losses.cross_entropy(logits, diagonal), 0.2204, 5e-5)
close(losses.cross_entropy(logits.T, diagonal), 0.2236, 5e-5)
close(losses.info_nce(logits, diagonal), 0.2220, 5e-5)

torch.manual_seed(0)
u, v = normalize(torch.randn(2, 6, 8), dim=2)
diagonal, scale, bias = torch.eye(6, dtype=torch.bool), torch.tensor(10.0), torch.tensor(-3.0)
close(losses.info_nce(10 * u @ v.T, diagonal), open_clip.loss.ClipLoss()(u, v, scale))
close(losses.sigmoid(10 * u @ v.T - 3, diagonal), open_clip.loss.SigLipLoss()(u, v, scale, bias))

# Two photos with one caption are not each other's negatives.
close(losses.info_nce(torch.tensor([[3.0], [1.0]]), torch.ones(2, 1, dtype=torch.bool)), 0)

# Each view has its twin at cosine 1 and two others at 0: -log(e² / (e² + 2)).
close(losses.nt_xent(torch.eye(2), torch.eye(2), 0.5), 0.239545)
