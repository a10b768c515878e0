"""The compact index, at a size where exact search can check it."""

import pytest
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
