"""A transformer's layers as OpenVINO nodes. Activations are [1, tokens, channels]."""

from typing import Any

import numpy as np
import openvino.opset13 as op
from numpy.typing import ArrayLike

from searchlite.convert.int8.weights import Block, Linear

Node = Any

# After layer norm and rotation the channels are close to standard normal. Clipping one value in
# 40,000 costs less than the coarser steps of a wider range would.
_NORMED_STEP = 4.2 / 128
_GELU_MINIMUM = 0.17
# The byte that stands for zero after GELU, whose outputs are seldom negative and often exactly 0.
_GELU_ZERO = 16
_CENTRE = 128
# Without VNNI, x86 adds neighbouring products in 16 bits and saturates. While two neighbouring
# weights sum to no more than this it cannot, so every processor computes the same integers.
_PAIR_LIMIT = 127


def constant(value: ArrayLike) -> Node:
    return op.constant(np.array(value, np.float32, order="C"))


def norm(x: Node) -> Node:
    return op.mvn(x, [-1], True, 1e-6, "inside_sqrt")


def float_linear(x: Node, layer: Linear) -> Node:
    return op.matmul(x, constant(layer.weight), False, True) + constant(layer.bias)


def as_bytes(x: Node, step: float = _NORMED_STEP, zero: int = _CENTRE) -> Node:
    """round(x / step) + zero, in the [1, channels, 1, tokens] layout that convolutions take."""
    low, high = constant(-zero * step), constant((255 - zero) * step)
    levels = op.fake_quantize(x, low, high, constant(0), constant(255), 256)
    return op.transpose(op.unsqueeze(levels, 1), [0, 3, 1, 2])


def _byte_product(levels: Node, layer: Linear, step: float, zero: int) -> Node:
    """As a 1x1 convolution: without VNNI, OpenVINO's integer MatMul is no faster than float32."""
    pairs = np.abs(layer.weight[:, ::2] + layer.weight[:, 1::2]).max(1)
    scale = np.maximum(np.abs(layer.weight).max(1) / 127, pairs / _PAIR_LIMIT) + 1e-12
    integers = np.rint(layer.weight / scale[:, None]).astype(np.int8)
    kernel = op.convert(op.constant(integers[:, :, None, None].copy()), np.float32)
    kernel = kernel * constant((scale * step)[:, None, None, None])
    offset = layer.bias - integers.sum(1) * scale * step * zero
    product = op.convolution(levels, kernel, [1, 1], [0, 0], [0, 0], [1, 1])
    return product + constant(offset[None, :, None, None])


def _as_tokens(x: Node) -> Node:
    return op.squeeze(op.transpose(x, [0, 2, 3, 1]), 1)


def normed_linear(levels: Node, layer: Linear, gelu: bool = False) -> Node:
    """`layer` on the bytes of a layer norm's output, whose range is known beforehand."""
    product = _byte_product(levels, layer, _NORMED_STEP, _CENTRE)
    return _as_tokens(op.gelu(product, "tanh") if gelu else product)


def _scaled_linear(x: Node, steps: Node, zero: int, layer: Linear) -> Node:
    """`layer` on activations that are rounded to a step of each token's own."""
    unbiased = Linear(layer.weight, np.zeros_like(layer.bias))
    product = _byte_product(as_bytes(x * (constant(1) / steps), 1, zero), unbiased, 1, zero)
    return _as_tokens(product) * steps + constant(layer.bias)


def attention(x: Node, block: Block) -> Node:
    """The residual stream after attention."""
    levels = as_bytes(norm(x))
    sharpness = np.float32((len(block.query.bias) // block.heads) ** -0.5)
    scaled_query = Linear(block.query.weight * sharpness, block.query.bias * sharpness)
    query, key, value = (
        op.transpose(
            op.reshape(normed_linear(levels, part), [1, 0, block.heads, -1], True), [0, 2, 1, 3]
        )
        for part in (scaled_query, block.key, block.value)
    )
    weights = op.softmax(op.matmul(query, key, False, True), 3)
    heads = op.transpose(op.matmul(weights, value, False, False), [0, 2, 1, 3])
    joined = op.reshape(heads, [1, 0, -1], True)
    largest = op.maximum(op.reduce_max(op.abs(joined), [2], True), constant(1e-6))
    return x + _scaled_linear(joined, largest * constant(1 / 127), _CENTRE, block.mix)


def feed_forward(x: Node, block: Block, sensitive: bool = False) -> Node:
    """The residual stream after the MLP, whose first layer stays floating-point if `sensitive`."""
    if sensitive:
        hidden = op.gelu(float_linear(norm(x), block.expand), "tanh")
    else:
        hidden = normed_linear(as_bytes(norm(x)), block.expand, gelu=True)
    steps = op.maximum(
        op.reduce_max(hidden, [2], True) * constant(1 / (255 - _GELU_ZERO)),
        constant(_GELU_MINIMUM / _GELU_ZERO),
    )
    return x + _scaled_linear(hidden, steps, _GELU_ZERO, block.shrink)
