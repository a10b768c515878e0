import os
import shutil
import subprocess
import sys
from functools import partial

import numpy as np
import openvino
import openvino.opset13 as op
import pytest
from support import photo

from searchlite import Library, SearchliteError
from searchlite.convert import cache, choosing
from searchlite.convert.int8.weights import rotation
from searchlite.model import runtime
from searchlite.model.source import Source


class Converting(Exception):
    pass


def refuse(*_):
    raise Converting


def test_two_first_runs_convert_once(checkpoints, photos, tmp_path, monkeypatch):
    monkeypatch.setenv("SEARCHLITE_CACHE", str(tmp_path / "캐시"))
    photo(photos / "a.jpg")
    ingest = [sys.executable, "-m", "searchlite", "ingest", photos, "--model", checkpoints / "tiny"]
    both = [
        subprocess.Popen([*ingest, "--library", tmp_path / name], stderr=subprocess.PIPE)
        for name in "ab"
    ]
    notes = b"".join(process.communicate()[1] for process in both)
    assert [process.returncode for process in both] == [0, 0]
    assert notes.count(b"Preparing the model") == 1


@pytest.mark.parametrize("change", ["runtime", "recipe", "unfinished", "cut short"])
def test_conversion_is_redone(library, tiny, checkpoints, tmp_path, monkeypatch, change):
    shutil.copytree(checkpoints / "cache", tmp_path / "cache")
    monkeypatch.setenv("SEARCHLITE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "Worker", refuse)
    folder, _ = cache.converted(Source(str(tiny)), "int8", refuse)
    if change == "runtime":
        monkeypatch.setattr(runtime, "VERSION", "next")
    elif change == "recipe":
        monkeypatch.setattr(cache, "RECIPE_VERSION", cache.RECIPE_VERSION + 1)
    elif change == "unfinished":
        (folder / "manifest.json").unlink()
    else:
        (folder / "image.bin").write_bytes(b"")
    with pytest.raises(Converting):
        cache.converted(Source(str(tiny)), "int8", refuse)


def test_a_model_folder_with_files_missing_names_them(tiny, photos, tmp_path):
    shutil.copytree(tiny, tmp_path / "model", ignore=shutil.ignore_patterns("*.safetensors"))
    with Library() as library, pytest.raises(SearchliteError, match=r"safetensors"):
        library.ingest(photos, model=tmp_path / "model")


def test_the_rotation_commutes_with_layer_norm():
    def norm(x):
        return (x - x.mean()) / x.std()

    turn, x = rotation(48), np.random.default_rng(0).normal(3, 2, 48)
    assert np.allclose(turn @ turn.T, np.eye(48), atol=1e-5)
    assert np.allclose(norm(x @ turn), norm(x) @ turn, atol=1e-5)
    assert np.abs(turn).max() < 0.7


def test_a_processor_that_gets_int8_wrong_falls_back(checkpoints, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(
        "import searchlite.convert.int8.layers as layers; layers._PAIR_LIMIT = 0.5\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("SEARCHLITE_CACHE", str(tmp_path / "cache"))
    heard = []
    _, manifest = cache.converted(Source(str(checkpoints / "tiny")), "int8", heard.append)
    assert manifest.recipe == "float32"
    assert any("int8 gets the image tower wrong" in event.stage for event in heard)


def test_the_fastest_way_that_agrees_is_kept(tmp_path):
    def model(layers, sign=1):
        x = first = op.parameter([1, 256, 256], np.float32)
        for _ in range(layers):
            x = op.matmul(op.tanh(x), np.eye(256, dtype="f4"), False, False)
        return openvino.Model(
            [op.reduce_mean(x * op.constant(np.array(sign, "f4")), [1], False)], [first]
        )

    probes = np.full((2, 256, 256), 0.01, "f4")
    shapes = {"slow": (40,), "wrong": (0, -1), "quick": (1,)}
    ways = [choosing.Way(name, "f32", partial(model, *shape)) for name, shape in shapes.items()]
    assert choosing.fastest(ways, tmp_path / "a.xml", probes, probes[:, 0]).recipe == "quick"


def test_half_precision_alone_is_a_candidate_on_arm(monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "arm64")
    monkeypatch.setattr(runtime, "half_precisions", lambda: ["f16"])
    ways = choosing.quick_ways(refuse, refuse, mixed=True)
    assert [way.recipe for way in ways] == ["int8", "int8-f16", "float16"]
