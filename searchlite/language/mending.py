"""Mends what was typed: the wrong keyboard mode, slips, slang and missing spaces."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path

from searchlite.language import dictionary
from searchlite.language.hangul import final_of, keys_of, typed_with
from searchlite.language.morphemes import Morpheme, morphemes
from searchlite.language.words import stems_of

_SPELLINGS = Path(__file__).with_name("spellings.tsv")
_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
# Letters that sound alike, as keys: ㅐ and ㅔ, ㅒ and ㅖ, ㅙ, ㅚ and ㅞ.
_ALIKE = (("o", "p"), ("O", "P"), ("ho", "hl"), ("hl", "np"), ("ho", "np"))
# A shorter word is one slip away from too many others, and so is a name.
_SHORTEST_MENDED = 3
_LONGEST_WORD = 30
_SHORT_ENGLISH = {"to", "go", "so", "do", "ah", "eh", "who", "the", "she", "end", "did", "sos"}

Test = Callable[[str], bool]


def mended(text: str, is_known: Test, stands_alone: Test, places: Collection[str]) -> str:
    """A word that `is_known` is left as it is. One that `stands_alone` is parted from the next."""

    def mend(match: re.Match[str]) -> str:
        word = match[0]
        if len(word) > _LONGEST_WORD or is_known(word):
            return word
        stems = stems_of(word)
        if variant := next((stem for stem in stems if stem in _spellings()), None):
            return _with_ending(_spellings()[variant], variant, word.removeprefix(variant))
        if dictionary.is_word(word):
            return dictionary.spaced(word)
        if any(map(dictionary.is_word, stems)) or any(map(stands_alone, stems)):
            return word
        return _without_slip(word, places) or _spaced(word, is_known, stands_alone)

    def unswap(match: re.Match[str]) -> str:
        word = match[0].lower()
        swaps = (word[:n] + word[n + 1] + word[n] + word[n + 2 :] for n in range(1, len(word) - 1))
        place = next((swap for swap in swaps if swap in places and swap != word), None)
        return place if place and not dictionary.is_english(word) else match[0]

    text = _in_the_other_mode(text, is_known, stands_alone) or text
    text = re.sub("[A-Za-z]{6,30}", unswap, text) if places else text
    return re.sub("[가-힣]+", mend, re.sub("(?<=[가-힣])[ㅋㅎㅠㅜ]+| [ㅋㅎㅠㅜ]{2,}", "", text))


def _in_the_other_mode(text: str, is_known: Test, stands_alone: Test) -> str | None:
    if re.search("[ㄱ-ㅣ]", text):
        english = keys_of(text).lower()
        return english if all(map(dictionary.is_english, english.split())) else None
    latin = re.findall("[A-Za-z]+", text)
    if not latin or re.search("[^\x00-\x7f]", text):
        return None
    # A phone capitalises the first letter, and Caps Lock all of them.
    for keys in (text, text[0].lower() + text[1:], text.swapcase()):
        if korean := typed_with(keys):
            if any(
                word.lower() in _SHORT_ENGLISH or dictionary.is_english(word) or is_known(word)
                for word in latin
            ):
                return None
            nouns = [part.surface for part in morphemes(korean) if part.is_noun]
            stems = [
                stem
                for word in (*re.findall("[가-힣]+", korean), *nouns)
                for stem in stems_of(word)
            ]
            # Many an English word gives syllables, and one of them alone may be a word by chance.
            if any(
                (len(stem) > 1 or stem == korean)
                and (dictionary.is_word(stem) or is_known(stem) or stands_alone(stem))
                for stem in stems
            ):
                return korean
    return None


def _with_ending(word: str, variant: str, ending: str) -> str:
    """A particle that no longer fits is dropped."""
    return word + ending if bool(final_of(word[-1])) == bool(final_of(variant[-1])) else word


def _without_slip(word: str, places: Collection[str]) -> str | None:
    parts = [part for part in morphemes(word) if not part.is_grammar]
    whole = len(parts) == 1 and parts[0].tags != ("UNKNOWN",)
    # 물+병들 and 강아지+집 are words that the dictionary happens to lack.
    compound = all(dictionary.is_word(p.surface) for p in parts) and parts == list(morphemes(word))
    if len(word) < _SHORTEST_MENDED or whole or compound or all(map(_is_entry, parts)):
        return None
    if any(part.is_predicate for part in parts) and morphemes(word)[-1].tags[-1] == "ETM":
        return None
    near = {found for keys in _slips(keys_of(word)) if (found := typed_with(keys))}
    meant = [n for n in near if len(n) == len(word) and (dictionary.is_word(n) or n in places)]
    return meant[0] if len(meant) == 1 else None


def _is_entry(part: Morpheme) -> bool:
    """Nearly every lone syllable is some word, so those prove nothing."""
    return len(part.surface) > 1 and dictionary.is_word(part.surface)


def _slips(keys: str) -> Iterator[str]:
    """What was meant if one key is extra, missing at the end, a neighbour or a homophone."""
    for place, key in enumerate(keys):
        before, after = keys[:place], keys[place + 1 :]
        row = next(row for row in _ROWS if key.lower() in row)
        at = row.index(key.lower())
        for other in ("", key.swapcase(), row[max(0, at - 1)], row[min(at + 1, len(row) - 1)]):
            yield before + other + after
        for one, another in (*_ALIKE, *(pair[::-1] for pair in _ALIKE)):
            if keys.startswith(one, place):
                yield before + another + keys[place + len(one) :]
    yield from (keys + final for final in "rsefaqtd")


def _spaced(word: str, is_known: Test, stands_alone: Test) -> str:
    # A time or a place first, since mecab loses its way in a long run: 작년여름제주바다.
    for end in range(len(word) - 1, 1, -1):
        head, tail = word[:end], word[end:]
        if len(tail) > 1 and _is_word(tail, stands_alone) and stands_alone(head):
            return f"{head} {_spaced(tail, is_known, stands_alone)}"
    parts = morphemes(word)
    inflected = any(part.is_predicate for part in parts) and any(
        part.tags[-1] in ("ETM", "EC") for part in parts
    )
    cuts = [0]
    for one, other in pairwise(parts):
        head, tail = word[cuts[-1] : other.start], word[other.start :]
        if other.is_grammar or other.tags[0] == "VX" or dictionary.is_word(word[cuts[-1] :]):
            continue
        after_particle = one.tags[0].startswith("J") and len(one.surface) > 1
        apart = tail.startswith("사진") and (dictionary.is_word(head) or is_known(head))
        if apart or after_particle or (inflected and _ends_a_word(one, other, head, is_known)):
            cuts.append(other.start)
    return " ".join(word[start:end] for start, end in pairwise([*cuts, len(word)]))


def _is_word(text: str, stands_alone: Test) -> bool:
    """Whether it starts with one."""
    starts = (text[:end] for end in range(1 if len(text) == 1 else 2, len(text) + 1))
    return any(dictionary.is_word(start) or stands_alone(start) for start in starts)


def _ends_a_word(one: Morpheme, other: Morpheme, head: str, is_known: Test) -> bool:
    if one.tags[-1] == "ETM" or one.tags[0].startswith("J"):
        return True
    if one.tags[-1] == "EC":
        return other.is_noun
    return (
        other.is_predicate and other.stem != "없" and (dictionary.is_word(head) or is_known(head))
    )


@cache
def _spellings() -> dict[str, str]:
    lines = _SPELLINGS.read_text("utf-8").splitlines()
    return dict(line.split("\t") for line in lines)
