"""Text and paths arrive whole in the C locale, and stray bytes are refused."""

import json
import os
import unicodedata

import pytest
from support import linux_only, locate, photo, run

from searchlite import Filter, Library, UsageError

pytestmark = linux_only  # elsewhere Python takes names and arguments as Unicode in any locale


def in_c(*arguments, **options):
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    return run(*arguments, env=os.environ | locale, **options)


def rows_in_c(*arguments):
    return [json.loads(line) for line in in_c(*arguments, "--json").out.splitlines()]


def test_captions_are_added_exported_and_removed(library, photos, tmp_path):
    dog = photo(photos / "여행" / "개.jpg")
    library.ingest()
    in_c("caption", "add", "초코", dog)
    assert [caption.text for caption in library.captions()] == ["초코"]
    assert in_c("caption", "list").out == f"{dog}: 초코  (typed)\n"
    in_c("caption", "export", tmp_path / "설명.csv")
    assert "photos/여행/개.jpg,초코" in (tmp_path / "설명.csv").read_text("utf-8")
    in_c("caption", "remove", "--text", "초코")
    assert not library.captions()


def test_ingest_and_search(library, photos):
    dog = photo(photos / unicodedata.normalize("NFD", "여행/Été.jpg"))
    cat = photo(photos / "집" / "고양이.jpg", 1)
    (photos / "c.csv").write_text("file_name,text\n여행/ÉTÉ.jpg,초코\n", "utf-8")
    in_c(
        *("ingest", photos, "--captions", photos / "c.csv"),
        *("--labels-from-folders", "--exclude", "비밀"),
    )
    found = {(caption.path, caption.text) for caption in library.captions()}
    assert found == {(dog, "초코"), (dog, "여행"), (cat, "집")}
    assert list(library.status().excludes) == ["비밀"]

    [hit] = rows_in_c("query", "초코", "--in", photos / "여행", "--after", "1990년")
    [same] = library.search("초코", where=Filter(photos / "여행"))
    assert (hit["path"], hit["score"]) == (str(dog), pytest.approx(same.score))
    assert in_c("query", cat, "--paths").out == f"{dog}\n"
    assert {row["label"] for row in rows_in_c("classify", "개", "소", "--image", cat)} == {
        "개",
        "소",
    }


@pytest.mark.parametrize(
    "arguments",
    [
        ("caption", "add", "caf\udce9", "a.jpg"),
        ("query", "caf\udce9"),
        ("query", "x", "--camera", "caf\udce9"),
    ],
)
def test_stray_bytes_in_text_are_refused(arguments):
    assert r'"caf\xe9" holds bytes that are not text' in in_c(*arguments, status=2).err


def test_a_filter_refuses_stray_bytes():
    with pytest.raises(UsageError, match="not text"):
        Library().newest(where=Filter(camera="Canon\udcff"))


def test_rows_that_no_file_or_caption_can_match_are_reported(tmp_path):
    pairs = [("\ud83d.jpg", "x"), ("a.jpg", "cut \ud83d"), ("x" * 140_000, "x")]
    pairs += [("caf\udce9.jpg", "x"), ("a/" * 1500 + "a.jpg", "x")]
    lines = (json.dumps({"file": name, "text": text}) for name, text in pairs)
    (tmp_path / "c.jsonl").write_text("\n".join(lines))
    located = locate(tmp_path / "c.jsonl")
    assert located.problems == [
        "line 1: \ud83d.jpg: the path holds half a character",
        "line 2: a.jpg: the caption holds half a character",
        f"line 3: {'x' * 40}…: too long for a path",
    ]
    assert [os.path.basename(path) for _, path in located.rows] == [b"caf\xe9.jpg", b"a.jpg"]
