"""Korean words for what can be seen, in English. The text tower knows far more in English."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from searchlite.language.morphemes import Morpheme, morphemes

_TOPICS = Path(__file__).with_name("dictionary")
_LONGEST = 5  # morphemes in one entry


def senses(word: str) -> list[str] | None:
    """Likeliest first. None for an unknown word, and empty for one that has no good English."""
    entry = _entries().get(word.replace(" ", ""))
    return None if entry is None else list(filter(None, entry.partition("\t")[2].split("; ")))


def is_word(word: str) -> bool:
    return word.replace(" ", "") in _entries()


def spaced(word: str) -> str:
    return _entries()[word.replace(" ", "")].partition("\t")[0]


def is_sense(english: str) -> bool:
    possible = all(map(is_english, english.split()))  # which saves reading every entry
    return possible and any(english.lower() in (senses(word) or ()) for word in _entries())


def names_a_thing(text: str) -> bool:
    return is_word(text) or is_sense(text)


def is_english(word: str) -> bool:
    """Whether any sense has it."""
    return word.lower() in _english()


def gloss(text: str) -> str:
    """The English of each word that has some, in the Korean order."""
    parts, words = morphemes(unicodedata.normalize("NFC", text)), []
    while parts:
        count, english = _longest_entry(parts)
        words += english
        parts = parts[count:]
    return " ".join(words)


def _longest_entry(parts: Sequence[Morpheme]) -> tuple[int, list[str]]:
    """How many morphemes it takes, and its first sense."""
    first = parts[0]
    if first.tags[0] in ("SL", "SN"):  # Latin letters and digits
        return 1, [first.surface]
    if first.is_grammar or first.tags[0] in ("VX", "NNB", "NNBC", "NP"):
        return 1, []
    for count in range(min(_LONGEST, len(parts)), 0, -1):
        *head, last = parts[:count]
        if last.tags[0].startswith(("J", "E")) and not _inside_a_word(parts, count):
            continue
        ending = last.stem + "다" if last.tags[0].startswith(("V", "XSV", "XSA")) else last.surface
        if (found := senses("".join(part.surface for part in head) + ending)) is not None:
            return count, found[:1]
    return 1, []


def _inside_a_word(parts: Sequence[Morpheme], count: int) -> bool:
    """mecab takes the end of a noun that it does not know for a particle."""
    return sum(len(part.surface) for part in parts[:count]) > 3


@cache
def _entries() -> dict[str, str]:
    """Each line, by its word without spaces."""
    lines = "".join(topic.read_text("utf-8") for topic in _TOPICS.glob("*.tsv")).splitlines()
    return {line.partition("\t")[0].replace(" ", ""): line for line in lines}


@cache
def _english() -> set[str]:
    return set(re.findall("[a-z]+", " ".join(_entries().values())))
