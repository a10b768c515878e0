"""Weighted terms, filters, the cut-off and copying."""

import shutil
from datetime import date, datetime
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DATA, exif, photo, rows, run

from searchlite import Filter, Term, UsageError
from searchlite.cli.terms import parse
from searchlite.language.correction import language_of
from searchlite.search.filters import start_of

DOG = Path("dog.jpg")


@pytest.mark.parametrize(
    ("words", "terms"),
    [
        (["2:해변", "+", "./dog.jpg", "-", "0.5:밤"], [("해변", 2), (DOG, 1), ("밤", -0.5)]),
        (["red", "car", "-", "at", "night"], [("red car", 1), ("at night", -1)]),
        (["10:30"], [("10:30", 1)]),
        (["16:9 화면"], [("16:9 화면", 1)]),
        (["2:2024.jpg"], [(Path("2024.jpg"), 2)]),
        (["dog.jpg", "in", "snow"], [(DOG, 1), ("in snow", 1)]),
        (["t-shirt", "c++"], [("t-shirt c++", 1)]),
    ],
)
def test_terms(words, terms):
    assert parse(words) == terms


@given(
    st.lists(st.tuples(st.sampled_from("+-"), st.integers(1, 99), st.text("가나ab", min_size=1)))
)
def test_weighted_terms_read_back(terms):
    words = [word for sign, weight, text in terms for word in (sign, f"{weight / 10}:{text}")]
    assert parse(words) == [(text, float(f"{sign}{weight / 10}")) for sign, weight, text in terms]


def test_a_sum_of_terms_scores_as_the_sum_of_their_scores(filled):
    def by_path(query):
        return np.array(
            [hit.score for hit in sorted(filled.search(query), key=lambda hit: hit.path)]
        )

    ratios = by_path([Term("sea", 2), Term("night", -0.5)]) / (
        2 * by_path("sea") - by_path("night") / 2
    )
    assert ratios == pytest.approx(np.full(5, ratios[0]), rel=1e-2)
    assert rows("query", "2:sea", "-", "0.5:night") == rows(
        "query", "--add", "2:sea", "--subtract", "0.5:night"
    )
    with pytest.raises(UsageError, match="cancel"):
        filled.search(["sea", Term("sea", -1)])


def test_a_query_photo_is_left_out_of_its_results(filled, photos):
    hits = filled.search(photos / "0.jpg")
    assert sorted(hit.path.stem for hit in hits) == ["1", "2", "3", "4"]
    assert hits[0].path not in [hit.path for hit in filled.search(hits[0])]


@pytest.mark.parametrize(
    ("spelling", "day"),
    [
        ("2024", (2024, 1, 1)),
        ("2024년", (2024, 1, 1)),
        ("2024-05", (2024, 5, 1)),
        ("2024년 5월", (2024, 5, 1)),
        ("2024.5.3", (2024, 5, 3)),
        ("2024. 5. 3.", (2024, 5, 3)),
        ("2024년 5월 3일", (2024, 5, 3)),
        ("20240503", (2024, 5, 3)),
    ],
)
def test_date_spellings(spelling, day):
    assert start_of(spelling) == datetime(*day)


@pytest.mark.parametrize("spelling", ["03/05/2024", "2024-13", "2024-02-30", "yesterday", ""])
def test_what_is_no_date_is_refused(spelling):
    with pytest.raises(UsageError, match="year first"):
        start_of(spelling)


def test_filters_come_before_the_top_k(library, photos):
    for n in range(12):
        tags = exif(
            {0x0110: "Canon EOS" if n % 2 else "iPhone 100%"},
            {0x9003: f"2024:{n + 1:02}:01 00:00:00"},
            {1: "N", 2: (37.0, float(n), 0.0), 3: "W" if n % 2 else "E", 4: (179.0, 59.0, 59.0)},
        )
        photo(photos / ("trip" if n < 3 else "trip2") / f"{n}.jpg", n, exif=tags)
    shutil.copy(photos / "trip2" / "5.jpg", photos / "5.jpg")
    library.ingest()

    def found(k=20, **where):
        return sorted(int(hit.path.stem) for hit in library.search("x", k, where=Filter(**where)))

    assert found(folders=[photos / "trip"], k=3) == [0, 1, 2]
    assert found(after="2024-11") == [10, 11]
    assert found(after=date(2024, 2, 1), before="2024년 4월") == [1, 2]
    assert found(camera="canon", before="2024.5") == [1, 3]
    assert found(camera="%") == [0, 2, 4, 6, 8, 10]
    assert found(near=(37, 180), within_km=4) == [0, 1, 2]  # a minute of latitude is 1.85 km
    assert len(found(k=4, camera="eos")) == 4
    (row,) = rows(
        "query", "x", "--in", photos / "trip2", "--after", "2024-06", "--before", "2024-07"
    )
    assert row["path"] == str(photos / "trip2" / "5.jpg")
    times = [hit.taken for hit in library.search("x", sort="date")]
    assert times == sorted(times, reverse=True)


def test_copy_to_overwrites_nothing(library, photos, tmp_path):
    sources = {photo(photos / folder / "a.jpg", n).read_bytes() for n, folder in enumerate("xy")}
    mine = photo(tmp_path / "out" / "a.jpg", 9).read_bytes()
    library.ingest()
    for _ in range(2):
        run("query", "x", "--copy-to", tmp_path / "out")
    assert (tmp_path / "out" / "a.jpg").read_bytes() == mine
    assert sorted(p.read_bytes() for p in (tmp_path / "out").iterdir()) == sorted({mine, *sources})


def test_matches_are_the_two_cats_and_no_giraffe(everyday):
    at = ["--library", everyday.folder]
    for text in ("고양이", "cat", "猫", "귀여운 cat"):
        assert {hit.path.stem for hit in everyday.search(text, matches=True)} == {
            "cat",
            "cat_chelsea",
        }
    assert [row["match"] for row in rows("query", "고양이", *at)] == [True] * 2 + [False] * 8
    assert rows("query", "기린", "--matches", *at) == []
    weak = run("query", "기린", *at)
    assert (weak.out.count("weak"), weak.err) == (
        10,
        "Nothing matches well. These are only the nearest.\n",
    )
    like = everyday.search(DATA / "everyday" / "cat.jpg", matches=True)
    assert [hit.path.stem for hit in like] == ["cat_chelsea"]


def test_the_correction_is_for_korean_and_base_turns_it_off(everyday):
    def top(text, **options):
        return everyday.search(text, k=1, **options)[0].score

    assert top("cat") == pytest.approx(top("cat", base=True))
    assert top("고양이") != pytest.approx(top("고양이", base=True))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("고양이", ("ko", 1)),
        ("개 dog", ("ko", 0.5)),
        ("猫の目", ("ja", 1)),
        ("猫", ("zh", 1)),
        ("1 cat", ("en", 0)),
    ],
)
def test_languages(text, expected):
    assert language_of(text) == expected
