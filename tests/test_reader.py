"""Questions as people ask them, and traps that only look like them."""

from datetime import date
from itertools import zip_longest

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import TESTS

from searchlite.language import dictionary
from searchlite.language.hangul import keys_of, romanised, typed_with
from searchlite.language.places import folded, places_at
from searchlite.language.question import read

TODAY = date(2025, 10, 15)
SEEN = [(33.46, 126.94), (35.16, 129.16), (37.57, 126.98), (37.66, 126.77), (48.86, 2.29)]
SEEN += [(35.18, 128.08), (37.75, 128.9), (35.66, 139.7)]


class Library:
    years = range(2019, 2026)

    def __init__(self):
        self.chains = [places_at(*point) for point in SEEN]
        self.place_names = {folded(p.english) for chain in self.chains for p in chain}
        self.place_names |= {n for chain in self.chains for p in chain for n in p.other_names}

    def named(self, name, depth=None):
        places = [place for chain in self.chains for place in chain[:depth]]
        return [p for p in places if folded(name) in map(folded, (*p[:2], *p.other_names))]

    def has_word(self, word):
        return word == "초코"

    def has_place(self, name):
        return bool(self.named(name))

    def is_country(self, name):
        return bool(self.named(name, 1))


@pytest.fixture(scope="module")
def known():
    return Library()


LINES = (TESTS / "phrasings.tsv").read_text("utf-8").splitlines()
PHRASINGS = [line.split("\t") for line in LINES if not line.startswith("#")]


@pytest.mark.parametrize("row", PHRASINGS, ids=lambda row: row[0])
def test_phrasings(known, row):
    typed, what, when, where, without = (
        cell for cell, _ in zip_longest(row, range(5), fillvalue="")
    )
    (question,) = read(typed, known, TODAY)
    periods = list(map(str, question.periods))
    if when.endswith(" among others"):
        assert len(periods) == len(known.years)
        assert when.removesuffix(" among others") in periods
    else:
        assert ", ".join(periods) == when
    assert question.what == (typed if what == "=" else what)
    assert " ".join(question.places).replace("제주도", "제주") == where
    assert ", ".join(" ".join(q.places) or q.what for q in question.without) == without


@pytest.mark.parametrize("word", ["파리", "진주"])
def test_a_place_that_is_also_a_thing_gives_both(known, word):
    assert [(q.what, q.places) for q in read(word, known, TODAY)] == [(word, ()), ("", (word,))]


def test_in_january_last_years_winter_is_either(known):
    (question,) = read("작년 겨울", known, date(2027, 1, 2))
    assert {period.start.year for period in question.periods} == {2025, 2026}


WORDS = sorted({word for row in PHRASINGS for word in row[0].split()})


@given(
    st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=6), st.sampled_from([" ", ""])
)
def test_any_text_is_read_and_its_periods_run_forward(known, words, gap):
    for question in read(gap.join(words), known, TODAY):
        assert all(start < end for start, end in question.periods if start and end)


@given(st.text(st.characters(min_codepoint=0xAC00, max_codepoint=0xD7A3), min_size=1, max_size=6))
def test_keys_type_their_syllables(word):
    assert typed_with(keys_of(word)) == word


@pytest.mark.parametrize(
    "pair", ["종로 Jongno", "강릉 Gangneung", "울릉 Ulleung", "관악 Gwanak", "철원 Cheorwon"]
)
def test_romanisation(pair):
    assert romanised(pair.split()[0]) == pair.split()[1]


@pytest.mark.parametrize(
    ("point", "names"),
    [
        ((33.46, 126.94), "대한민국 제주특별자치도 서귀포시"),
        ((35.15, 129.17), "대한민국 부산광역시 해운대구"),  # just offshore
        ((37.25, 127.07), "대한민국 경기도 수원시 영통구"),
        ((37.24, 131.87), "대한민국 경상북도 울릉군"),
        ((48.8584, 2.2945), "프랑스 파리"),
        ((21.276, -157.827), "미국 하와이 호놀룰루"),
        ((34.2, 129.29), "일본"),
        ((0.0, -140.0), ""),
    ],
)
def test_positions_are_named(point, names):
    found = " ".join(place.korean for place in places_at(*point))
    assert found == names or (names == "일본" and found.startswith(names))


def test_the_dictionary_has_each_word_once():
    files = list((TESTS.parent / "searchlite" / "language" / "dictionary").glob("*.tsv"))
    rows = [line.split("\t") for file in files for line in file.read_text("utf-8").splitlines()]
    assert len({row[0].replace(" ", "") for row in rows}) == len(rows) >= 8000
    assert dictionary.senses("떡볶이") == []
    assert dictionary.gloss("들판에서 개 세 마리 옆에 앉아 있는 여자") == (
        "field dog three beside sitting woman"
    )
