"""Decides whether a caption holds a word, allowing for Korean particles."""

import re
import unicodedata

# Chinese and Japanese have no spaces, so each character counts as a word.
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(f"[{_IDEOGRAPHS}]|[^\\W_{_IDEOGRAPHS}]+")

_AFTER_CONSONANT = ("이", "은", "을", "과", "으로", "이나", "이랑", "이다", "이야", "이에요")
_AFTER_VOWEL = ("가", "는", "를", "와", "로", "나", "랑", "다", "야", "예요")
_ANYWHERE = (
    *("에", "에서", "에게", "한테", "께", "께서", "의", "도", "만", "들", "네", "하고"),
    *("부터", "까지", "처럼", "보다", "마다", "입니다", "때", "날"),
)
# After one syllable, the others are too often the end of a word: 포도, 회의, 바다, 종이.
_AFTER_ONE_SYLLABLE = {"가", "은", "는", "을", "를", "와", "과", "랑", "에", "들", "이"}
_NOUNS_THAT_LOOK_INFLECTED = {
    "종이",
    "먹이",
    "놀이",
    "길이",
    "높이",
    "목이",
    "휴가",
    "화가",
    "기와",
}
# What may be dropped from a query's word. 이 and 도 may not: 고양이, 제주도.
_DROPPED = ("에서", "에게", "에", "이랑", "랑", "와", "과", "을", "를", "은", "는", "의")


def tokens_of(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFC", text).casefold())


def stem_of(word: str) -> str:
    """A query's word without its particle."""
    for particle in _DROPPED:
        stem = word.removesuffix(particle)
        if stem != word and len(stem) >= 2 and _fits(stem, particle):
            return stem
    return word


def is_form_of(word: str, stem: str) -> bool:
    """Whether `word` is `stem` followed by nothing but particles."""
    if word == stem:
        return True
    if not word.startswith(stem) or len(word) > len(stem) + 6 or word in _NOUNS_THAT_LOOK_INFLECTED:
        return False
    return any(
        _fits(stem, particle) and is_form_of(word, stem + particle)
        for particle in (*_AFTER_CONSONANT, *_AFTER_VOWEL, *_ANYWHERE)
        if len(stem) > 1 or len(particle) > 1 or particle in _AFTER_ONE_SYLLABLE
    )


def _fits(stem: str, particle: str) -> bool:
    if not "가" <= stem[-1] <= "힣":
        return True
    final = (ord(stem[-1]) - ord("가")) % 28
    if particle == "로":
        return final in (0, 8)  # also after ㄹ
    return particle not in (_AFTER_VOWEL if final else _AFTER_CONSONANT)
