import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import TESTS, linux_only, photo, rows, run

import searchlite


def test_ingest_sums_up_and_a_second_run_embeds_nothing(tiny, photos):
    photo(photos / "a.jpg", 1)
    photo(photos / "deep" / "b.png", 2)
    (photos / "broken.jpg").write_text("not a photo")
    (photos / "clip.MP4").write_text("")
    first = run("ingest", photos, "--model", tiny)
    assert first.out == "2 added, 0 unchanged, 2 skipped (2 embedded).\n"
    assert "photo/s" in first.err
    assert "broken.jpg" in first.err
    assert run("ingest").out == "0 added, 2 unchanged, 2 skipped (0 embedded).\n"
    assert "broken.jpg: damaged" in run("status", "--skipped").out
    assert "2 in 2 files" in run("status").out


def test_every_output_gives_the_same_ranking(filled, photos):
    found = rows("query", "고양이", "-k", 3)
    paths = [row["path"] for row in found]
    assert len(paths) == 3
    assert all(Path(path).parent == photos for path in paths)
    assert [row["score"] for row in found] == sorted((row["score"] for row in found), reverse=True)
    assert run("query", "고양이", "-k", 3, "--paths").out.splitlines() == paths
    assert run("query", "고양이", "-k", 3, "-0").out == "".join(f"{path}\0" for path in paths)
    table = run("query", "고양이", "-k", 3).out.splitlines()[1:]
    assert all(path in line for path, line in zip(paths, table, strict=True))


def test_a_term_that_names_a_photo_is_a_photo_query(filled, photos, tmp_path):
    query = photo(tmp_path / "query.png", 3)
    assert rows("query", query) == rows("query", "--image", query)
    assert rows("query", query)[0]["path"] == str(photos / "3.jpg")


def test_identical_files_are_one_result(filled, photos):
    shutil.copy(photos / "0.jpg", photos / "copy.jpg")
    filled.ingest()
    copies = {Path(row["path"]).name: row["copies"] for row in rows("query", "x")}
    assert len(copies) == 5
    assert copies["0.jpg"] == [str(photos / "copy.jpg")]


@pytest.mark.parametrize(
    ("arguments", "status", "advice"),
    [
        (["query", "고양이"], 1, "searchlite ingest"),
        (["query", " "], 2, "Say what to look for"),
        (["query"], 2, "Say what to look for"),
        (["query", "--image", "absent.jpg"], 1, "Check the path"),
        (["query", "./absent.jpg"], 1, "Check the path"),
        (["ingest"], 2, "searchlite ingest ./photos"),
        (["ingest", "absent"], 1, "Check the path"),
    ],
)
def test_an_expected_failure_names_the_next_step(arguments, status, advice, home):
    result = run(*arguments, status=status)
    assert advice in result.err
    assert len(result.err.splitlines()) <= 2
    assert result.out == ""
    assert not home.exists()


def test_a_query_loads_only_what_it_needs(filled):
    script = (
        "import sys, searchlite\n"
        "from searchlite.model import runtime\n"
        "load = runtime.Tower.__init__\n"
        "runtime.Tower.__init__ = lambda s, p, *a: (print(p.stem[:4]), load(s, p, *a))[1]\n"
        "assert searchlite.Library().search('a cat')\n"
        "print(*{'torch', 'open_clip', 'huggingface_hub'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"text"]


def test_version_help_and_completion():
    assert run("--version").out == f"searchlite {searchlite.__version__}\n"
    assert "--install-completion" in run("--help").out
    for command in (
        "ingest",
        "query",
        "train",
        "eval",
        "classify",
        "caption",
        "duplicates",
        "models",
        "serve",
        "status",
        "prune",
    ):
        assert f"Examples:\n    searchlite {command}" in run(command, "--help").out
    asked = {"_SEARCHLITE_COMPLETE": "complete_bash", "COMP_WORDS": "x qu", "COMP_CWORD": "1"}
    assert run(env=os.environ | asked).out.split() == ["query"]


@linux_only
def test_awkward_names_are_printed_safely_and_round_trip(library, photos):
    awkward = ["한글".encode("cp949"), b"new\nline", b'it\'s "x"', b"100%_", b"[red]x", b"\x1b[2J"]
    paths = {os.fsencode(photos) + b"/" + name + b".jpg" for name in awkward}
    for seed, path in enumerate(paths):
        photo(Path(os.fsdecode(path)), seed)
    (photos / "\x1b[31m.jpg").write_text("broken")
    ingested = run("ingest")
    assert set(run("query", "x", "-0").stdout.split(b"\0")) == paths | {b""}
    assert {os.fsencode(row["path"]) for row in rows("query", "x")} == paths
    table = run("query", "x")
    assert len(table.out.splitlines()) == len(paths) + 1
    assert "[red]x.jpg" in table.out
    assert len(run("query", "x", "--paths").stdout.splitlines()) == len(paths)
    assert "\x1b" not in table.out + ingested.err + run("status", "--skipped").out


def test_prune_says_what_will_go_and_asks(filled, photos):
    (photos / "0.jpg").unlink()
    filled.ingest()
    assert "0.jpg" in run("prune", input=b"n\n", status=1).err
    assert "--yes" in run("prune", status=1).err
    assert filled.status().missing == 1
    assert "Forgot 1 file and 1 vector" in run("prune", input=b"y\n").out
    assert "Nothing to prune" in run("prune", "--yes").out


@pytest.mark.parametrize(("options", "status"), [([], 0), (["--no-skips", "-n", "1"], 1)])
def test_a_skipped_test_can_fail_the_run(tmp_path, monkeypatch, options, status):
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    for name in ("conftest.py", "recycling.py", "support.py"):
        shutil.copy(TESTS / name, tmp_path)
    (tmp_path / "test_it.py").write_text("import pytest\ndef test_it(): pytest.skip()")
    command = [sys.executable, "-m", "pytest", *options]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == status
