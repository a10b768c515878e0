"""A photo's parts, and the passes that reach it again without embedding it again."""

import os
import shutil
from datetime import datetime

import numpy as np
import pytest
from support import captions, exif, interrupted, photo, picture, scores, sql

from searchlite import Library
from searchlite.formats.descriptions import Words
from searchlite.ingest import passes, reading
from searchlite.store import settings, vectors
from searchlite.store.database import Database


def test_a_photo_is_found_once_by_its_best_part(filled, home):
    wanted = filled.embed(picture(77))
    others = filled.embed([picture(seed) for seed in range(100, 140)])
    parts = [vectors.Part(vector, "test", at) for at, vector in enumerate([*others, wanted])]
    near = [vectors.Part(wanted + 0.001 * others[n], "test", n) for n in range(40)] * 5
    database = Database(home)
    with database.writing() as connection:
        vectors.put(connection, settings.model(connection), {1: parts, 2: near})
    database.close()
    hits = filled.search(wanted, k=4)
    assert {hit.id for hit in hits[:2]} == {1, 2}
    assert len({hit.id for hit in hits}) == 4
    assert next(hit.score for hit in hits if hit.id == 1) == pytest.approx(1, abs=1e-3)
    assert len(filled.vectors().paths) == len(filled.classify(["a", "b"])) == 5
    assert np.linalg.norm(filled.vectors().array, axis=1) == pytest.approx(1, abs=1e-3)


def test_a_better_extractor_reaches_old_photos_without_embedding(library, photos, monkeypatch):
    photo(photos / "a.jpg", 1, exif=exif({0x010E: "a picnic"}))
    os.utime(shutil.copy(photos / "a.jpg", photos / "copy.jpg"), (1e9, 1e9))
    photo(photos / "b.jpg", 2, exif=exif({0x010E: "taken off"}))
    os.utime(photos / "b.jpg", (1e8, 1e8))
    library.ingest()
    library.remove_captions(text="taken off")
    before, moment = scores(library), datetime(1999, 9, 9)

    def facts(found, real=reading._facts):
        return real(found)._replace(taken=moment, taken_from="exif")

    monkeypatch.setattr(reading, "_facts", facts)

    def content(passes, facts, words, *rest, real=reading.Content):
        return real(passes, facts, words | Words(frozenset({"new"})), *rest)

    monkeypatch.setattr(reading, "Content", content)
    monkeypatch.setitem(passes.VERSIONS, passes.Pass.METADATA, 99)
    monkeypatch.delattr("searchlite.model.encoder.Encoder.embed_photo")
    interrupted(library, after=1)
    assert library.ingest().embedded == 0
    assert sql(library.folder, "SELECT DISTINCT date(taken) FROM files") == [("1999-09-09",)]
    assert captions(library) == {("a.jpg", "a picnic"), ("a.jpg", "new"), ("b.jpg", "new")}
    assert scores(library) == before
    heard = []
    library.ingest(progress=heard.append)
    assert heard == []


def test_float32_upgrades_an_int8_library_resumably(filled, photos, home, tiny, tmp_path):
    filled.add_caption("초코", photos / "0.jpg")
    assert sql(home, "SELECT DISTINCT substr(recipe, 1, 4) FROM vectors") == [("int8",)]
    with Library(precision="float32") as exact, Library(tmp_path / "f", precision="float32") as new:
        interrupted(exact, after=2)
        assert len(scores(exact)) == 5
        report = exact.ingest()
        assert (report.embedded, report.unchanged, exact.ingest().embedded) == (3, 5, 0)
        new.ingest(photos, model=tiny)
        assert scores(exact) == scores(new)
    assert sql(home, "SELECT recipe, count(*) FROM vectors") == [("float32", 5)]
    assert filled.ingest().embedded == 0
    assert captions(filled) == {("0.jpg", "초코")}
