"""Whatever is damaged in the model's cache or among the thumbnails is made again."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import photo, run, scores, sql

from searchlite import Library
from searchlite.convert import cache
from searchlite.language import towns
from searchlite.machine import cache_folder
from searchlite.model.manifest import Manifest
from searchlite.model.source import Source
from searchlite.progress import silent

DAMAGE = {
    "zeroed": lambda data: data[: len(data) // 2] + bytes(len(data) // 4) + data[-len(data) // 4 :],
    "cut short": lambda data: data[: len(data) // 2],
    "empty": lambda data: b"",
}


def zero(path, start=0.1, stop=0.9):
    """In place, and with its time of modification kept."""
    before = path.stat()
    with path.open("r+b") as file:
        file.seek(int(before.st_size * start))
        file.write(bytes(int(before.st_size * (stop - start))))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def answers(folder, tiny, photos, progress=silent):
    with Library(folder, progress=progress) as library:
        library.ingest(photos, model=tiny)
        return scores(library), [hit.score for hit in library.search("고양이")]


@pytest.fixture
def model(tiny, photos, tmp_path, monkeypatch):
    """The converted model's folder, in a copy of the cache."""
    shared, _ = cache.converted(Source(str(tiny)), "int8", silent)
    for part in (shared, cache_folder() / "references"):
        shutil.copytree(part, tmp_path / "cache" / part.relative_to(cache_folder()))
    own = tmp_path / "cache" / shared.relative_to(cache_folder())
    monkeypatch.setenv("SEARCHLITE_CACHE", str(tmp_path / "cache"))
    for seed in range(2):
        photo(photos / f"{seed}.jpg", seed)
    return own


@pytest.fixture
def quick_conversion(model, tmp_path, monkeypatch):
    """Copies the result of a conversion, which would take seconds."""
    pristine = shutil.copytree(model, tmp_path / "pristine")

    class Copier(cache.Worker):
        def call(self, *_, **__):
            return Manifest.load(shutil.copytree(pristine, model, dirs_exist_ok=True))

    monkeypatch.setattr(cache, "Worker", Copier)


@pytest.fixture
def unseen_writes(monkeypatch):
    """Like a failing disk's, `zero`'s writes then leave no trace in a file's status."""
    stat = Path.stat

    def without_ctime(path, **options):
        fields, extras = stat(path, **options).__reduce__()[1]
        return os.stat_result(fields, extras | {"st_ctime_ns": 0})

    monkeypatch.setattr(Path, "stat", without_ctime)


def test_a_damaged_tower_is_converted_again(model, tiny, photos, tmp_path):
    expected = answers(tmp_path / "before", tiny, photos)
    kept = (tmp_path / "cache" / "references").rglob("*.np?")
    for path in (model / "image.bin", *model.glob("compiled/*.blob"), *kept):
        zero(path, 0.4, 0.5)
    notes = run("ingest", photos, "--model", tiny, "--library", tmp_path / "after").err
    assert "model is damaged" in notes
    assert "phrases are damaged" in notes
    assert answers(tmp_path / "after", tiny, photos) == expected
    stored = "SELECT data FROM vectors ORDER BY data"
    assert sql(tmp_path / "after", stored) == sql(tmp_path / "before", stored)


@pytest.mark.usefixtures("quick_conversion")
def test_damage_to_any_file_is_mended(model, tiny, photos, tmp_path):
    expected = answers(tmp_path / "library", tiny, photos)
    for path in sorted(p for p in model.rglob("*") if p.is_file() and "image-" not in p.name):
        zero(path)
        heard = []
        assert answers(tmp_path / "library", tiny, photos, heard.append) == expected, path
        assert sum("damaged" in event.stage for event in heard) == 1, path


@pytest.mark.usefixtures("quick_conversion", "unseen_writes")
@pytest.mark.parametrize(
    "files", ["compiled/*.blob", "tokenizer.model", "phrases-*.npy", "**/*.b*"]
)
def test_damage_that_leaves_no_trace_is_mended(model, tiny, photos, tmp_path, files):
    expected, heard = answers(tmp_path / "before", tiny, photos), []
    for path in model.glob(files):
        zero(path)
    assert answers(tmp_path / "after", tiny, photos, heard.append) == expected
    assert any("damaged" in event.stage for event in heard)


def test_a_tower_that_is_damaged_while_it_is_loaded_is_mended(model, tiny, photos, tmp_path):
    answers(tmp_path / "before", tiny, photos)  # so that the compiled files are what is loaded
    with Library() as library:
        library.ingest(photos, model=tiny)
        expected = scores(library)
        for path in model.glob("compiled/*.blob"):
            zero(path)
        assert scores(library) == expected


@pytest.mark.usefixtures("quick_conversion")
def test_a_tower_that_misses_its_known_answer_is_not_used(model, tiny, photos, tmp_path):
    from searchlite.model.seals import seal

    expected, heard = answers(tmp_path / "before", tiny, photos), []
    # As on a processor whose arithmetic differs: whole files, and nothing compiled yet.
    with np.load(model / "image.npz") as known:
        other = {"probes": known["probes"], "expected": -known["expected"]}
    np.savez(model / "image.npz", **other)
    seal(model / "image.npz")
    shutil.rmtree(model / "compiled")
    assert answers(tmp_path / "after", tiny, photos, heard.append) == expected
    assert any("damaged" in event.stage for event in heard)


def test_a_damaged_thumbnail_is_made_again(filled, photos, home):
    shown = filled.newest()[0].id
    jpeg = filled.picture(shown)
    (kept,) = home.rglob("*.thumbnail")
    whole = kept.read_bytes()
    for name, damage in DAMAGE.items():
        kept.write_bytes(damage(whole))
        assert filled.picture(shown) == jpeg, name
    shutil.rmtree(photos)
    assert filled.picture(shown) == jpeg


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_the_kept_towns_are_made_again(damage, tmp_path, monkeypatch):
    sound, load = towns.towns(), towns.towns.__wrapped__
    monkeypatch.setenv("SEARCHLITE_CACHE", str(tmp_path))
    monkeypatch.setattr(towns, "_from_geonames", lambda: sound)
    load()
    (kept,) = tmp_path.glob("towns*")
    kept.write_bytes(damage(kept.read_bytes()))
    assert all(map(np.array_equal, load(), sound))
    monkeypatch.setattr(towns, "_from_geonames", None)
    assert all(map(np.array_equal, load(), sound))
