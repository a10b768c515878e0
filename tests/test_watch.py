"""A watcher keeps a library in step, and stays out of the way."""

import shutil
import threading

import pytest
from support import eventually, names, photo


@pytest.fixture
def heard(filled, monkeypatch):
    monkeypatch.setattr("searchlite.ingest.plan._SETTLED_SECONDS", 1.5)
    monkeypatch.setattr("searchlite.ingest.watch._QUIET_SECONDS", 0.1)
    monkeypatch.setattr("searchlite.ingest.watch._TICK_SECONDS", 0.1)
    reports, stop = [], threading.Event()
    watcher = threading.Thread(target=filled.watch, args=[reports.append, stop])
    watcher.start()
    eventually(lambda: reports)
    yield reports
    stop.set()
    watcher.join()


def test_it_waits_for_a_copy_to_end_and_notices_deletions(filled, photos, tmp_path, heard):
    data = photo(tmp_path / "whole.jpg", 9, (600, 400)).read_bytes()
    with (photos / "new.jpg").open("wb", buffering=0) as file:
        file.write(data[:300])
        eventually(lambda: heard[-1].copying)
        file.write(data[300:])
    (photos / "0.jpg").unlink()
    eventually(lambda: names(filled) == ["1.jpg", "2.jpg", "3.jpg", "4.jpg", "new.jpg"])
    assert not any(report.problems for report in heard)


def test_others_ingest_meanwhile_and_their_folders_are_watched_too(filled, tmp_path, heard):
    photo(tmp_path / "drive" / "a.jpg", 8)
    filled.ingest(tmp_path / "drive")
    (tmp_path / "drive").rename(tmp_path / "unplugged")
    photo(tmp_path / "unplugged" / "b.jpg", 9)
    shutil.copytree(tmp_path / "unplugged", tmp_path / "drive")
    eventually(lambda: "b.jpg" in names(filled))
