"""Reads a checkpoint in Google's SigLIP layout into open_clip's architecture."""

import json
import re
from functools import partial
from pathlib import Path
from typing import Any

import open_clip
import torch
from safetensors.torch import load_file

Weights = dict[str, torch.Tensor]

# config.json lists only what differs from the base model.
_TOWER_DEFAULTS = {
    "hidden_size": 768,
    "intermediate_size": 3072,
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
}
_IMAGE_DEFAULTS = _TOWER_DEFAULTS | {"image_size": 224, "patch_size": 16}
_TEXT_DEFAULTS = _TOWER_DEFAULTS | {"vocab_size": 32000, "max_position_embeddings": 64}

# Applied in order to each of the checkpoint's key names.
_RENAMES = [
    (r"^vision_model\.", "visual.trunk."),
    (r"(trunk\.)embeddings\.patch_embedding", r"\1patch_embed.proj"),
    (r"(trunk\.)embeddings\.position_embedding\.weight", r"\1pos_embed"),
    (r"(trunk\.)encoder\.layers", r"\1blocks"),
    (r"(trunk\..*)layer_norm", r"\1norm"),
    (r"(trunk\..*)self_attn\.out_proj", r"\1attn.proj"),
    (r"(trunk\..*)self_attn\.qkv", r"\1attn.qkv"),
    (r"(trunk\.)post_layernorm", r"\1norm"),
    (r"(trunk\.)head\.", r"\1attn_pool."),
    (r"(attn_pool\.)probe", r"\1latent"),
    (r"(attn_pool\.)layernorm", r"\1norm"),
    (r"(attn_pool\.)attention\.out_proj", r"\1proj"),
    (r"^text_model\.embeddings\.position_embedding\.weight", "text.positional_embedding"),
    (r"^text_model\.embeddings\.", "text."),
    (r"^text_model\.encoder\.layers", "text.transformer.resblocks"),
    (r"^text_model\.final_layer_norm", "text.ln_final"),
    (r"^text_model\.head", "text.text_projection"),
    (r"(resblocks\..*)layer_norm", r"\1ln_"),
    (r"(resblocks\..*)self_attn\.qkv\.", r"\1attn.in_proj_"),
    (r"(resblocks\..*)self_attn", r"\1attn"),
    (r"(resblocks\..*)fc1", r"\1c_fc"),
    (r"(resblocks\..*)fc2", r"\1c_proj"),
]


def load_siglip(folder: Path) -> Any:
    """The open_clip model that holds the weights in `folder`, ready for inference."""
    config = json.loads((folder / "config.json").read_text("utf-8"))
    image = _IMAGE_DEFAULTS | config["vision_config"]
    text = _TEXT_DEFAULTS | config["text_config"]
    # On the meta device, so that no time goes into random weights that are then replaced.
    with torch.device("meta"):
        model = _architecture(image, text)
    model.load_state_dict(_renamed(load_file(folder / "model.safetensors")), assign=True)
    return model.float().eval().requires_grad_(False)


def _architecture(image: dict[str, Any], text: dict[str, Any]) -> Any:
    return open_clip.CustomTextCLIP(
        embed_dim=image["hidden_size"],
        init_logit_bias=0,
        vision_cfg={
            "image_size": image["image_size"],
            "timm_model_name": "vit_base_patch16_siglip_224",
            "timm_pool": "map",
            "timm_proj": "none",
            "timm_model_kwargs": {
                "img_size": image["image_size"],
                "patch_size": image["patch_size"],
                "embed_dim": image["hidden_size"],
                "depth": image["num_hidden_layers"],
                "num_heads": image["num_attention_heads"],
                "mlp_ratio": image["intermediate_size"] / image["hidden_size"],
                # timm's default is the exact GELU, which is not what SigLIP was trained with.
                "act_layer": partial(torch.nn.GELU, approximate="tanh"),
            },
        },
        text_cfg={
            "context_length": text["max_position_embeddings"],
            "vocab_size": text["vocab_size"],
            "width": text["hidden_size"],
            "heads": text["num_attention_heads"],
            "layers": text["num_hidden_layers"],
            "mlp_ratio": text["intermediate_size"] / text["hidden_size"],
            "no_causal_mask": True,
            "proj_bias": True,
            "pool_type": "last",
            "norm_kwargs": {"eps": 1e-6},
            "act_kwargs": {"approximate": "tanh"},
        },
    )


def _renamed(weights: Weights) -> Weights:
    for key in [key for key in weights if ".q_proj." in key]:
        parts = [weights.pop(key.replace("q_proj", f"{part}_proj")) for part in "qkv"]
        weights[key.replace("q_proj", "qkv")] = torch.cat(parts)
    for kind in ("weight", "bias"):
        joined = weights.pop(f"vision_model.head.attention.in_proj_{kind}")
        width = len(joined) // 3
        weights[f"vision_model.head.q.{kind}"] = joined[:width]
        weights[f"vision_model.head.kv.{kind}"] = joined[width:]

    renamed = {}
    for key, tensor in weights.items():
        name = key
        for pattern, replacement in _RENAMES:
            name = re.sub(pattern, replacement, name)
        renamed[name] = tensor
    renamed["visual.trunk.pos_embed"] = renamed["visual.trunk.pos_embed"][None]
    for scalar in ("logit_scale", "logit_bias"):
        renamed[scalar] = renamed[scalar].squeeze()
    return renamed
