"""Present, missing and offline are told apart."""

import os
import shlex
import shutil

import pytest
from support import everything, in_mount_namespace, names, photo, posix_only, run, sql


def offline(library):
    return sorted(path.name for path, hit in everything(library).items() if hit.offline)


def test_prune_looks_again(filled, photos, tmp_path):
    (photos / "0.jpg").rename(tmp_path / "aside")
    (photos / "1.jpg").unlink()
    filled.ingest(exclude=["2.jpg"])
    (tmp_path / "aside").rename(photos / "0.jpg")
    assert filled.prune().files == [photos / "1.jpg", photos / "2.jpg"]
    assert "1 file that came back" in run("prune").err
    assert filled.ingest().embedded == 0
    assert "0.jpg" in names(filled)


@posix_only
@pytest.mark.parametrize("mount_point_stays", [False, True])
def test_links_to_an_unplugged_drive_are_offline(filled, photos, tmp_path, mount_point_stays):
    drive = tmp_path / "drive"
    (photos / "linked.jpg").symlink_to(photo(drive / "one" / "a.jpg", 7))
    (photos / "album").symlink_to(photo(drive / "two" / "b.jpg", 8).parent)
    filled.ingest()
    drive.rename(tmp_path / "unplugged")
    if mount_point_stays:
        drive.mkdir()
    report = filled.ingest()
    assert (report.missing, report.offline) == (0, [photos / "album", photos / "linked.jpg"])
    assert offline(filled) == ["b.jpg", "linked.jpg"]
    assert filled.prune().files == []
    (photos / "album").unlink()
    assert filled.ingest().missing == 1


@posix_only
def test_a_link_to_a_deleted_file_is_missing(filled, photos):
    (photos / "link.jpg").symlink_to(photos / "0.jpg")
    filled.ingest()
    (photos / "0.jpg").unlink()
    assert filled.ingest().missing == 2


def test_a_bare_mount_point_is_offline_and_an_emptied_folder_is_not(filled, photos, tmp_path):
    photo(photos / "drive" / "2020" / "a.jpg", 7)
    photo(photos / "emptied" / "b.jpg", 8)
    filled.ingest()
    (photos / "drive").rename(tmp_path / "unplugged")
    (photos / "drive").mkdir()
    (photos / "emptied" / "b.jpg").unlink()
    for _ in range(2):
        assert filled.ingest().offline == [photos / "drive"]
    assert offline(filled) == ["a.jpg"]
    assert filled.prune().files == [photos / "emptied" / "b.jpg"]


def test_a_real_mount_is_offline_with_or_without_its_mount_point(filled, photos, tmp_path):
    (photos / "drive").mkdir()
    photo(tmp_path / "a.jpg", 7)
    output = in_mount_namespace(
        "mount -t tmpfs none drive && cp ../a.jpg drive && searchlite ingest && umount drive && "
        "searchlite ingest && rmdir drive && searchlite ingest",
        photos,
    )
    assert output.count("drive is offline") == 2
    assert offline(filled) == ["a.jpg"]


@pytest.mark.parametrize("litter", ["desktop.ini", "Thumbs.db", "lost+found"])
def test_a_root_with_only_a_systems_own_files_is_offline(filled, photos, tmp_path, litter):
    photos.rename(tmp_path / "unplugged")
    photos.mkdir()
    (photos / litter).touch()
    assert filled.ingest().offline == [photos]
    assert len(offline(filled)) == 5


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("name", ["trip", ".hidden"])
def test_a_subfolder_is_not_a_new_root(library, tmp_path, order, name):
    root = tmp_path / "P"
    photo(root / "a.jpg", 1)
    photo(root / name / "b.jpg", 2)
    for folder in (root, root / name)[::order]:
        library.ingest(folder)
    assert library.ingest(root).unchanged == 2
    shutil.rmtree(root / name)
    report = library.ingest(root)
    assert (report.missing, report.offline, names(library)) == (1, [], ["a.jpg"])
    assert root / name not in [folder.path for folder in library.status().folders]


def test_a_subfolder_is_refreshed_and_labelled_alone(filled, photos):
    photo(photos / "pets" / "초코" / "a.jpg", 7)
    photo(photos / "pets" / "raw" / "b.jpg", 8)
    photo(photos / "trip" / "c.jpg", 9)
    (photos / "0.jpg").unlink()
    report = filled.ingest(photos / "pets", labels_from_folders=True, exclude=["pets/raw"])
    assert (report.added, report.missing) == (1, 0)
    filled.ingest()
    assert [caption.text for caption in filled.captions()] == ["초코"]
    shutil.rmtree(photos / "trip")
    assert filled.ingest(photos / "trip").missing == 1


def test_an_unreadable_root_is_given_its_real_cause(filled, photos, monkeypatch):
    def scandir(path, real=os.scandir):
        if not isinstance(path, int) and os.fsdecode(path) == str(photos):
            raise PermissionError(13, "Permission denied")  # permissions would not stop root
        return real(path)

    (photos / "0.jpg").unlink()
    filled.ingest()
    monkeypatch.setattr(os, "scandir", scandir)
    report = filled.ingest()
    assert report.problems == [(photos, "unreadable folder: Permission denied")]
    assert (report.offline, report.missing, offline(filled)) == ([], 0, [])
    (folder,) = filled.status().folders
    assert (folder.offline, folder.problem) == (False, "Permission denied")
    assert filled.prune().files == []


@posix_only
def test_after_a_move_the_way_out_is_given_and_works(library, tmp_path):
    old, new = tmp_path / "old photos", tmp_path / "new"
    for seed in range(3):
        photo(old / f"{seed}.jpg", seed)
    library.prune(tmp_path / "photos")
    library.ingest(old)
    library.add_caption("초코", old / "0.jpg")
    old.rename(new)
    assert "ingest its new place" in run("status").err
    (new / "2.jpg").rename(tmp_path / "late.jpg")
    assert "2 of its 3 files have turned up" in run("ingest", new).err
    (tmp_path / "late.jpg").rename(new / "2.jpg")
    library.ingest()
    advice = run("status").err
    assert "all its files have turned up" in advice
    run(*shlex.split(advice.splitlines()[-1])[1:], "--yes")
    assert ("3 in 3 files" in run("status").out, run("status").err) == (True, "")
    assert [caption.path for caption in library.captions()] == [new / "0.jpg"]


@posix_only
def test_a_library_from_windows_can_forget_its_old_folder(filled, photos, home):
    def blob(text):
        return f"x'{text.encode().hex()}'"

    sql(home, "UPDATE roots SET path = " + blob("C:\\Photos"))
    for seed in range(5):
        name, old = f"C:\\Photos\\{seed}.jpg", blob(str(photos / f"{seed}.jpg"))
        changes = f"path = {blob(name)}, comparable = {blob(name.lower())}"
        sql(home, f"UPDATE files SET {changes} WHERE path = {old}")
    assert [hit.offline for hit in filled.search("x")] == [True] * 5
    assert [move.found for move in filled.ingest(photos).moved] == [5]
    assert len(filled.prune("C:\\Photos").files) == 5
    assert filled.status().files == 5


def test_a_copy_that_was_there_all_along_has_not_turned_up(filled, photos, tmp_path):
    (drive := tmp_path / "drive").mkdir()
    shutil.copy(photos / "0.jpg", drive)
    filled.ingest(drive)
    drive.rename(tmp_path / "unplugged")
    assert filled.ingest().moved == filled.status().moved == []
