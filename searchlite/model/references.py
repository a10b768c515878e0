"""Everyday phrases, embedded once for each model.

They give the language correction its parallel texts, the cut-off its sense of what a good
score is for a photo, and the compact index its sense of what queries look like.
"""

from collections.abc import Callable, Collection, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from searchlite.language.correction import (
    PHRASES,
    SENTENCES,
    corrected,
    fit_correction,
    is_understood,
    language_of,
)
from searchlite.vectors import Floats

LANGUAGES = ("en", "ko", "ja", "zh")
# A photo scores below 0.35 with any text, in CLIP and SigLIP alike.
_SAME_CONE = 0.4
_WRITTEN = [
    *("a screenshot", "a receipt", "a document with text"),
    *("a chat conversation on a phone", "a poster with writing", "a web page"),
]
_SEEN = ["a landscape", "a photo of people", "an animal", "a photo of food", "an object"]


class References:
    def __init__(self, files: Collection[str], load: Callable[[str], Floats]) -> None:
        self.languages = [name for name in LANGUAGES if f"phrases-{name}.npy" in files]
        self._array: Callable[[str], Floats] = cache(lambda name: load(f"{name}.npy"))

    def phrases(self, language: str) -> Floats:
        """Corrected, like queries."""
        return self._array(f"phrases-{language if language in self.languages else 'en'}")

    def anchors(self) -> Floats:
        return np.vstack([self.phrases(language) for language in self.languages])

    def toward_writing(self) -> Floats:
        """The direction in which pictures of writing lie from those of things."""
        return self._array("writing")

    def is_text(self, vector: Floats) -> bool:
        """Texts and photos lie in two cones, far apart."""
        return bool((self.phrases("en") @ vector).max() > _SAME_CONE)

    def usual_score(self, photos: Floats) -> float:
        """The score that one phrase in ten reaches on a photo without describing it."""
        return float(np.quantile(photos @ self.phrases("en").T, 0.9, axis=1).mean())

    def correct(self, texts: Sequence[str], vectors: Floats) -> Floats:
        result = vectors.copy()
        kinds = [language_of(text) for text in texts]
        for language in {language for language, _ in kinds} & set(self.languages) - {"en"}:
            rows = [row for row, kind in enumerate(kinds) if kind[0] == language]
            shares = np.array([[kinds[row][1]] for row in rows], np.float32)
            result[rows] = corrected(vectors[rows], self._array(f"correction-{language}"), shares)
        return result


def embed_references(embed: Callable[[list[str]], Floats]) -> dict[str, Floats]:
    arrays = {"writing": embed(_WRITTEN).mean(0) - embed(_SEEN).mean(0)}
    rows = _table(PHRASES)
    texts = sorted({text for row in rows for text in row})
    vector = dict(zip(texts, embed(texts), strict=True))
    for column, language in enumerate(LANGUAGES):
        translated = [row for row in rows if len(row) > column]
        phrases = np.array([vector[row[column]] for row in translated])
        if language != "en":
            english = np.array([vector[row[0]] for row in translated])
            if not is_understood(phrases, english):
                continue
            # Only the correction learns from the sentences, which only Korean has.
            more = [row for row in _table(SENTENCES) if len(row) > column]
            sides = (embed([row[side] for row in more]) for side in (column, 0))
            correction = fit_correction(
                *map(np.vstack, zip((phrases, english), sides, strict=True))
            )
            arrays[f"correction-{language}"] = correction
            phrases = corrected(phrases, correction)
        arrays[f"phrases-{language}"] = phrases
    return arrays


def _table(file: Path) -> list[list[str]]:
    return [line.split("\t") for line in file.read_text("utf-8").splitlines()[1:]]
