"""A GPU that fails in each way, played by a stand-in for torch in the worker."""

import os

import pytest
from support import photo, scores

from searchlite import Library, SearchliteError
from searchlite.ingest import device

STAND_IN = """
import os, sys, types
import numpy as np
tower = sys.modules["searchlite.convert.half_precision"] = types.ModuleType("torch_tower")
calls = []
def embed(source, device, pixels):
    from searchlite.convert.cache import Encoders
    from searchlite.model.source import Source
    calls.append(1)
    if len(calls) > {after}:
        {fault}
    cpu = Encoders("int8").get(Source({model!r}), print)
    return np.array([cpu.embed_photo(one.tobytes()) for one in pixels])
tower.available, tower.embed = lambda device: True, embed
"""
NO_KERNELS = "raise RuntimeError('CUDA error: no kernel image is available\\nSome advice')"


@pytest.fixture
def failing(tiny, photos, tmp_path, monkeypatch):
    def install(after, fault):
        script = STAND_IN.format(after=after, fault=fault, model=str(tiny))
        (tmp_path / "sitecustomize.py").write_text(script)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)

    monkeypatch.setattr(device, "_likely_device", lambda: "cuda")
    monkeypatch.setattr(device, "_WORTH_A_GPU", 1)
    return install


@pytest.mark.parametrize(
    ("after", "fault", "note"),
    [
        (0, NO_KERNELS, "instead of cuda: CUDA error: no kernel image is available."),
        (1, NO_KERNELS, "took over from cuda"),
        (1, "os._exit(9)", "took over from cuda"),
        (1, "return np.full((len(pixels), 64), np.nan)", ""),
    ],
    ids=["no kernels", "fails midway", "dies midway", "overflows"],
)
def test_auto_never_fails_where_the_cpu_works(filled, tiny, photos, failing, after, fault, note):
    failing(after, fault)
    heard = []
    with Library(photos.parent / "auto") as library:
        assert library.ingest(photos, model=tiny, progress=heard.append).embedded == 5
        assert scores(library) == scores(filled)
    assert any(note in event.stage for event in heard)


@pytest.mark.parametrize("after", [0, 1])
def test_a_gpu_that_was_asked_for_explains_its_failure(library, photos, failing, after):
    failing(after, NO_KERNELS)
    photo(photos / "a.jpg")
    with pytest.raises(SearchliteError, match=r"^Cannot use cuda: CUDA error.*\n.*--device cpu.$"):
        library.ingest(device="cuda")
