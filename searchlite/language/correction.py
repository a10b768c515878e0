"""Moves Korean, Japanese and Chinese queries toward where their English would lie.

The text tower gives all texts in one of these languages a shared slant, which favours the same
few photos whatever is asked. A ridge regression on parallel phrases takes it out. The tower
also knows far more things by their English names, so a Korean query gets those added.
"""

import re
import unicodedata
from pathlib import Path

import numpy as np

from searchlite.language import dictionary
from searchlite.vectors import Floats, unit

PHRASES = Path(__file__).with_name("phrases.tsv")
SENTENCES = Path(__file__).with_name("sentences.tsv")

_HANGUL = re.compile("[\uac00-\ud7a3\u3131-\u318e]")
_KANA = re.compile("[\u3040-\u30ff]")
_HAN = re.compile("[\u3400-\u9fff]")
_LATIN = re.compile("[a-zA-Z]")
# One syllable or ideograph says about as much as this many Latin letters.
_LETTERS_PER_SIGN = 3

_UNDERSTOOD = 0.15
_RIDGE = 1.5
# English has a slant too. A query needs some of it, but all of it drowns a faint meaning.
_ENGLISH_SLANT = 0.6
# Beside the Korean vector. A word's English is surer than a gloss, which has no grammar.
_WORD_WEIGHT, _GLOSS_WEIGHT = 2, 1
_SENSE_TEMPERATURE = 0.05


def language_of(text: str) -> tuple[str, float]:
    """The correction that suits `text`, and the share of the text that needs it."""
    text = unicodedata.normalize("NFC", text)
    hangul, kana, han, latin = (len(s.findall(text)) for s in (_HANGUL, _KANA, _HAN, _LATIN))
    signs = _LETTERS_PER_SIGN * (hangul + kana + han)
    language = "ko" if hangul else "ja" if kana else "zh" if han else "en"
    return language, signs / (signs + latin) if signs else 0


def is_understood(foreign: Floats, english: Floats) -> bool:
    """Whether phrases find their translations. Chance gives under 1%."""
    nearest = (unit(foreign - foreign.mean(0)) @ unit(english - english.mean(0)).T).argmax(1)
    return bool((nearest == np.arange(len(foreign))).mean() > _UNDERSTOOD)


def fit_correction(foreign: Floats, english: Floats) -> Floats:
    """An affine map, [width + 1, width], from rows that translate each other."""
    x, y = foreign - foreign.mean(0), english - english.mean(0)
    identity = np.eye(x.shape[1])
    linear = identity + np.linalg.solve(x.T @ x + _RIDGE * identity, x.T @ (y - x))
    offset = _ENGLISH_SLANT * english.mean(0) - foreign.mean(0) @ linear
    return np.vstack([linear, offset]).astype(np.float32)


def corrected(vectors: Floats, correction: Floats, share: Floats | float = 1) -> Floats:
    return unit(vectors + share * (vectors @ correction[:-1] + correction[-1] - vectors))


def english_for(text: str) -> list[str]:
    """A Korean word's senses or, for a longer text, one gloss."""
    if language_of(text)[0] != "ko":
        return []
    if (senses := dictionary.senses(_bare(text))) is not None:
        return senses
    return [gloss] if (gloss := dictionary.gloss(text)) else []


def with_english(text: str, vector: Floats, english: Floats, share: float) -> Floats:
    """`english` has a row for each of `english_for(text)`. The Korean vector picks among them."""
    odds = np.exp((english @ vector - 1) / _SENSE_TEMPERATURE)
    weight = _WORD_WEIGHT if dictionary.is_word(_bare(text)) else _GLOSS_WEIGHT
    return unit(vector + share * weight * unit(odds / odds.sum() @ english))


def _bare(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip(" .!?")
