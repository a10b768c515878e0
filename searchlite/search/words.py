"""Which photos' captions, names and places hold a query's words."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import combinations, islice

from searchlite.language import dictionary
from searchlite.language.hangul import is_syllable
from searchlite.language.kinds import is_screenshot_word
from searchlite.language.morphemes import morphemes
from searchlite.language.places import folded
from searchlite.language.words import full_names, is_form_of, nouns_in, stems_of, tokens_of
from searchlite.search import writing
from searchlite.store import files, places, words
from searchlite.store.database import Connection
from searchlite.store.selection import Holding
from searchlite.store.words import Source

# What devices and programs call their folders and files. They say nothing of a photo.
_GENERIC = {
    *("dcim", "camera", "cam", "img", "dsc", "dscn", "dscf", "pxl", "mvimg", "vid", "wa", "p"),
    *("photo", "photos", "picture", "pictures", "image", "images", "roll", "new", "folder"),
    *("download", "downloads", "copy", "edited", "misc", "canon", "nikon", "media"),
    *("사진", "카메라", "이미지", "폴더", "다운로드", "복사본"),
}
_FUNCTION_WORDS = {
    *("a", "an", "the", "of", "in", "on", "at", "with", "and", "to", "from", "by", "for"),
    *("my", "our", "is", "are", "우리", "내"),
    *("때", "갔을", "갔던", "폴더", "폴더에", "폴더에서"),
}
# Each split costs a pass through the text tower, and a long text has too many to try.
_MOST_SPLITS, _MOST_WORDS_SPLIT = 3, 4
_MOST_WORDS = 64
_DOING = re.compile("^([가-힣]{2,})(?:한|하는|하던|했던)$")  # 산책한 finds 산책
_ENDING = re.compile(r"(?<=\w)\.(?:jpe?g|png|heic|webp|gif)\b", re.IGNORECASE)  # is not indexed


class Vocabulary:
    """What a library calls its photos. It remembers its answers, so make one for each search."""

    def __init__(self, connection: Connection, names: bool) -> None:
        """Without `names`, only captions count."""
        self._connection = connection
        self._names = names
        self.holding = cache(self._holding)
        self.places = cache(lambda name: places.called(connection, name))

    @cached_property
    def years(self) -> range:
        return files.years(self._connection)

    @cached_property
    def place_names(self) -> set[str]:
        return places.all_names(self._connection)

    def has_word(self, word: str) -> bool:
        return bool(self.holding(word)) or writing.is_written(self._connection, word)

    def has_place(self, name: str) -> bool:
        return folded(name) in self.place_names and bool(self.places(name))

    def is_country(self, name: str) -> bool:
        return places.is_country(self._connection, name)

    def there(self, names: Sequence[str]) -> Holding:
        """By position, or by a word. 부산 중구 is that district, and 서울과 부산 is both cities."""
        meant = [self.places(name) for name in names]
        chosen: dict[int, set[int]] = {}
        for own in meant:
            others = {
                id: inside for other in meant if other is not own for id, inside in other.items()
            }
            inner = {id: own[id] for id in own if any(id in inside for inside in others.values())}
            chosen |= {
                id: inside
                for id, inside in (inner or own).items()
                if not inside & others.keys() - own.keys()
            }
        spellings = places.names_of(self._connection, chosen)
        # A search for Paris must not find the captions of flies.
        held = [self.holding(s) for s in spellings if s in names or not dictionary.is_word(s)]
        return Holding(
            tuple(phrase for one in held for phrase in one.captions),
            tuple(phrase for one in held for phrase in one.names),
            tuple(sorted({id for inside in chosen.values() for id in inside})),
        )

    def all_words(self, text: str) -> Iterator[tuple[Holding, ...]]:
        """Each way for a photo to hold all of them: as they are spaced, or run together."""
        parts = _content_words(text)
        joined = ["".join(parts)] if 1 < len(parts) < 4 and all(map(_is_korean, parts)) else []
        for spelling in (parts, joined):
            held = tuple(map(self.holding, spelling))
            if all(set(tokens_of(word)) <= _GENERIC for word in spelling):
                held = tuple(one._replace(names=()) for one in held)
            if held and all(held):
                yield held

    def written(self, text: str, loosely: bool) -> Iterator[tuple[Holding, ...]]:
        """Each way for a picture to have the text in its writing."""
        parts = [word for word in _content_words(text) if not self.holding(word).kinds]
        return writing.ways(self._connection, text, parts if loosely else []) if parts else iter(())

    def splits(self, text: str) -> Iterator[tuple[tuple[Holding, ...], str]]:
        """Ways to take some of the words from captions and names, and the rest from the picture."""
        parts = _content_words(text)
        if not self._names or not 1 < len(parts) <= _MOST_WORDS_SPLIT or dictionary.is_word(text):
            return
        held = [word for word in parts if _may_be_a_name(word) and self.holding(word)]
        sizes = range(min(len(held), len(parts) - 1), 0, -1)
        for chosen in islice((c for n in sizes for c in combinations(held, n)), _MOST_SPLITS):
            rest = " ".join(word for word in _words(text) if word not in chosen)
            yield tuple(map(self.holding, chosen)), rest

    def _holding(self, word: str) -> Holding:
        sources: tuple[Source, ...] = ("caption", "file") if self._names else ("caption",)
        *head, last = tokens_of(word) or [""]
        if head and not is_syllable(head[-1][0]) and is_form_of(f"a{last}", "a"):
            last = head.pop()  # iPhone으로
        # One syllable may be left over by chance, so it counts only where nothing longer does.
        stems = stems_of(last) if _is_korean(last) else [last]
        stems += _DOING.findall(last)
        for tried in ([stem for stem in stems if len(stem) > 1 or stem == last], stems[-1:]):
            found = [self._phrases(source, head, tried) for source in sources]
            if any(found) or len(stems[-1]) > 1:
                break
        kinds = ("screenshot",) if self._names and any(map(is_screenshot_word, stems)) else ()
        return Holding(found[0], found[-1] if self._names else (), kinds=kinds)

    def _phrases(self, source: Source, head: list[str], stems: list[str]) -> tuple[str, ...]:
        forms = set(filter(None, stems))
        for stem in filter(_is_korean, stems):
            starting = words.starting_with(self._connection, source, stem)
            forms.update(form for form in starting if is_form_of(form, stem))
            if "".join(nouns := nouns_in(stem)) == stem:  # 제주여행 finds 제주 여행
                forms.add(" ".join(nouns))
            if source == "caption" and len(stem) == 2 and not dictionary.is_word(stem):
                forms.update(full_names(stem))
        phrases = tuple(" ".join([*head, form]) for form in sorted(forms))
        return phrases if words.any_holds(self._connection, source, phrases) else ()


def _words(text: str) -> list[str]:
    """IMG_1008 and t-shirt are one each."""
    return [word for word in re.split(r"[^\w'’-]+", _ENDING.sub("", text)) if tokens_of(word)]


def _content_words(text: str) -> list[str]:
    every = list(dict.fromkeys(_words(text)))
    content = [word for word in every if word.lower() not in _FUNCTION_WORDS] or every
    return content if len(content) <= _MOST_WORDS else []


def _is_korean(word: str) -> bool:
    return bool(word) and all(map(is_syllable, word))


def _may_be_a_name(word: str) -> bool:
    if word.isdigit() or set(tokens_of(word)) <= _GENERIC:
        return False
    return not _is_korean(word) or morphemes(word)[-1].tags[-1] not in ("ETM", "EC", "MM")
