"""Hangul's letters: as keys on the standard keyboard, and in the Latin alphabet."""

import re

_FIRST, _COUNT = ord("가"), 11_172
# The keys of each initial, vowel and final, in Unicode's order.
_INITIALS = "r R s e E f a q Q t T d w W c z x v g".split()
_VOWELS = "k o i O j p u P h hk ho hl y n nj np nl b m ml l".split()
_FINALS = ["", *"r R rt s sw sg e f fr fa fq ft fx fv fg a q qt t T d w c z x v g".split()]
_LETTERS = dict(
    zip(
        "ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎㅏㅐㅑㅒㅓㅔㅕㅖㅗㅘㅙㅚㅛㅜㅝㅞㅟㅠㅡㅢㅣ",
        _INITIALS + _VOWELS,
        strict=True,
    )
)

# The Revised Romanization, which place names follow.
_LATIN_INITIALS = "g,kk,n,d,tt,r,m,b,pp,s,ss,,j,jj,ch,k,t,p,h".split(",")
_LATIN_VOWELS = "a ae ya yae eo e yeo ye o wa wae oe yo u wo we wi yu eu ui i".split()
_LATIN_FINALS = ",k,k,k,n,n,n,t,l,k,m,l,l,l,p,l,m,p,p,t,t,ng,t,t,k,t,p,t".split(",")
# A final and the next initial, where they change each other's sound.
_JOINS = {
    ("k", ""): "g",
    ("l", ""): "r",
    ("p", ""): "b",
    ("n", "r"): "ll",
    ("l", "r"): "ll",
    ("l", "n"): "ll",
    ("ng", "r"): "ngn",
    ("m", "r"): "mn",
    ("k", "r"): "ngn",
    ("k", "n"): "ngn",
    ("k", "m"): "ngm",
    ("p", "n"): "mn",
    ("p", "m"): "mm",
}


def is_syllable(letter: str) -> bool:
    return 0 <= ord(letter) - _FIRST < _COUNT


def final_of(syllable: str) -> str:
    """The keys of its last consonant; "" if it ends in a vowel."""
    return _FINALS[_split(syllable)[2]]


def keys_of(text: str) -> str:
    """What is pressed to type it."""

    def keys(letter: str) -> str:
        if not is_syllable(letter):
            return _LETTERS.get(letter, letter)
        initial, vowel, final = _split(letter)
        return _INITIALS[initial] + _VOWELS[vowel] + _FINALS[final]

    return "".join(map(keys, text))


def typed_with(keys: str) -> str | None:
    """The Hangul that these keys give, if all of it is whole syllables."""

    def syllable(match: re.Match[str]) -> str:
        initial, vowel, final = match.groups("")
        place = (_INITIALS.index(initial) * 21 + _VOWELS.index(vowel)) * 28 + _FINALS.index(final)
        return chr(_FIRST + place)

    def any_of(letters: list[str]) -> str:
        return "|".join(sorted(filter(None, letters), key=len, reverse=True))

    # Shift changes only seven keys. A consonant before a vowel starts the next syllable.
    unshifted = re.sub("[^REQTWOP]", lambda match: match[0].lower(), keys)
    vowel = any_of(_VOWELS)
    pattern = f"({any_of(_INITIALS)})({vowel})((?:{any_of(_FINALS)})(?!{vowel}))?"
    text = re.sub(pattern, syllable, unshifted)
    return None if re.search("[A-Za-z]", text) else text


def romanised(name: str) -> str:
    spelled, before = "", ""
    for initial, vowel, final in map(_split, filter(is_syllable, name)):
        start = _LATIN_INITIALS[initial]
        spelled += _JOINS.get((before, start), before + start) + _LATIN_VOWELS[vowel]
        before = _LATIN_FINALS[final]
    return (spelled + before).capitalize()


def _split(syllable: str) -> tuple[int, int, int]:
    rest, final = divmod(ord(syllable) - _FIRST, 28)
    return (*divmod(rest, 21), final)
