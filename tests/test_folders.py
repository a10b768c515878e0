"""Names and folders as they are on real drives."""

import os
import unicodedata
from types import SimpleNamespace

import pytest
from support import everything, names, photo, posix_only

from searchlite import Library
from searchlite.disk import scan


def test_decomposed_hangul_opens_by_its_real_name_and_compares_composed(library, photos):
    real = photo(photos / unicodedata.normalize("NFD", "제주/바다.jpg"))
    library.ingest(photos / "제주")
    assert list(everything(library)) == [real]
    assert library.prune(photos / "제주").files == [real]


@pytest.mark.parametrize(("one", "other"), [("trip", "trip2"), ("a_c", "abc"), ("a%", "ab")])
def test_a_folder_never_matches_its_neighbour(library, tmp_path, one, other):
    photo(tmp_path / one / "1.jpg", 1)
    photo(tmp_path / other / "2.jpg", 2)
    library.ingest(tmp_path / one, tmp_path / other)
    assert library.ingest(tmp_path / one).missing == 0
    library.prune(tmp_path / one)
    assert names(library) == ["2.jpg"]


@posix_only
def test_overlapping_roots_and_spellings_give_one_row_a_file(
    library, photos, tmp_path, monkeypatch
):
    photo(photos / "a.jpg", 1)
    photo(photos / "inner" / "b.jpg", 2)
    (tmp_path / "link").symlink_to(photos)
    monkeypatch.chdir(tmp_path)
    assert (
        library.ingest("photos/inner", "photos", "link", f"{photos}/", "link/inner/..").added == 2
    )
    assert library.ingest("photos").unchanged == 2
    assert library.status().files == 2


@posix_only
def test_links_are_followed_once(library, photos, tmp_path):
    photo(photos / "z" / "a.jpg", 1)
    photo(tmp_path / "outside" / "b.jpg", 2)
    (photos / "z" / "loop").symlink_to(photos)
    (photos / "up").symlink_to(tmp_path)
    (photos / "alias").symlink_to(photos / "z")
    (photos / "out").symlink_to(tmp_path / "outside")
    (tmp_path / "outside" / "again").symlink_to(tmp_path / "outside")
    (photos / "c.jpg").symlink_to(photo(tmp_path / "target.jpg", 3))
    (photos / "dangling.jpg").symlink_to(tmp_path / "absent")
    (photos / "self.jpg").symlink_to(photos / "self.jpg")
    library.ingest()
    assert set(everything(library)) == {photos / n for n in ("z/a.jpg", "out/b.jpg", "c.jpg")}


@posix_only
def test_pipes_and_devices_are_not_opened(library, photos):
    photo(photos / "a.jpg")
    os.mkfifo(photos / "pipe.jpg")
    os.mkfifo(photos / "a.jpg.json")
    (photos / "zero.jpg").symlink_to("/dev/zero")
    report = library.ingest()
    assert report.added == 1
    assert [reason for _, reason in report.problems] == ["not a regular file"] * 2


@pytest.mark.parametrize("mark", [{"st_file_attributes": 0x400020}, {"st_flags": 0x40000000}])
def test_cloud_placeholders_are_not_opened(mark):
    status = SimpleNamespace(st_mode=0o100644, **mark)
    entry = SimpleNamespace(path="a.jpg", name="a.jpg", stat=lambda: status)
    assert "placeholder" in scan._examine(entry, []).reason


def test_a_photo_that_icloud_evicts_stays_searchable(filled, photos):
    (photos / "0.jpg").rename(photos / ".0.jpg.icloud")
    report = filled.ingest()
    assert (report.missing, report.skipped) == (0, 1)
    assert "0.jpg" in names(filled)


def test_an_unreadable_folder_hides_nothing(library, photos, monkeypatch):
    def scandir(path, real=os.scandir):
        if os.fspath(path) == str(photos / "b"):  # permissions would not stop root
            raise PermissionError(13, "Permission denied")
        return real(path)

    photo(photos / "b" / "deep" / "kept.jpg", 1)
    library.ingest()
    photo(photos / "a" / "before.jpg", 2)
    photo(photos / "c" / "after.jpg", 3)
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", scandir)
        library.ingest()
    assert names(library) == ["after.jpg", "before.jpg", "kept.jpg"]
    assert library.status().skipped == [(photos / "b", "unreadable folder: Permission denied")]
    assert library.ingest().unchanged == 3
    assert (library.status().skipped, library.status().missing) == ([], 0)


def test_housekeeping_and_the_library_itself_are_left_out(tiny, photos):
    for seed, name in enumerate(
        [".a.jpg", "._a.jpg", ".git/a.jpg", "@eaDir/a.jpg", "#recycle/a.jpg", "$RECYCLE.BIN/a.jpg"]
    ):
        photo(photos / name, seed)
    photo(photos / "library" / "a.jpg", 10)
    photo(photos / "seen.jpg", 11)
    with Library(photos / "library") as library:
        assert library.ingest(photos, model=tiny).skipped == 0
        assert names(library) == ["seen.jpg"]


def test_exclusions_are_remembered_and_can_be_taken_back(library, photos):
    for seed, name in enumerate(
        ["a.jpg", "b.PNG", "x/Private/c.jpg", "2020/raw/d.jpg", "raw/e.jpg"]
    ):
        photo(photos / name, seed)
    library.ingest(exclude=["*.png", "private/", "2020/raw"])
    library.ingest()
    assert names(library) == ["a.jpg", "e.jpg"]
    library.ingest(unexclude=["*.png"], exclude=str(photos / "raw"))
    assert names(library) == ["a.jpg", "b.PNG"]


def test_a_broken_file_is_tried_again_only_when_it_changes(library, photos):
    (photos / "a.jpg").write_text("broken")
    assert len(library.ingest().problems) == 1
    again = library.ingest()
    assert (again.skipped, again.problems) == (1, [])
    photo(photos / "a.jpg")
    assert library.ingest().added == 1
    assert library.status().skipped == []
