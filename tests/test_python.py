"""What people who script want: vectors, pairs in memory, and notebooks."""

import base64
import io
import os
import pickle
import re

import numpy as np
import pytest
from PIL import Image
from support import captions, photo, picture

from searchlite import Filter, Library, Term, UsageError


@pytest.mark.parametrize("trained", [False, True])
def test_products_of_the_vectors_are_the_scores(filled, photos, trained):
    if trained:
        filled.use_heads(filled.train([(photos / "0.jpg", "zzz"), (2, "yyy")]).version)
    for base in (False, True):
        stored = filled.vectors(base=base)
        for query in ("zzz", picture(9)):
            vector = filled.embed(query, base=base)
            expected = dict(zip(stored.paths, stored.array @ vector, strict=True))
            for asked in (query, vector, vector.tolist(), [Term(3 * vector)]):
                found = {hit.path: hit.score for hit in filled.search(asked, base=base)}
                assert found == pytest.approx(expected, abs=1e-5)


def test_embed_takes_a_mixed_list_in_order(filled, photos, tmp_path):
    subjects = ["a dog", photos / "1.jpg", picture(7), filled.photo(2), photo(tmp_path / "a.png")]
    rows = filled.embed(subjects * 6)
    assert rows.shape == (30, 64)
    assert np.allclose(rows[:5], [filled.embed(subject) for subject in subjects], atol=1e-5)
    assert filled.embed([]).shape == (0, 64)
    assert [hits[0].id for hits in filled.search_many(filled.vectors().array)] == [1, 2, 3, 4, 5]


def test_stored_vectors_follow_a_filter(filled, photos, tmp_path):
    path = photo(photos / "trip" / "a.jpg", 9)
    filled.ingest()
    assert filled.vectors(where=Filter(photos / "trip")).paths == [path]
    assert Library(tmp_path / "new").vectors().paths == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda library: library.search_many("강아지"), "use `search`"),
        (lambda library: library.search(np.ones(3)), "have 64"),
        (lambda library: library.search(np.zeros(64)), "not all 0"),
        (lambda library: library.search(b"dog"), "Cannot search by"),
        (lambda library: library.embed(None), "Cannot search by"),
        (lambda library: library.train([]), "pairs of"),
        (lambda library: library.evaluate([("a.jpg",)]), "pairs of"),
        (lambda library: library.newest(-1), "negative"),
        (lambda library: library.newest(where=Filter(after=26)), "not a date"),
    ],
)
def test_a_wrong_argument_is_explained(filled, call, message):
    with pytest.raises(UsageError, match=message):
        call(filled)


def test_pairs_in_memory_count_as_a_file_does(filled, photos, tmp_path):
    (tmp_path / "c.csv").write_text("photos/0.jpg,a\nphotos/1.jpg,b\nphotos/2.jpg,c")
    by_path = {hit.path.name: hit for hit in filled.newest()}
    pairs = [(str(photos / "0.jpg"), "a"), (by_path["1.jpg"], "b"), (by_path["2.jpg"].id, "c")]
    assert filled.evaluate(iter(pairs)) == filled.evaluate(tmp_path / "c.csv")
    assert captions(filled) == set()
    report = filled.ingest(captions=[*pairs, (photos / "no.jpg", "d")])
    assert captions(filled) == {("0.jpg", "a"), ("1.jpg", "b"), ("2.jpg", "c")}
    assert report.caption_problems == [f"pair 4: {photos / 'no.jpg'}: no such file"]


def test_newest_without_a_limit_and_a_year_as_a_number(filled, photos):
    for seed in range(5, 17):
        os.utime(photo(photos / f"{seed}.jpg", seed), (1.6e9, 1.6e9))
    filled.ingest()
    assert len(filled.newest(k=None)) == 17
    assert len(filled.newest(None, offset=2, where=Filter(after=2020, before=2021))) == 10


def test_hits_show_as_thumbnails_after_the_library_is_closed(library, photos):
    photo(photos / "a&b.jpg", 1)
    photo(photos / "gone.jpg", 2)
    library.ingest()
    hits = sorted(library.search("x"), key=lambda hit: hit.path)
    page = pickle.loads(pickle.dumps(library.search("x")[:2]))
    library.close()
    (photos / "gone.jpg").unlink()
    for shown in (page._repr_html_(), hits[0]._repr_html_()):
        (encoded,) = re.findall('base64,([^"]+)', shown)
        thumbnail = Image.open(io.BytesIO(base64.b64decode(encoded)))
        assert np.abs(np.asarray(thumbnail, int) - picture(1)).mean() < 6
        assert "a&amp;b.jpg" in shown
    assert "out of reach" in page._repr_html_()


def test_a_photo_is_named_by_a_path_an_id_or_a_hit_of_any_library(filled, photos, tiny, tmp_path):
    wanted = next(photo for photo in filled.newest() if photo.id == 3)
    with Library(tmp_path / "other") as other:
        other.ingest(captions=[(wanted.path, "x")], model=tiny)
        (foreign,) = other.newest()
    assert foreign.id != wanted.id
    for name in (wanted, foreign, str(wanted.path), filled.vectors().ids[2]):
        assert filled.photo(name) == wanted
        assert filled.picture(name) == filled.picture(3)
        filled.add_caption("초코", name)
        assert captions(filled) == {(wanted.path.name, "초코")}
        assert filled.copy([name], tmp_path / "out") == [tmp_path / "out" / wanted.path.name]
    assert filled.search(foreign) == filled.search(wanted)
    with pytest.raises(UsageError, match="no photo"):
        filled.add_caption("x", filled.newest())
