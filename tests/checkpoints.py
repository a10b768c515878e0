"""Writes tiny random checkpoints, and open_clip's output. A script, to keep torch apart."""

import io
import json
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import open_clip
import sentencepiece
import torch
from safetensors.torch import save_file
from support import PICTURES, TEXTS
from transformers import SiglipConfig, SiglipImageProcessor, SiglipModel

from searchlite.convert.siglip_layout import load_siglip
from searchlite.model.tokens import load_tokenizer


def write_siglip(folder, seed):
    torch.manual_seed(seed)
    tower = {
        "hidden_size": 64,
        "intermediate_size": 128,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
    }
    config = SiglipConfig(
        vision_config=tower | {"image_size": 32, "patch_size": 8},
        text_config=tower | {"vocab_size": 300, "max_position_embeddings": 32},
    )
    model = SiglipModel(config)
    with torch.no_grad():
        model.logit_scale.fill_(3)
    model.save_pretrained(folder)
    SiglipImageProcessor(size={"height": 32, "width": 32}, resample=2).save_pretrained(folder)
    vocabulary = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["the quick brown fox jumps over a lazy dog", "고양이 강아지"]),
        model_writer=vocabulary,
        vocab_size=300,
        hard_vocab_limit=False,
        byte_fallback=True,
        minloglevel=2,
    )
    (folder / "spiece.model").write_bytes(vocabulary.getvalue())


TEXT = {"context_length": 16, "vocab_size": 49408, "width": 32, "heads": 2, "layers": 1}
VISION = {
    "vit": ({"image_size": 32, "patch_size": 8, "width": 64, "layers": 2}, "shortest"),
    "coca": (
        {"image_size": 32, "patch_size": 8, "width": 64, "layers": 1}
        | {"attentional_pool": True, "attn_pooler_heads": 2, "output_tokens": True},
        "shortest",
    ),
    "resnet": ({"image_size": 64, "width": 8, "layers": [1, 1, 1, 1]}, "longest"),
}


def write_open_clip(folder, vision, fit):
    folder.mkdir()
    config = {"embed_dim": 64, "quick_gelu": True, "vision_cfg": vision, "text_cfg": TEXT}
    kind, more = open_clip.CLIP, {}
    if "attentional_pool" in vision:
        config["text_cfg"] = TEXT | {"width": 64, "embed_cls": True, "output_tokens": True}
        config["multimodal_cfg"] = TEXT | {"width": 64}
        kind, more = open_clip.CoCa, {"custom_text": True}
    whole = {"model_cfg": config | more, "preprocess_cfg": {"resize_mode": fit}}
    (folder / "open_clip_config.json").write_text(json.dumps(whole))
    save_file(kind(**config).state_dict(), folder / "open_clip_model.safetensors")

    model, _, preprocess = open_clip.create_model_and_transforms(f"local-dir:{folder}")
    tokens = open_clip.get_tokenizer(f"local-dir:{folder}")(TEXTS)
    with torch.no_grad():
        photos = model.eval().encode_image(torch.stack([preprocess(p) for p in PICTURES]))
        np.savez(folder.with_suffix(".npz"), photos=photos, texts=model.encode_text(tokens))


def write_expected_siglip(folder):
    model, processor = load_siglip(folder), SiglipImageProcessor.from_pretrained(folder)
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copy(folder / "spiece.model", Path(scratch, "tokenizer.model"))
        tokenize = load_tokenizer(Path(scratch), 32)
    tokens = torch.tensor(np.array([tokenize(text) for text in TEXTS]))
    photos = model.encode_image(processor(PICTURES, return_tensors="pt")["pixel_values"])
    np.savez(folder.with_suffix(".npz"), photos=photos, texts=model.encode_text(tokens))


if __name__ == "__main__":
    root = Path(sys.argv[1])
    write_siglip(root / "tiny", seed=0)
    write_expected_siglip(root / "tiny")
    for name, (vision, fit) in VISION.items():
        write_open_clip(root / name, vision, fit)
