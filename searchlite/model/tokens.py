"""Text to token ids, as each model was trained."""

import html
import json
import string
import unicodedata
from collections.abc import Callable
from pathlib import Path

import numpy as np

from searchlite.vectors import Ids

Tokenize = Callable[[str], Ids]
TOKENIZER_FILES = {"tokenizer.model", "tokenizer.json", "cleaning.json"}

_PUNCTUATION = str.maketrans("_", " ", string.punctuation.replace("_", ""))


def clean(text: str) -> str:
    """SigLIP's tokenizer leaves this step out, which costs five points of recall."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_PUNCTUATION).lower().split())


def load_tokenizer(folder: Path, context: int) -> Tokenize:
    return _siglip(folder, context) if (folder / "tokenizer.model").exists() else _open_clip(folder)


def _siglip(folder: Path, context: int) -> Tokenize:
    from sentencepiece import SentencePieceProcessor

    # As bytes: SentencePiece cannot open a non-ASCII path on Windows.
    pieces = SentencePieceProcessor(model_proto=(folder / "tokenizer.model").read_bytes())
    end = pieces.eos_id()
    # The first SigLIP pads with its end token, whatever its vocabulary offers.
    padding = pieces.pad_id() if pieces.get_piece_size() > 250_000 else end

    def tokenize(text: str) -> Ids:
        ids = pieces.encode(clean(text).encode(errors="replace"))[: context - 1]
        return np.array([*ids, end] + [padding] * (context - 1 - len(ids)), np.int64)

    return tokenize


def _open_clip(folder: Path) -> Tokenize:
    import ftfy
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_str((folder / "tokenizer.json").read_text("utf-8"))
    cleanings: dict[str, Callable[[str], str]] = {
        "canonicalize": clean,
        "lower": str.lower,
        "whitespace_underscore": lambda text: text.replace("_", " "),
    }
    cleaning = cleanings.get(json.loads((folder / "cleaning.json").read_bytes()), str)

    def tokenize(text: str) -> Ids:
        mended = html.unescape(html.unescape(ftfy.fix_text(text)))
        return np.array(tokenizer.encode(" ".join(cleaning(mended).split())).ids, np.int64)

    return tokenize
