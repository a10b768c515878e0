"""Downloads from a mock hub on this computer."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import photo, posix_only, run

COMMIT = "a" * 40
INGEST = ["ingest", "--model", "mock/tiny"]
# Spares each worker the seconds that open_clip takes to say that this name is not one of its own.
QUICK_NAMES = """
import sys, types
names = sys.modules["searchlite.convert.open_clip_layout"] = types.ModuleType("names")
names.repository_of, names.load_open_clip, names.write_tokenizer = str, None, None
"""
A_GPU = """
import searchlite.ingest.device as gpu
gpu._likely_device, gpu._WORTH_A_GPU = lambda: "cuda", 1
tower = sys.modules["searchlite.convert.half_precision"] = types.ModuleType("tower")
tower.available = lambda device: True
"""


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, name = self.server, self.path.rpartition("/")[2]
        hub.requests.append((self.command, name))
        if self.path.startswith("/api/"):
            listing = [{"rfilename": n, "size": len(data)} for n, data in hub.files.items()]
            name, body = "listing", json.dumps({"id": "mock/tiny", "siblings": listing}).encode()
        else:
            body = hub.files[name]
        stall = hub.stall_at == (self.command, name)
        if not stall or (self.command, name) == ("GET", "model.safetensors"):
            self.send_response(200)
            self.send_header("Content-Length", len(body))
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.end_headers()
            if self.command == "GET":
                with suppress(OSError):
                    self.wfile.write(body[: len(body) // 2] if stall else body)
        if stall:
            hub.stalled.set()
            hub.closing.wait()

    def do_HEAD(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(checkpoints, tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files = {path.name: path.read_bytes() for path in (checkpoints / "tiny").iterdir()}
        server.requests, server.stall_at = [], None
        server.stalled, server.closing = threading.Event(), threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        for name in [name for name in os.environ if name.startswith("HF_")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("SEARCHLITE_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def quick_names(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(QUICK_NAMES)


@pytest.mark.parametrize("stall_at", [("GET", "listing"), ("GET", "model.safetensors")])
def test_a_stalled_download_ends(hub, quick_names, photos, tmp_path, monkeypatch, stall_at):
    monkeypatch.setenv("HF_HUB_DOWNLOAD_TIMEOUT", "1")
    hub.stall_at = stall_at
    notes = run(*INGEST, photos, status=1, timeout=40).err
    assert hub.stalled.is_set()
    assert "Could not download mock/tiny: No answer" in notes
    assert not list(tmp_path.rglob("*.incomplete"))


@posix_only
def test_an_interrupted_download_leaves_no_partial_file(hub, quick_names, photos, tmp_path):
    hub.stall_at = ("GET", "model.safetensors")
    for ending, left in ((signal.SIGKILL, 1), (signal.SIGINT, 0)):
        hub.stalled.clear()
        with subprocess.Popen([sys.executable, "-m", "searchlite", *INGEST, photos]) as process:
            stalled = hub.stalled.wait(120)
            partial = list(tmp_path.rglob("*.incomplete"))
            process.send_signal(ending)
        assert stalled
        assert len(partial) == 1
        assert len(list(tmp_path.rglob("*.incomplete"))) == left


def test_only_a_gpu_that_was_asked_for_downloads_again(hub, photos, tmp_path):
    assert "Downloading the model" in run(*INGEST, photos).err
    (tmp_path / "sitecustomize.py").write_text(QUICK_NAMES + A_GPU)
    shutil.rmtree(tmp_path / "hf")
    hub.requests.clear()
    photo(photos / "a.jpg")
    assert "The CPU is used instead of cuda" in run("ingest").err
    assert hub.requests == []

    photo(photos / "b.jpg", 1)
    cuda = ["ingest", "--device", "cuda"]  # which fails once the stand-in is asked to embed
    assert "Downloading the model" in run(*cuda, status=1).err
    (weights,) = tmp_path.rglob("model.safetensors")
    weights.write_bytes(bytes(weights.stat().st_size))
    assert "model.safetensors is damaged" in run(*cuda, status=1).err
    assert weights.read_bytes() == hub.files["model.safetensors"]
