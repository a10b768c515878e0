"""Other models, changing between them, and the GPU's code on the CPU."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from support import PICTURES, TESTS, TEXTS, photo, picture, run, scores

from searchlite import Library, SearchliteError
from searchlite.convert import jobs
from searchlite.convert.cache import Encoders
from searchlite.model.gpu import BatchingEncoder
from searchlite.model.source import Source
from searchlite.progress import silent
from searchlite.vectors import unit
from searchlite.worker import Worker


@pytest.mark.parametrize("family", ["tiny", "vit", "resnet", "coca"])
def test_each_family_matches_open_clip(tiny, checkpoints, family):
    precision = "float32" if family == "tiny" else "int8"  # which is float32 for the others
    encoder = Encoders(precision).get(Source(str(checkpoints / family)), silent)
    expected = np.load(checkpoints / f"{family}.npz")
    photos = [encoder.embed_photo(encoder.manifest.framing.pixels(p)) for p in PICTURES]
    assert (photos * unit(expected["photos"])).sum(1).min() > 0.9999
    assert (encoder.embed_texts(TEXTS) * unit(expected["texts"])).sum(1).min() > 0.9999


def test_a_change_of_model_is_resumable_and_never_mixes(filled, photos, checkpoints, tmp_path):
    def interrupt(event):
        if event.done == 3:
            raise KeyboardInterrupt

    filled.add_caption("초코", photos / "0.jpg")
    old, new = scores(filled), checkpoints / "vit"
    with pytest.raises(KeyboardInterrupt):
        filled.ingest(model=new, progress=interrupt)
    assert (scores(filled), filled.status().next_model) == (old, str(new))

    photos.rename(tmp_path / "unplugged")
    assert len(filled.ingest().awaiting_model) == 2
    assert scores(filled) == old
    (tmp_path / "unplugged").rename(photos)

    assert filled.ingest().embedded == 2
    with Library(tmp_path / "fresh") as fresh:
        fresh.ingest(photos, model=new)
        assert scores(filled) == scores(fresh) != old
    assert filled.search("초코")[0].reason == "caption"
    assert "does not read Korean" in run("query", "고양이").err
    assert f"* {new}" in run("models").out


def test_pickles_and_remote_code_are_refused(library, checkpoints, tmp_path):
    folder = shutil.copytree(checkpoints / "vit", tmp_path / "model")
    config = folder / "open_clip_config.json"
    config.write_text(config.read_text().replace('"heads"', '"trust_remote_code": true, "heads"'))
    with pytest.raises(SearchliteError, match="its own code"):
        library.ingest(model=folder)
    (folder / "open_clip_model.safetensors").rename(folder / "open_clip_pytorch_model.bin")
    with pytest.raises(SearchliteError, match="safetensors"):
        library.ingest(model=folder)


def test_batches_at_half_precision_agree_with_the_cpu_path(tiny):
    source = Source(str(tiny))
    encoder = Encoders("float32").get(source, silent)
    pixels = [encoder.manifest.framing.pixels(picture(seed)) for seed in range(100)]
    with Worker() as worker, ThreadPoolExecutor(BatchingEncoder.feeders) as pool:

        def embed_batch(batch):
            return worker.call(partial(jobs.embed_on_device, tiny, "cpu", batch))

        batched = list(pool.map(BatchingEncoder(encoder, embed_batch).embed_photo, pixels))
    assert np.allclose(batched, [encoder.embed_photo(one) for one in pixels], atol=5e-3)


def test_running_out_of_memory_shrinks_the_batch():
    script = """
import numpy as np, torch
from searchlite.convert.half_precision import HalfTower
class Cramped(torch.nn.Module):
    def forward(self, batch):
        if len(batch) > 3:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return batch
assert (HalfTower(Cramped(), "cpu")(np.eye(20, dtype="u1")) == np.eye(20)).all()
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_device_that_is_not_there_is_explained(library, photos):
    photo(photos / "a.jpg")
    absent = "cuda" if sys.platform == "darwin" else "mps"
    assert "--device cpu" in run("ingest", "--device", absent, status=1).err


def test_ray(library, photos, tiny, tmp_path):
    """Ray looks for outside addresses as it starts, so it runs where there are none."""
    isolated = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*isolated, "true"]).returncode:
        pytest.skip("needs a network namespace")
    for seed in range(200):
        photo(photos / f"{seed}.jpg", seed)
    library.ingest()
    subprocess.run(
        [*isolated, sys.executable, TESTS / "ray_ingests.py", photos, tiny, tmp_path], check=True
    )
    for name in ("local", "cluster"):
        with Library(tmp_path / name) as built:
            assert scores(built) == scores(library)
