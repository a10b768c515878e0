"""The compact index, at a size where exact search can check it."""

import os

import pytest
from PIL import ImageOps
from support import photo, picture

from searchlite import Filter
from searchlite.index import vectors as index
from searchlite.search import ranking


@pytest.fixture
def large(library, photos, monkeypatch):
    monkeypatch.setattr(index, "EXACT_LIMIT", 500)
    monkeypatch.setattr(index, "RECENT_LIMIT", 50)
    monkeypatch.setattr(index, "_DEPTH", 100)
    monkeypatch.setattr(ranking, "_NEAREST", 200)
    for seed in range(1000):
        photo(
            photos / ("few" if seed < 40 else "half" if seed % 2 else "rest") / f"{seed}.png",
            seed,
            (12, 8),
        )
    library.ingest()
    return library


def test_it_finds_what_exact_search_does_and_grows_without_a_rebuild(large, photos, home):
    for where in (None, Filter([photos / "half"]), Filter([photos / "few"])):
        for query in ("a dog", "고양이", picture(5000)):
            exact = large.search(query, None, where=where)[:10]
            assert [hit.path for hit in large.search(query, where=where)] == [h.path for h in exact]

    (compact,) = home.rglob("*compact*.faiss")
    photo(photos / "new.png", 2000)
    large.ingest()
    assert list(home.rglob("*compact*.faiss")) == [compact]
    assert large.search(picture(2000).rotate(1), k=1)[0].path.name == "new.png"

    for seed in range(3000, 3060):
        photo(photos / f"{seed}.png", seed, (12, 8))
    large.ingest()
    large.close()
    assert not list(home.rglob("*exact*.faiss"))
    assert len(large.search("x", None)) == 1061


def test_a_batch_gives_what_single_searches_do(filled, photos):
    queries = ["a dog", photos / "0.jpg", *(f"고양이 {n}" for n in range(70))]
    for batched, query in zip(filled.search_many(queries, 3), queries, strict=True):
        assert [hit.path for hit in batched] == [hit.path for hit in filled.search(query, 3)]


def test_a_filter_that_passes_every_match_loses_none(library, photos, monkeypatch):
    monkeypatch.setattr(ranking, "_BLOCK", 20)
    for seed in range(120):  # the matches come in two runs of ids, with others between them
        image = ImageOps.invert(picture(0)) if 30 <= seed < 90 else picture(0)
        image.putpixel((0, 0), (seed, 0, 0))
        image.save(photos / f"{seed:03}.png")
        os.utime(photos / f"{seed:03}.png", (10**9 + seed,) * 2)
    library.ingest()
    every, filtered = (
        {hit.id for hit in library.search(picture(0), None, where=where, matches=True)}
        for where in (None, Filter([photos]))
    )
    assert len(every) == 60
    assert filtered == every


def test_captions_are_suggested_and_completed_past_many_others(filled, photos, monkeypatch):
    monkeypatch.setattr("searchlite.search.captions._ALL_WEIGHED", 3)
    monkeypatch.setattr("searchlite.search.captions._NEIGHBOURS", 0)
    filled.add_caption("trip", *photos.iterdir())
    filled.add_caption("dog zed", photos / "1.jpg")
    filled.ingest(captions=[(photos / "2.jpg", f"dog a{n}") for n in range(101)])
    (photos / "2.jpg").unlink()
    filled.ingest()
    assert filled.suggest_captions(photos / "0.jpg") == ["dog zed"]
    assert [completion.text for completion in filled.complete("dog")] == ["dog zed"]
