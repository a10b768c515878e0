"""Token merging: patches that look alike and draw little attention go on as one."""

from typing import Any

import numpy as np
import openvino.opset13 as op

from searchlite.convert.int8.layers import Node, as_bytes, constant, norm, normed_linear
from searchlite.convert.int8.weights import Linear, rotation
from searchlite.vectors import Floats

# Enough directions to tell tokens apart, and few enough to compare all pairs cheaply.
_LIKENESS_WIDTH = 128
_NEVER = 1e9


def likeness_of(layer_norm: Any, stream: Floats) -> Linear:
    """A random projection of what the block's MLP reads, which keeps the angles between tokens."""
    directions = rotation(len(stream))[:_LIKENESS_WIDTH]
    return Linear(directions, np.zeros_like(directions[:, 0])).after(layer_norm).reading(stream)


def merge(x: Node, sizes: Node, weights: Node, likeness: Linear, kept: int) -> tuple[Node, Node]:
    """`kept` tokens in place of `x`, and how many patches each stands for, [1, 1, kept]."""
    count = x.shape[1]
    # [1, 1, count]: the attention that each token gets, from all patches.
    drawn = op.matmul(sizes, op.reduce_mean(weights, [1], False), False, False) + constant(1e-6)
    # The ramp breaks ties, which a flat area of a picture has everywhere.
    drawn = drawn * constant(1 + np.arange(count) * 1e-6)
    own = op.transpose(drawn, [0, 2, 1])

    looks = op.normalize_l2(normed_linear(as_bytes(norm(x)), likeness), [2], 1e-12, "add")
    distance = constant(1) - op.matmul(looks, looks, False, True)
    # Ward's cost of joining a token to another. It may only join one that draws more attention,
    # so that of two twins one survives.
    cost = op.select(
        op.greater(drawn, own), distance * drawn * own / (drawn + own), constant(_NEVER)
    )
    survivors = op.topk(op.reduce_min(cost, [0, 2], False), kept, 0, "max", "index").output(1)

    nearest = op.topk(op.gather(distance, survivors, 2), 1, 2, "min", "none").output(1)
    places = op.constant(np.arange(kept, dtype=np.int32))
    groups = op.convert(op.equal(nearest, places), np.float32)  # [1, count, kept]
    shares = groups * own
    shares = shares / op.maximum(op.reduce_sum(shares, [1], True), constant(1e-12))
    return op.matmul(shares, x, True, False), op.matmul(sizes, groups, False, False)
