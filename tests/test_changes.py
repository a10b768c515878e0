import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

from support import everything, names, photo, posix_only, scores, sql

from searchlite.disk import changes


@posix_only
def test_an_edit_is_embedded_again_even_with_the_same_size_and_time(library, photos):
    path = photo(photos / "a.bmp", 1)
    library.ingest()
    before, status = scores(library), path.stat()
    photo(path, 2)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    report = library.ingest()
    assert (report.updated, report.embedded) == (1, 1)
    assert scores(library) != before


def test_moves_and_copies_cost_no_inference(filled, photos, monkeypatch):
    monkeypatch.delattr("searchlite.model.encoder.Encoder.embed_photo")
    (photos / "0.jpg").rename(photos / "moved.jpg")
    shutil.copy(photos / "1.jpg", photos / "copy.jpg")
    os.utime(photos / "2.jpg")
    report = filled.ingest()
    assert (report.added, report.unchanged, report.missing, report.embedded) == (2, 4, 1, 0)
    assert names(filled) == ["1.jpg", "2.jpg", "3.jpg", "4.jpg", "copy.jpg", "moved.jpg"]


def test_a_refresh_with_no_change_loads_no_model(filled):
    script = (
        "import sys, searchlite; assert searchlite.Library().ingest().unchanged == 5;"
        "assert not {'openvino', 'faiss', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_vanished_file_leaves_the_results_and_keeps_its_vector(filled, photos, tmp_path):
    best = filled.search("x", k=1)[0].path
    best.rename(tmp_path / "aside")
    filled.ingest()
    assert len(filled.search("x", k=4)) == 4
    assert best not in everything(filled)
    (tmp_path / "aside").rename(best)
    assert filled.ingest().embedded == 0
    assert filled.search("x", k=1)[0].path == best


def test_an_unplugged_root_stays_searchable(filled, photos, tmp_path):
    (photos / "0.jpg").unlink()
    filled.ingest()
    photos.rename(tmp_path / "unplugged")
    for _ in ("missing", "an empty mount point"):
        assert filled.ingest(photos).offline == [photos]
        assert [hit.offline for hit in filled.search("x")] == [True] * 4
        assert filled.prune().files == []
        photos.mkdir(exist_ok=True)
    photos.rmdir()
    (tmp_path / "unplugged").rename(photos)
    assert filled.ingest().unchanged == 4
    assert not any(hit.offline for hit in filled.search("x"))


def test_a_renamed_root_is_shown_at_its_new_place(filled, photos, tmp_path):
    photos.rename(tmp_path / "renamed")
    assert filled.ingest(tmp_path / "renamed").embedded == 0
    assert {hit.path.parent.name for hit in filled.search("x")} == {"renamed"}


def test_prune_backs_up_and_deletes_only_what_is_gone(filled, photos, home, tmp_path):
    (photos / "0.jpg").unlink()
    (photos / "1.jpg").rename(photos / "moved.jpg")
    filled.ingest()
    before = scores(filled)
    assert filled.prune(confirm=lambda _: False).backup is None
    report = filled.prune()
    assert (report.files, report.vectors) == ([photos / "0.jpg", photos / "1.jpg"], 1)
    assert sql(home, "SELECT count(*) FROM vectors") == [(4,)]
    assert scores(filled) == before
    shutil.copy(report.backup, tmp_path / "library.db")
    assert sql(tmp_path, "SELECT count(*) FROM vectors") == [(5,)]


def test_prune_forgets_a_folder_and_leaves_its_files(filled, photos):
    assert filled.prune(photos).vectors == 5
    assert (filled.status().folders, filled.search("x")) == ([], [])
    assert len(list(photos.iterdir())) == 5


def test_ingest_changes_nothing_among_the_photos(library, photos):
    path = photo(photos / "a.jpg")
    before = (path.read_bytes(), path.stat().st_mtime_ns, photos.stat().st_mtime_ns)
    library.ingest()
    assert (path.read_bytes(), path.stat().st_mtime_ns, photos.stat().st_mtime_ns) == before


def test_on_windows_the_change_time_is_asked_of_the_system(tmp_path, monkeypatch):
    def answer(handle, kind, info, size):
        info[24:32] = ((1_700_000_000 + 11_644_473_600) * 10**7).to_bytes(8, "little")
        return size == 40

    kernel = SimpleNamespace(GetFileInformationByHandleEx=answer)
    winapi = SimpleNamespace(CreateFile=lambda *_: 5, CloseHandle=lambda _: None)
    monkeypatch.setattr("ctypes.windll", SimpleNamespace(kernel32=kernel), raising=False)
    monkeypatch.setitem(sys.modules, "_winapi", winapi)
    monkeypatch.setattr(changes, "sys", SimpleNamespace(platform="win32"))
    assert changes.change_time(tmp_path, tmp_path.stat()) == 1_700_000_000
