"""Writes a tiny random checkpoint. A script, so that torch stays out of the tests' process."""

import io
import sys
from pathlib import Path

import sentencepiece
import torch
from transformers import SiglipConfig, SiglipImageProcessor, SiglipModel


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
    (folder / "tokenizer.model").write_bytes(vocabulary.getvalue())


if __name__ == "__main__":
    for seed, name in enumerate(("tiny", "other")):
        write_siglip(Path(sys.argv[1], name), seed)
