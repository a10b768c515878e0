import os
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from hypothesis import settings
from PIL import Image
from recycling import recycling
from support import DATA, TESTS, photo, serving

from searchlite import Library

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail the run if any test skips.")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nA test was skipped, which --no-skips makes a failure.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session", autouse=True)
def recycled_workers():
    with pytest.MonkeyPatch.context() as patch:
        for module in ("formats.decoders", "train.supervised", "convert.cache"):
            patch.setattr(f"searchlite.{module}.Worker", recycling())
        yield


@pytest.fixture(scope="session")
def checkpoints(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkpoints")
    subprocess.run([sys.executable, TESTS / "checkpoints.py", folder], check=True)
    return folder


@pytest.fixture
def tiny(checkpoints, monkeypatch):
    """A small random model, converted into a cache of the tests' own."""
    monkeypatch.setenv("SEARCHLITE_CACHE", str(checkpoints / "cache"))
    # It sees writing everywhere, so Tesseract is left without its languages.
    monkeypatch.setenv("TESSDATA_PREFIX", str(checkpoints))
    return checkpoints / "tiny"


@pytest.fixture
def photos(tmp_path):
    (tmp_path / "photos").mkdir()
    return tmp_path / "photos"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """The default library's folder, so that no test touches the user's own."""
    monkeypatch.setenv("SEARCHLITE_LIBRARY", str(tmp_path / "내 보관함"))
    return tmp_path / "내 보관함"


@pytest.fixture
def library(tiny, photos):
    """An empty library that uses the tiny model."""
    with Library() as opened:
        opened.ingest(photos, model=tiny)
        yield opened


@pytest.fixture
def filled(library, photos):
    for number in range(5):
        photo(photos / f"{number}.jpg", number)
    library.ingest()
    return library


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    """Real photos that come with scikit-image."""
    import skimage

    folder = tmp_path_factory.mktemp("samples")
    for name in ("astronaut.png", "camera.png", "chelsea.png", "coffee.png", "coins.png"):
        shutil.copy(Path(skimage.__file__).parent / "data" / name, folder)
    for name in ("motorcycle_left.png", "page.png", "rocket.jpg"):
        # Without the colour profile, which open_clip would not apply.
        with Image.open(Path(skimage.__file__).parent / "data" / name) as image:
            image.save(folder / name, icc_profile=None, quality=95)
    return folder


@pytest.fixture(scope="session")
def everyday(tmp_path_factory):
    """A library of everyday photos on the real model, not to be changed."""
    if not DATA.is_dir():
        pytest.skip("needs the evaluation photos")
    with Library(tmp_path_factory.mktemp("everyday")) as opened:
        opened.ingest(DATA / "everyday")
        yield opened


@pytest.fixture
def served(filled):
    """The address of `searchlite serve` on the filled library."""
    with serving("--no-watch") as address:
        yield address


@pytest.fixture
def api(served):
    url = httpx.URL(served)
    headers = {"Authorization": f"Bearer {url.params['token']}"}
    with httpx.Client(
        base_url=url.copy_with(query=None), headers=headers, trust_env=False
    ) as client:
        yield client
