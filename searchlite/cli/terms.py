"""Reads a query as it is typed: "2:해변" + ./dog.jpg - "0.5:밤"."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from searchlite.errors import UsageError
from searchlite.formats.kinds import MEDIA_SUFFIXES, suffix
from searchlite.formats.text import as_typed

Weighted = tuple[str | Path, float]

_WEIGHT = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)):(.+)", re.DOTALL)
_SIGNS = {"+": 1, "-": -1}


def parse(words: Sequence[str], sign: int = 1) -> list[Weighted]:
    """Words between signs are one phrase, but a photo's path is always a term of its own."""
    groups: list[tuple[int, list[str]]] = [(sign, [])]
    for word in words:
        if word in _SIGNS:
            groups.append((_SIGNS[word], []))
        else:
            groups[-1][1].append(word)
    if not all(group for _, group in groups[1:]):
        raise UsageError("A + or - needs a term after it, as in: beach - night")
    return [(subject, s * weight) for s, group in groups for subject, weight in _terms(group)]


def _terms(words: list[str]) -> Iterator[Weighted]:
    phrase: list[str] = []
    for word in words:
        if isinstance((term := _term(word))[0], Path):
            if phrase:
                yield _term(" ".join(phrase))
                phrase = []
            yield term
        else:
            phrase.append(word)
    if phrase:
        yield _term(" ".join(phrase))


def _term(word: str) -> Weighted:
    subject, weight = word, 1.0
    if (match := _WEIGHT.fullmatch(word)) and not os.path.isfile(word):
        # Digits on both sides are a time or a ratio, as in 10:30 and 16:9.
        numeric = match[2].lstrip()[:1].isdigit() and not _is_path(match[2])
        if not numeric:
            subject, weight = match[2], float(match[1])
    return Path(subject) if _is_path(subject) else as_typed(subject), weight


def _is_path(word: str) -> bool:
    if suffix(os.path.basename(word)) in MEDIA_SUFFIXES:
        return True
    # A photo may have no suffix, but a file called "cat" must not change what `query cat` means.
    return bool(os.path.dirname(word)) and os.path.isfile(word)
