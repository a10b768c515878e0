import os
import random
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from support import names, photo, posix_only, run, scores, sql

from searchlite import Library
from searchlite.model.encoder import Encoder

# Commits often, and says when it has begun and what it has committed.
INGEST = """
import sys, searchlite.ingest.pipeline
searchlite.ingest.pipeline._COMMIT_SECONDS = 0.01
library = searchlite.Library(sys.argv[1])
library.ingest(sys.argv[2], model=sys.argv[3], progress=lambda _: print(
    library.status().files, flush=True))
"""


def fill(photos, count):
    for number in range(count):
        photo(photos / f"{number}.jpg", number)


def uninterrupted(photos, tiny, folder):
    with Library(folder) as fresh:
        fresh.ingest(photos, model=tiny)
        return scores(fresh)


def test_a_broken_file_never_shifts_its_neighbours(library, photos, tiny, tmp_path):
    fill(photos, 12)
    expected = uninterrupted(photos, tiny, tmp_path / "fresh")
    for number in (3, 4, 9):
        (photos / f"{number}.jpg").write_bytes(b"\xff\xd8\xff broken")
        del expected[photos / f"{number}.jpg"]
    assert library.ingest().skipped == 3
    assert scores(library) == expected


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_vector_that_is_not_finite_is_never_stored(library, photos, home, monkeypatch, value):
    monkeypatch.setattr(Encoder, "embed_photo", lambda *_, **__: np.full(64, value, "f4"))
    photo(photos / "a.jpg")
    assert library.ingest().skipped == 1
    assert sql(home, "SELECT count(*) FROM vectors") == [(0,)]


def test_a_file_that_crashes_the_decoder_costs_only_itself(library, photos, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(
        "import ctypes, PIL.GifImagePlugin as gif\n"
        "gif.GifImageFile.load = lambda _: ctypes.string_at(0)\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    library.close()
    photo(photos / "bomb.gif")
    fill(photos, 6)
    report = library.ingest()
    assert report.added == 6
    assert report.problems == [(photos / "bomb.gif", "crashes or stalls the image decoder")]
    assert library.ingest().problems == []


@posix_only
def test_fifty_kills_lose_no_committed_work(photos, tiny, tmp_path):
    fill(photos, 40)
    expected, chance = uninterrupted(photos, tiny, tmp_path / "fresh"), random.Random(0)
    partial = 0
    for attempt in range(50):
        folder = tmp_path / f"library{attempt}"
        command = [sys.executable, "-c", INGEST, folder, photos, tiny]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
            if attempt % 5:
                committed = [int(child.stdout.readline()) for _ in range(chance.randint(1, 41))][-1]
                time.sleep(chance.uniform(0, 0.02))
            else:  # while the database is being made
                committed = 0
                while not folder.exists():
                    time.sleep(0.001)
                time.sleep(chance.uniform(0, 0.1))
            child.kill()
        with Library(folder) as library:
            kept = library.status().files
            assert kept >= committed
            assert library.ingest(photos, model=tiny).embedded == 40 - kept
            assert scores(library) == expected
        partial += 0 < kept < 40
    assert partial >= 10


@posix_only
def test_ctrl_c_keeps_finished_work(library, photos):
    fill(photos, 1500)
    command = [sys.executable, "-m", "searchlite", "ingest"]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        start_new_session=True,
        # A shell's background jobs, which a test run may be, ignore Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        child.stderr.read(1)  # the bar has appeared
        time.sleep(0.5)
        os.killpg(child.pid, signal.SIGINT)
        errors = child.stderr.read()
    assert child.returncode == 130
    assert b"Traceback" not in errors
    kept = library.status().files
    report = library.ingest()
    assert (report.added, report.skipped) == (1500 - kept, 0)


@posix_only
def test_a_full_disk_gets_a_message_and_the_next_run_resumes(filled, photos):
    import resource

    filled.close()
    fill(photos, 300)
    full = run(
        "ingest",
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000,) * 2),
    )
    assert "free space" in full.err
    assert len(names(filled)) >= 5
    filled.ingest()
    assert len(names(filled)) == 300


def test_during_an_ingest_queries_work_and_a_second_writer_is_told(filled, photos):
    outputs = []

    def meanwhile(event):
        if event.done == 1:
            outputs.extend([run("query", "x", "--paths").out, run("ingest", status=1).err])

    photo(photos / "new.jpg", 9)
    filled.ingest(progress=meanwhile)
    assert len(outputs[0].splitlines()) >= 5
    assert f"`ingest` (process {os.getpid()}" in outputs[1]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data[:200] + bytes(600) + data[800:],
        lambda data: b"",
    ],
)
def test_a_damaged_index_is_rebuilt(filled, home, damage):
    expected = scores(filled)
    filled.close()
    (index,) = home.rglob("*.faiss")
    sound = index.read_bytes()
    index.write_bytes(damage(sound))
    assert scores(filled) == expected
    assert [path.read_bytes() for path in home.rglob("*.faiss")] == [sound]


def test_an_index_from_another_history_is_not_used(filled, home, tiny, tmp_path):
    for number in range(5):
        photo(tmp_path / "others" / f"{number}.jpg", 100 + number)
    uninterrupted(tmp_path / "others", tiny, tmp_path / "other")
    filled.close()
    shutil.copy(tmp_path / "other" / "library.db", home)
    for number in range(5):
        query = photo(tmp_path / "query.png", 100 + number)
        assert filled.search(query, k=1)[0].path.name == f"{number}.jpg"
