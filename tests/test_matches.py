"""Which photos are called matches, on the real model."""

import pytest
from support import DATA, photo, run

from searchlite import Filter, Library, Term

PETS, EVERYDAY = DATA / "pets", DATA / "everyday"


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    if not DATA.is_dir():
        pytest.skip("needs the evaluation photos")
    with Library(tmp_path_factory.mktemp("mixed")) as library:
        library.ingest(PETS, EVERYDAY)
        yield library


def matching(library, query, **options):
    return {hit.id for hit in library.search(query, None, matches=True, **options)}


@pytest.mark.parametrize("text", ["강아지", "커피", "a submarine", "고양이 말고 강아지"])
def test_matches_come_first_whatever_the_count_or_filter(mixed, text):
    every = mixed.search(text, None)
    verdicts = {hit.id: hit.match for hit in every}
    assert list(verdicts.values()) == sorted(verdicts.values(), reverse=True)
    assert matching(mixed, text) == {hit.id for hit in every if hit.match}
    for options in ({"k": 1}, {"k": 7}, {"where": Filter(EVERYDAY)}):
        assert all(hit.match == verdicts[hit.id] for hit in mixed.search(text, **options))


def test_many_or_none(mixed):
    assert len(matching(mixed, "강아지")) > 25
    assert not matching(mixed, "a submarine")


def test_widths_nest(mixed):
    tight, normal, wide = (matching(mixed, "강아지", width=w) for w in ("tight", "normal", "wide"))
    assert set() < tight < normal < wide


def test_a_subtracted_term_changes_no_verdict(mixed):
    assert matching(mixed, ["강아지", Term("잔디", -1)]) == matching(mixed, "강아지")


def test_a_photo_matches_those_like_it(mixed):
    hits = mixed.search(PETS / "test" / "0000.jpg", None, matches=True)
    assert {f"{n:04}" for n in range(3)} <= {hit.path.stem for hit in hits}
    assert EVERYDAY / "pizza.jpg" not in [hit.path for hit in hits]


def test_copying_says_what_it_did_and_what_it_left(mixed, tmp_path):
    own, wide = (matching(mixed, "강아지", width=width) for width in ("tight", "wide"))
    asked = ["query", "강아지", "--matches", "--width", "tight", "--library", mixed.folder]
    said = run(*asked, "--copy-to", tmp_path / "album").err
    assert f"{len(own)} photos copied" in said and f"left out: {len(wide - own)}." in said
    assert len(list((tmp_path / "album").iterdir())) == len(own)
    assert "0 photos copied" in run(*asked, "--copy-to", tmp_path / "album").err


def test_an_offline_photo_does_not_stop_an_album(library, photos, tmp_path):
    photo(photos / "a.jpg", 1)
    photo(tmp_path / "drive" / "b.jpg", 2)
    library.ingest(photos, tmp_path / "drive")
    (tmp_path / "drive").rename(tmp_path / "unplugged")
    assert "1 offline photo" in run("query", "x", "--copy-to", tmp_path / "album").err
    assert [path.name for path in (tmp_path / "album").iterdir()] == ["a.jpg"]
