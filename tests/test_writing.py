"""Files are written whole or not at all, and a closed pipe is no failure."""

import os
import subprocess
import sys

import pytest
from PIL import Image
from support import posix_only, run

from searchlite import SearchliteError
from searchlite.disk import atomic


@posix_only
def test_an_export_to_a_full_disk_can_be_tried_again(filled, photos, tmp_path):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    for letter in "가나다":
        filled.add_caption(letter * 9000, *photos.iterdir())
    (out := tmp_path / "out").mkdir()
    failed = run("caption", "export", out / "c.csv", status=1, preexec_fn=limit)
    assert "too large" in failed.err
    assert not list(out.iterdir())
    assert filled.export_captions(out / "c.csv") == 15
    assert list(out.iterdir()) == [out / "c.csv"]


def test_an_interrupted_sheet_leaves_nothing(filled, tmp_path, monkeypatch):
    hits, save = filled.search("x"), Image.Image.save

    def interrupted(image, output, kind=None, **options):
        save(image, output, kind, **options)
        if kind == "PNG":
            raise KeyboardInterrupt

    (out := tmp_path / "out").mkdir()
    monkeypatch.setattr(Image.Image, "save", interrupted)
    with pytest.raises(KeyboardInterrupt):
        filled.sheet(hits, out / "sheet.png")
    assert not list(out.iterdir())


def test_a_file_that_appears_during_an_export_is_kept(tmp_path):
    with (
        pytest.raises(SearchliteError, match="exists already"),
        atomic.creating(tmp_path / "c.csv") as draft,
    ):
        draft.write_text("ours")
        (tmp_path / "c.csv").write_text("theirs")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["theirs"]


def into_closed_pipe(*arguments, both=False):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        command = [sys.executable, "-m", "searchlite", *arguments]
        result = subprocess.run(command, stdout=pipe, stderr=pipe if both else subprocess.PIPE)
    return result.returncode, result.stderr


def test_a_closed_pipe_ends_quietly(filled, photos):
    filled.add_caption("long " * 1000, *photos.iterdir())
    assert into_closed_pipe("caption", "list") == (0, b"")
    assert into_closed_pipe("--help") == (0, b"")
    assert into_closed_pipe("query", "x", "--preview", both=True) == (0, None)


def test_a_closed_pipe_hides_no_failure():
    assert into_closed_pipe("caption", "remove", both=True) == (2, None)
