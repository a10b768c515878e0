"""Splits text into words, and tells a Korean word from the particles after it."""

import re
import unicodedata
from functools import lru_cache

from searchlite.language import dictionary
from searchlite.language.hangul import final_of, is_syllable
from searchlite.language.morphemes import morphemes

# Chinese and Japanese have no spaces, so each character counts as a word.
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(f"[{_IDEOGRAPHS}]|[가-힣]+|\\d+|[^\\W\\d_가-힣{_IDEOGRAPHS}]+")
_INNER_MARK = re.compile(r"(?<=[A-Za-z])[-'’](?=[A-Za-z])")

_AFTER_CONSONANT = (
    *("이", "은", "을", "과", "으로", "이나", "이랑", "이다", "이야", "이에요", "이요", "아"),
    *("이라고", "이라는", "이라도", "이든", "이며"),
)
_AFTER_VOWEL = (
    *("가", "는", "를", "와", "로", "나", "랑", "다", "야", "예요", "요"),
    *("라고", "라는", "라도", "든", "며"),
)
# A word that ends so is still the word before it, whatever the dictionary makes of the two.
_SUFFIXES = ("들", "네", "때", "날", "님")
_ANYWHERE = (
    *("에", "에서", "엔", "에게", "에게서", "한테", "한테서", "께", "께서", "의", "도", "만"),
    *("하고", "부터", "까지", "처럼", "같이", "보다", "마다", "만큼", "조차", "마저", "밖에"),
    *("뿐", "입니다", *_SUFFIXES),
)
_PARTICLES = (*_AFTER_CONSONANT, *_AFTER_VOWEL, *_ANYWHERE)
# After one syllable, the others are too often the end of a word: 회의, 사도, 가나.
_AFTER_ONE_SYLLABLE = {"가", "은", "는", "을", "를", "와", "과", "랑", "에", "들", "이"}
_LONGEST_ENDING = 6
_SURNAMES = "김이박최정강조윤장임한오서신권황안송류전홍고문양손배백허유남심노하곽성차주우구민"
# A folder's name that ends so is about what comes before, even where the two make one word.
_OCCASIONS = ("여행", "파티", "돌잔치", "잔치", "모임", "사진")


def tokens_of(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFC", text).casefold())


def letters_of(text: str) -> list[str]:
    """Syllables and digits one by one, so that spacing cannot matter. Wi-Fi is one word."""
    tokens = tokens_of(_INNER_MARK.sub("", text))
    return [part for t in tokens for part in (t if t.isdigit() or is_syllable(t[0]) else [t])]


@lru_cache(4096)  # a folder's name comes with each of its files
def name_tokens(name: str) -> tuple[str, ...]:
    """Names often lack spaces, as 제주여행 does, so their nouns count as words too."""
    tokens = tokens_of(name)
    return (*tokens, *(noun for token in tokens for noun in nouns_in(token)))


def nouns_in(token: str) -> list[str]:
    """Those of two syllables or more that a compound is made of."""
    if len(token) < 4 or not is_syllable(token[0]):
        return []
    if occasion := next((o for o in _OCCASIONS if token.endswith(o)), None):
        head = token.removesuffix(occasion)
        return [head, *nouns_in(head), occasion]
    if dictionary.is_word(token):
        return []
    parts = morphemes(token)
    return [part.surface for part in parts if part.is_noun and 1 < len(part.surface) < len(token)]


def full_names(given: str) -> list[str]:
    """A face is tagged 김철수, and asked for as 철수."""
    return [name + given for name in _SURNAMES if not dictionary.is_word(name + given)]


def stems_of(word: str) -> list[str]:
    """All that `word` may be without its particles, from itself down."""
    shorter = (word[:end] for end in range(len(word), max(0, len(word) - _LONGEST_ENDING - 1), -1))
    return [stem for stem in shorter if is_form_of(word, stem)]


@lru_cache(4096)  # one question asks about the same few words dozens of times
def is_form_of(word: str, stem: str) -> bool:
    """Whether `word` is `stem` followed by nothing but particles. 고양이 is no form of 고양."""
    longer = (word[:end] for end in range(len(stem) + 1, len(word) + 1))
    return _ends_in_particles(word, stem) and not any(
        _is_noun(other) and _ends_in_particles(word, other) for other in longer
    )


def _ends_in_particles(word: str, stem: str) -> bool:
    if not word.startswith(stem) or len(word) > len(stem) + _LONGEST_ENDING:
        return False
    return word == stem or any(
        word.startswith(stem + particle)
        and _fits(stem, particle)
        and _ends_in_particles(word, stem + particle)
        for particle in _PARTICLES
    )


def _is_noun(word: str) -> bool:
    listed = dictionary.is_word(word) and not word.endswith(_SUFFIXES)
    return listed or word in ("먹이", "놀이", "길이", "높이", "휴가")


def _fits(stem: str, particle: str) -> bool:
    if not is_syllable(stem[-1]):
        return True
    if len(stem) == 1 == len(particle) and particle not in _AFTER_ONE_SYLLABLE:
        return False
    final = final_of(stem[-1])
    if particle == "로":
        return final in ("", "f")  # also after ㄹ
    return particle not in (_AFTER_VOWEL if final else _AFTER_CONSONANT)
