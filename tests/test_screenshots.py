"""The writing in pictures is read, and found without burying real photos."""

import shutil
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFont
from support import exif, photo, sql

from searchlite import Library
from searchlite.formats import writing
from searchlite.search.writing import line_with, phrase_of
from searchlite.store.selection import Holding

FONT = Path("/usr/share/fonts/truetype/nanum/NanumGothic.ttf")
needs_tesseract = pytest.mark.skipif(
    not (FONT.exists() and writing.is_installed()), reason="needs Tesseract and the Nanum fonts"
)


def screen(path, lines, height=1200, dark=False):
    picture = Image.new("RGB", (600, height), "black" if dark else "white")
    for number, line in enumerate(reversed(lines), 2):
        place, font = (40, height - 90 * number), ImageFont.truetype(FONT, 30)
        ImageDraw.Draw(picture).text(place, line, "white" if dark else "black", font)
    picture.save(path)


@pytest.fixture(scope="module")
def roll(samples, tmp_path_factory):
    folder = shutil.copytree(samples, tmp_path_factory.mktemp("roll") / "photos")
    screen(folder / "a.png", ["와이파이 비밀번호는 여기", "전화 010-1234-5678", "Boarding pass"])
    screen(folder / "b.png", ["우리 고양이 보러 올래", "내일 회의 자료"], dark=True)
    screen(folder / "long.png", ["주차장 위치 안내"], height=7000)
    with Library(folder.with_name("library")) as library:
        assert library.ingest(folder).read == 4  # and the sample of a printed page
        yield library


@needs_tesseract
@pytest.mark.parametrize(
    ("text", "name", "line"),
    [
        *(
            (text, "a.png", "와이파이 비밀번호는 여기")
            for text in (
                "와이파이 비밀번호",
                "와이파이비밀번호",
                "비밀 번호",
                "비밀번호를 와이파이",
            )
        ),
        *((text, "a.png", "전화 010-1234-5678") for text in ("010-1234-5678", "01012345678")),
        ("boarding PASS", "a.png", "Boarding pass"),
        ("내일 회의", "b.png", "내일 회의 자료"),
        ("주차장", "long.png", "주차장 위치 안내"),
    ],
)
def test_written_words_find_their_picture_and_line(roll, text, name, line):
    hit = roll.search(text)[0]
    assert (hit.path.name, hit.reason, hit.match, hit.line) == (name, "writing", True, line)


@needs_tesseract
def test_cats_come_before_a_chat_about_one(roll):
    assert [hit.path.name for hit in roll.search("고양이", 2)] == ["chelsea.png", "b.png"]
    assert [hit.path.name for hit in roll.search("와이파이 비밀번호", matches=True)] == ["a.png"]
    assert {"a.png", "b.png"} < {hit.path.name for hit in roll.search("스크린샷", 4)}
    assert roll.captions() == []


@needs_tesseract
def test_reading_waits_for_tesseract_and_prune_deletes_it(library, photos, monkeypatch):
    screen(path := photos / "Screenshot_1.png", ["와이파이 비밀번호"])
    monkeypatch.delenv("TESSDATA_PREFIX")
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        assert (library.ingest().unread, library.ingest().unread) == (1, 0)
    assert (library.ingest().read, library.ingest().read) == (1, 0)
    library.add_caption("keep", path)
    path.rename(away := photos.with_name("away.png"))
    photo(photos / "other.jpg")
    library.ingest()
    library.prune()
    assert sql(library.folder, "SELECT * FROM writing_words('와')") == []
    away.rename(path)
    library.ingest()
    assert library.search("비밀번호")[0].line == "와이파이 비밀번호"


def test_screenshots_are_known_by_name_and_metadata(filled, photos):
    photo(photos / "스크린샷 2024-05-03.png", 10)
    photo(photos / "Screenshots" / "a.png", 11)
    photo(photos / "IMG_1.PNG", 12, exif=exif({0x0112: 1}, {0x9286: b"ASCII\0\0\0Screenshot"}))
    filled.ingest()
    for text in ("스크린샷", "screenshots", "스샷 보여줘"):
        named = {hit.path.name for hit in filled.search(text) if hit.reason == "name"}
        assert named == {"스크린샷 2024-05-03.png", "a.png", "IMG_1.PNG"}


def test_the_line_shown_is_the_reading_that_kept_its_letters():
    lines = ["와이파이 비밀번호: 13762026", "Cafe", "와이파이 비밀번호: latte2026"]
    assert line_with(lines, [Holding(writing=(phrase_of("비밀번호"),))]) == lines[2]
