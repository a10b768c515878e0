"""Rewrites a transformer's weights so that 8 bits hold its activations without calibration.

A few channels of a trained transformer are far larger than the rest, and rounding to their scale
erases the others. Turning the residual stream by an orthogonal matrix spreads them over all
channels, and folds into the weights on either side, so the function is the same and costs no more.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from searchlite.vectors import Floats

# Any rotation serves; a fixed one makes every machine build the same model.
_SEED = 0


def array(tensor: Any) -> Floats:
    return np.asarray(tensor.detach().numpy(), np.float32)


@dataclass(frozen=True)
class Linear:
    weight: Floats  # [outputs, inputs]
    bias: Floats  # [outputs]

    @classmethod
    def of(cls, layer: Any) -> Self:
        return cls(array(layer.weight), array(layer.bias))

    def after(self, norm: Any) -> "Linear":
        """With the gain and offset of the layer norm before it folded in."""
        return Linear(self.weight * array(norm.weight), self.weight @ array(norm.bias) + self.bias)

    def reading(self, rotation: Floats) -> "Linear":
        """For inputs that have been turned by `rotation`."""
        return Linear(self.weight @ rotation, self.bias)

    def writing(self, rotation: Floats) -> "Linear":
        """With its outputs turned by `rotation`."""
        return Linear(rotation.T @ self.weight, self.bias @ rotation)

    def split(self, parts: int) -> list["Linear"]:
        return list(map(Linear, np.split(self.weight, parts), np.split(self.bias, parts)))


@dataclass(frozen=True)
class Block:
    """A pre-norm transformer block whose norms have no gain or offset left."""

    query: Linear
    key: Linear
    value: Linear
    mix: Linear
    expand: Linear
    shrink: Linear
    heads: int

    def rotated(self, stream: Floats) -> "Block":
        # Attention sums values head by head, so they can be turned within each head.
        within_heads = np.kron(np.eye(self.heads, dtype="f4"), rotation(len(stream) // self.heads))
        within_heads = within_heads.astype(np.float32)
        return Block(
            self.query.reading(stream),
            self.key.reading(stream),
            self.value.reading(stream).writing(within_heads),
            self.mix.reading(within_heads).writing(stream),
            self.expand.reading(stream),
            self.shrink.writing(stream),
            self.heads,
        )


def image_block(block: Any) -> Block:
    query, key, value = Linear.of(block.attn.qkv).after(block.norm1).split(3)
    mix, shrink = Linear.of(block.attn.proj), Linear.of(block.mlp.fc2)
    expand = Linear.of(block.mlp.fc1).after(block.norm2)
    return Block(query, key, value, mix, expand, shrink, block.attn.num_heads)


def text_block(block: Any) -> Block:
    joined = Linear(array(block.attn.in_proj_weight), array(block.attn.in_proj_bias))
    query, key, value = joined.after(block.ln_1).split(3)
    mix, shrink = Linear.of(block.attn.out_proj), Linear.of(block.mlp.c_proj)
    expand = Linear.of(block.mlp.c_fc).after(block.ln_2)
    return Block(query, key, value, mix, expand, shrink, block.attn.num_heads)


def rotation(width: int) -> Floats:
    """An orthogonal matrix that keeps each vector's mean, and so commutes with layer norm."""
    turn = np.eye(width)
    basis, triangle = np.linalg.qr(np.random.RandomState(_SEED).randn(width - 1, width - 1))
    turn[1:, 1:] = basis * np.sign(np.diag(triangle))
    # The reflection that swaps the first axis, which `turn` leaves alone, with (1, ..., 1).
    normal = np.full(width, width**-0.5) - np.eye(width)[0]
    swap = np.eye(width) - 2 * np.outer(normal, normal) / (normal @ normal)
    return np.asarray(swap @ turn @ swap, np.float32)
