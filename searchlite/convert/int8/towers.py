"""SigLIP's two towers as int8 OpenVINO models."""

from typing import Any

import numpy as np
import openvino as ov
import openvino.opset13 as op

from searchlite.convert.int8.layers import (
    Node,
    attention,
    constant,
    feed_forward,
    float_linear,
    norm,
)
from searchlite.convert.int8.weights import Linear, array, image_block, rotation, text_block
from searchlite.vectors import Floats


def suits(model: Any) -> bool:
    """Whether an open_clip model is built like SigLIP."""
    trunk, text = getattr(model.visual, "trunk", None), getattr(model, "text", None)
    return (
        type(trunk).__name__ == "VisionTransformer"
        and getattr(trunk, "global_pool", None) == "map"
        and not getattr(trunk, "num_prefix_tokens", 1)
        and getattr(text, "pool_type", None) == "last"
        and hasattr(getattr(text, "text_projection", None), "bias")
    )


def image_tower(trunk: Any, mean: Floats, deviation: Floats) -> Any:
    """Bytes [1, side, side, 3] to a vector."""
    side, patch = trunk.patch_embed.img_size[0], trunk.patch_embed.patch_size[0]
    stream = rotation(trunk.embed_dim)
    pixels = op.parameter([1, side, side, 3], np.uint8)
    scaled = (op.convert(pixels, np.float32) - constant(255 * mean)) / constant(255 * deviation)
    grid = op.reshape(scaled, [side // patch, patch, side // patch, patch * 3], False)
    patches = op.reshape(op.transpose(grid, [0, 2, 1, 3]), [1, -1, patch * patch * 3], False)
    kernel = array(trunk.patch_embed.proj.weight.permute(0, 2, 3, 1).flatten(1))
    embed = Linear(kernel, array(trunk.patch_embed.proj.bias + trunk.pos_embed))
    x = float_linear(patches, embed.writing(stream))

    for depth, block in enumerate(image_block(b).rotated(stream) for b in trunk.blocks):
        # Rounding this one layer costs more than rounding all the others together.
        x = feed_forward(attention(x, block), block, sensitive=depth == 0)
    return ov.Model([_attention_pool(x, trunk, stream)], [pixels])


def _attention_pool(x: Node, trunk: Any, stream: Floats) -> Node:
    """The pool's query is constant, so its keys and values need not be made for every token."""
    pool, width = trunk.attn_pool, trunk.embed_dim
    key, value = Linear.of(pool.kv).after(trunk.norm).reading(stream).split(2)
    query = array(pool.q(pool.latent)).reshape(pool.num_heads, 1, -1) * pool.scale
    probes = query @ key.weight.reshape(pool.num_heads, -1, width)  # [heads, 1, width]

    tokens = norm(x)
    logits = op.matmul(constant(probes[None, :, 0]), tokens, False, True)
    weights = op.softmax(logits, 2)
    gathered = op.reshape(op.matmul(weights, tokens, False, False), [-1, 1, width], False)
    by_head = constant(value.weight.reshape(pool.num_heads, -1, width))
    values = op.reshape(op.matmul(gathered, by_head, False, True), [1, width], False)
    pooled = float_linear(values + constant(value.bias), Linear.of(pool.proj))
    hidden = op.gelu(float_linear(norm(pooled), Linear.of(pool.mlp.fc1).after(pool.norm)), "tanh")
    return pooled + float_linear(hidden, Linear.of(pool.mlp.fc2))


def text_tower(tower: Any) -> Any:
    """Token ids [1, context] to a vector."""
    stream = rotation(tower.width)
    ids = op.parameter([1, tower.context_length], np.int64)
    table = array(tower.token_embedding.weight)
    scales = np.maximum(np.abs(table).max(1, keepdims=True), 1e-12) / 127
    rows = op.gather(op.constant(np.rint(table / scales).astype(np.int8)), ids, 0)
    words = op.convert(rows, np.float32) * op.gather(constant(scales), ids, 0)
    x = float_linear(words, Linear(stream.T, array(tower.positional_embedding) @ stream))

    *blocks, last = (text_block(b).rotated(stream) for b in tower.transformer.resblocks)
    for block in blocks:
        x = feed_forward(attention(x, block), block)
    # Only the last position is read out.
    x = feed_forward(op.gather(attention(x, last), [tower.context_length - 1], 1), last)
    head = Linear.of(tower.text_projection).after(tower.ln_final).reading(stream)
    return ov.Model([op.squeeze(float_linear(norm(x), head), 1)], [ids])
