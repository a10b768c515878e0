"""Watches system calls, so that native libraries and child processes are seen too."""

import os
import shutil
import socket
import subprocess
import sys

import pytest

from searchlite import Library

pytestmark = pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")


def connections(log, *arguments):
    # Some libraries hold back their telemetry on CI; a user has none of these set.
    env = {k: v for k, v in os.environ.items() if k != "CI" and "TELEMETRY" not in k}
    trace = ["strace", "-f", "--seccomp-bpf", "-e", "trace=connect,sendto,sendmsg,sendmmsg"]
    subprocess.run([*trace, "-o", log, sys.executable, *arguments], env=env, check=True)
    return [line for line in log.read_text().splitlines() if "AF_INET" in line]


def test_the_watch_sees_a_grandchild_connect(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"import socket; socket.create_connection({server.getsockname()})"
        spawn = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {connect!r}])"
        assert connections(tmp_path / "log", "-c", spawn)


def test_ingest_and_query_connect_to_nothing(samples, tmp_path):
    with Library(tmp_path / "first") as library:
        library.ingest(samples)
    for arguments in (["ingest", samples], ["query", "고양이"], ["query", samples / "rocket.jpg"]):
        assert connections(tmp_path / "log", "-m", "searchlite", *arguments) == []


def test_converting_connects_to_nothing(checkpoints, photos, tmp_path, monkeypatch):
    monkeypatch.setenv("SEARCHLITE_CACHE", str(tmp_path / "cache"))
    ingest = ["-m", "searchlite", "ingest", photos, "--model", checkpoints / "tiny"]
    assert connections(tmp_path / "log", *ingest, "--precision", "float32") == []
    assert list((tmp_path / "cache").rglob("manifest.json"))
