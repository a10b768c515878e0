"""Which pictures have a query's words written in them."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from searchlite.language.hangul import is_syllable
from searchlite.language.words import letters_of, stems_of
from searchlite.store import words
from searchlite.store.database import Connection
from searchlite.store.selection import Holding

_MOST_LETTERS = 200


def phrase_of(text: str) -> str:
    """Empty if it is too short to mean anything alone: one syllable, or under three digits."""
    letters = letters_of(text)
    weight = sum(1.5 if is_syllable(letter[0]) else len(letter) for letter in letters)
    return " ".join(letters) if weight >= 3 and len(letters) <= _MOST_LETTERS else ""


def is_written(connection: Connection, text: str) -> bool:
    return bool(phrase := phrase_of(text)) and words.any_holds(connection, "writing", [phrase])


def ways(connection: Connection, text: str, parts: Sequence[str]) -> Iterator[tuple[Holding, ...]]:
    """The text as it stands, and then its `parts` anywhere, whatever their particles."""
    whole = [phrase_of(text)]
    stems = [next(filter(None, map(phrase_of, reversed(stems_of(part)))), "") for part in parts]
    # A word too short to be looked up may be all that tells two questions apart.
    enough = 2 * sum(map(bool, stems)) > len(stems)
    for phrases in dict.fromkeys((tuple(whole), tuple(filter(None, stems)) if enough else ())):
        if phrases and all(p and words.any_holds(connection, "writing", [p]) for p in phrases):
            yield tuple(Holding(writing=(phrase,)) for phrase in phrases)


def line_with(lines: Sequence[str], held: Sequence[Holding]) -> str:
    """The one that has the most of the words, or two where a word runs on."""
    phrases = [f" {phrase} " for one in held for phrase in one.writing]

    def count(line: str) -> int:
        letters = f" {' '.join(letters_of(line))} "
        return sum(phrase in letters for phrase in phrases)

    # Each line was read twice, and the reading without English turns letters into digits.
    singles = sorted(lines, key=lambda line: not re.search("[A-Za-z]{3}", line))
    return max((*singles, *map(" ".join, pairwise(lines))), key=count, default="")
