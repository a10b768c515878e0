"""Reads a question as people ask it: what to look for, what to leave out, when and where."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import date
from typing import Protocol

from searchlite.formats.text import tidy
from searchlite.language import dictionary
from searchlite.language.kinds import Kind, split_kind
from searchlite.language.mending import mended
from searchlite.language.negation import split_negation
from searchlite.language.periods import Period
from searchlite.language.requests import without_request
from searchlite.language.times import find_times
from searchlite.language.words import stems_of

# The model reads no further, and nobody asks a question this long.
_LONGEST = 300
_LONGEST_NAME = 4  # a place's, in words
# Names of places that are everyday words too, beyond the dictionary's things.
_ALSO_WORDS = {
    *(
        "경기",
        "동작",
        "사상",
        "연수",
        "예산",
        "음성",
        "영양",
        "영광",
        "장수",
        "고령",
        "고성",
        "부여",
    ),
    *(
        "상주",
        "성주",
        "정선",
        "무안",
        "인제",
        "광명",
        "보은",
        "봉화",
        "세종",
        "대전",
        "진도",
        "영동",
    ),
    *("nice", "reading", "split", "mobile", "bath", "phoenix", "buffalo", "jordan", "chad", "hue"),
    *("georgia", "victoria", "florence", "charlotte", "sydney", "austin", "cork", "derby", "male"),
    *("turkey", "china", "orange", "chile"),
}
_KOREAN_THERE = re.compile(
    r"(?:에서|에|으로|로)(?: (?:(?:놀러 ?)?(?:간|갔던|갔을 ?때|가서)))?(?![가-힣])"
    r"| ?(?:가족 ?)?(?:여행|출장)(?: ?(?:에서|때|중에?|간|갔을 ?때|가서))*(?![가-힣])"
    r"| (?:(?:놀러 ?)?(?:간|갔던|갔을 ?때|가서)|근처에?서?)(?![가-힣])"
)
_ENGLISH_BEFORE = re.compile(
    r"(?:\b(?:our|my|the|a) )?(?:\b(?:trip|holiday|vacation) )?"
    r"\b(?:in|at|from|near|around|to|on) (?:the )?$",
    re.IGNORECASE,
)
_ENGLISH_AFTER = re.compile(r" (?:trip|holiday|vacation)\b", re.IGNORECASE)
# 여름 describes a picture, but 여름에 찍은 is a time.
_TAKEN_THEN = re.compile(r"(?<!\S)(?=\S+(?:에| ?때| 날) ?찍[은었])")
_LOOSE_ENDS = re.compile(
    r"^(?:[ ,]|(?:and|or|of|with|taken|찍은|찍었던|간|갔던)(?= |$))+"
    r"|(?:[ ,]|(?:^| )(?:and|or|of|in|at|from|taken|my|our|the|all"
    r"|찍은|찍었던|내|우리|모든|전체))+$",
    re.IGNORECASE,
)


class Known(Protocol):
    """What the reader has to know of the library."""

    @property
    def years(self) -> range: ...

    def has_word(self, word: str) -> bool:
        """In a caption, a file's name or a picture's writing."""

    def has_place(self, name: str) -> bool: ...

    @property
    def place_names(self) -> Collection[str]:
        """Folded."""

    def is_country(self, name: str) -> bool: ...


@dataclass(frozen=True)
class Question:
    what: str  # empty where only a time or a place is asked for
    periods: tuple[Period, ...] = ()  # any of them
    places: tuple[str, ...] = ()
    without: tuple["Question", ...] = ()
    phrase: str = ""  # all that was typed, mended and less its request
    kind: Kind | None = None
    when: str = ""  # the words that gave `periods`
    where: str = ""  # and `places`

    def spelled(self) -> str:
        """A text that reads as this question."""
        left_out = (
            text if " " not in text else f'"{text}"' for text in map(Question.spelled, self.without)
        )
        korean = (
            re.search("[가-힣]", self.when + self.where + self.what) or not self.phrase.isascii()
        )
        words = {
            "video": ("videos", "동영상"),
            "photo": ("no videos", "동영상 말고"),
            None: ("", ""),
        }
        kind = words[self.kind][bool(korean)]
        parts = [self.when, self.where, self.what, kind]
        if not korean:
            parts = [self.what, self.where, self.when]
            parts.insert(1 if self.kind == "video" else 3, kind)
        return " ".join(filter(None, (*parts, *(f"-{text}" for text in left_out))))


def read(text: str, known: Known, today: date) -> list[Question]:
    """One reading or, where a word may be a place or a thing, both. The place comes last."""
    if len(text := tidy(text)) > _LONGEST:
        return [Question(text, phrase=text)]

    def stands_alone(word: str) -> bool:
        times = find_times(word, today, known.years)
        return known.has_place(word) or any(t.end - t.start == len(word) for t in times)

    def is_thing(word: str) -> bool:
        return dictionary.is_word(word) or known.has_word(word) or stands_alone(word)

    def has_time(text: str) -> bool:
        return any(find_times(text, today, known.years))

    text = mended(text, known.has_word, stands_alone, known.place_names)
    if (yearly := _TAKEN_THEN.sub("매년 ", text)) != text and has_time(yearly) > has_time(text):
        text = yearly
    kind, text = split_kind(text)
    phrase = without_request(text)
    wanted, left_out = split_negation(phrase, is_thing)
    without = tuple(reading for thing in left_out for reading in _parts(thing, known, today))
    return [
        replace(question, without=without, phrase=phrase, kind=kind)
        for question in _parts(wanted, known, today, cut=bool(left_out))
    ]


def _parts(text: str, known: Known, today: date, cut: bool = False) -> list[Question]:
    times = list(find_times(text, today, known.years))
    periods = tuple(period for time in times for period in time.periods)
    when = " ".join(text[time.start : time.end].strip() for time in times)
    for time in reversed(times):
        text = f"{text[: time.start]} {text[time.end :]}"
    mentions = _places(text := " ".join(text.split()), known)
    readings = []
    for chosen in dict.fromkeys((tuple(m for m in mentions if m.sure), tuple(mentions))):
        what = text
        for mention in reversed(chosen):
            what = f"{what[: mention.start]} {what[mention.end :]}"
        if cut or times or chosen:
            what = _LOOSE_ENDS.sub("", " ".join(what.split()))
            what = what if what not in ("사진", "photos", "pictures") else ""
            what = _LOOSE_ENDS.sub("", without_request(what)) if what else ""
        where = " ".join(text[mention.start : mention.end] for mention in chosen)
        names = tuple(mention.name for mention in chosen)
        readings.append(Question(what, periods, names, when=when, where=where))
    return readings


@dataclass(frozen=True)
class _Mention:
    name: str
    start: int  # with the words that say "there"
    end: int
    sure: bool


def _places(text: str, known: Known) -> list[_Mention]:
    words, found, position = list(re.finditer(r"[\w'’.-]*\w", text)), [], 0
    for index, first in enumerate(words):
        runs = (text[first.start() : last.end()] for last in words[index : index + _LONGEST_NAME])
        names = [stem for run in runs for stem in reversed(stems_of(run.removesuffix("'s")))]
        name = next(filter(known.has_place, reversed(names)), None)
        following = words[index + 1 : index + 2]
        # 진주 목걸이 and "Yorkshire terrier" are things, wherever the photos are from.
        compound = following and dictionary.is_word(text[first.start() : following[0].end()])
        if name and first.start() >= position and not compound:
            found.append(mention := _mention(text, name, first.start(), known))
            position = mention.end
    return found


def _mention(text: str, name: str, start: int, known: Known) -> _Mention:
    end = start + len(name)
    before = _ENGLISH_BEFORE.search(text[:start])
    after = _KOREAN_THERE.match(text, end) or _ENGLISH_AFTER.match(text, end)
    end = after.end() if after else end + len(re.split(r"[^\w']", text[end:], maxsplit=1)[0])
    ordinary = name.lower() in _ALSO_WORDS or dictionary.is_word(name) or dictionary.is_sense(name)
    # 일본 음식 may be eaten anywhere.
    describes = known.is_country(name) and bool(text[end:].strip())
    describes |= name.islower() and text[:start].endswith(" of ")  # plaster of paris
    sure = bool(after or (before and name[0].isupper())) or not (ordinary or describes)
    return _Mention(name, before.start() if before else start, end, sure)
