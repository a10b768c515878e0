"""Reads a checkpoint in open_clip's own layout, and its tokenizer."""

import json
from pathlib import Path
from typing import Any

import open_clip
from tokenizers import Regex, Tokenizer, models, pre_tokenizers, processors

from searchlite.errors import SearchliteError
from searchlite.model.tokens import load_tokenizer


def repository_of(name: str) -> str:
    """Where on the hub a model is, which may be named as open_clip does."""
    architecture, _, tag = name.replace("/", ":").partition(":")
    if ":" not in name and architecture not in open_clip.list_models():
        return name
    if repository := open_clip.get_pretrained_cfg(architecture, tag).get("hf_hub"):
        return "/".join(repository.split("/")[:2])
    tags = ", ".join(open_clip.list_pretrained_tags_by_model(architecture)) or "none"
    raise SearchliteError(
        f"open_clip has no {name} on the hub. Its tags for {architecture}: {tags}."
    )


def load_open_clip(folder: Path, weights: Path) -> Any:
    if b"trust_remote_code" in (folder / "open_clip_config.json").read_bytes():
        raise SearchliteError(f"The model in {folder} asks to run its own code. Choose another.")
    # Left to itself, open_clip might pick a pickle from the folder.
    model = open_clip.create_model(f"local-dir:{folder}", load_weights=False, pretrained_text=False)
    open_clip.load_checkpoint(model, str(weights))
    return model.eval().requires_grad_(False)


def write_tokenizer(folder: Path, target: Path) -> None:
    """In the `tokenizers` library's format, which loads without torch."""
    original = open_clip.get_tokenizer(f"local-dir:{folder}")
    if isinstance(original, open_clip.SimpleTokenizer):
        tokenizer, padding = _clip_bpe(original), 0
    else:
        tokenizer, padding = original.tokenizer.backend_tokenizer, original.pad_token_id
    tokenizer.enable_truncation(original.context_length)
    tokenizer.enable_padding(length=original.context_length, pad_id=padding)
    cleaning = original.clean_fn.__name__.removeprefix("_clean_")
    (target / "tokenizer.json").write_text(tokenizer.to_str(), "utf-8")
    (target / "cleaning.json").write_text(json.dumps(cleaning))

    ours, sample = load_tokenizer(target, original.context_length), "A Dog's 2 사진_here!"
    if ours(sample).tolist() != original([sample])[0].tolist():
        raise SearchliteError(
            "This model's tokenizer has options that are not supported. Choose another."
        )


def _clip_bpe(original: Any) -> Any:
    tokenizer = Tokenizer(
        models.BPE(original.encoder, list(original.bpe_ranks), end_of_word_suffix="</w>")
    )
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(original.pat.pattern), "removed", invert=True),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    ends = [("start", original.sot_token_id), ("end", original.eot_token_id)]
    tokenizer.post_processor = processors.TemplateProcessing("start $A end", special_tokens=ends)
    return tokenizer
