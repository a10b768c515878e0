import shutil
import unicodedata

import pytest
from PIL import Image, ImageEnhance, ImageOps
from support import DATA, captions, exif, names, needs_data, photo, rows, run

from searchlite.language.words import is_form_of, stems_of

XMP = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/'
    '22-rdf-syntax-ns#"><rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/">'
    "<dc:description><rdf:Alt><rdf:li>{}</rdf:li></rdf:Alt></dc:description>"
    "</rdf:Description></rdf:RDF></x:xmpmeta>"
)


def test_an_import_matches_any_spelling_reports_the_rest_and_repeats_to_no_effect(
    library, tmp_path
):
    photo(tmp_path / "else" / unicodedata.normalize("NFD", "바다.jpg"), 1)
    photo(tmp_path / "else" / "B.JPG", 2)
    photo(tmp_path / "else" / "unnamed.jpg", 3)
    file = tmp_path / "c.csv"
    file.write_text(
        "file,text\nelse\\바다.jpg,one\n./else/b.jpg,two\nelse/b.jpg,three\nno.jpg,x", "utf-8"
    )
    report = library.ingest(captions=file)
    assert (report.added, report.captions) == (2, 3)
    assert report.caption_problems == ["line 5: no.jpg: no such file"]
    assert library.ingest(captions=file).captions == 0
    (tmp_path / "else" / "B.JPG").unlink()
    assert library.ingest().missing == 1
    assert len(names(library)) == 1


def test_sidecars_are_followed_as_they_change(library, photos):
    photo(photos / "a.jpg", 1)
    (photos / "a.txt").write_bytes("우리 강아지".encode("cp949"))
    (photos / "a.jpg.TXT").write_text("one\ntwo\n")
    (photos / "a.xmp").write_text(XMP.format("from an editor"))
    library.ingest()
    assert {text for _, text in captions(library)} == {
        "우리 강아지",
        "one",
        "two",
        "from an editor",
    }
    (photos / "a.txt").unlink()
    (photos / "a.xmp").unlink()
    (photos / "a.jpg.TXT").write_text("three")
    assert library.ingest().embedded == 0
    assert captions(library) == {("a.jpg", "three")}


def test_embedded_descriptions_are_read_and_boilerplate_is_not(library, photos):
    photo(photos / "exif.jpg", 1, exif=exif({0x010E: "할머니 생신".encode()}))
    photo(photos / "xmp.jpg", 2, xmp=XMP.format("Tom &amp; 제리").encode())
    record = b"\x1c\x02\x78\x00\x05beach"
    block = b"Photoshop 3.0\x008BIM\x04\x04\0\0" + len(record).to_bytes(4) + record
    photo(photos / "iptc.jpg", 3, extra=b"\xff\xed" + (len(block) + 2).to_bytes(2) + block)
    noise = ["OLYMPUS DIGITAL CAMERA   ", "SONY DSC", "   ", "DCIM\\100GOPRO", "IMG_0042", "dav"]
    for seed, text in enumerate(noise):
        photo(photos / f"{seed}.jpg", 10 + seed, exif=exif({0x010E: text}))
    library.ingest()
    assert captions(library) == {
        ("exif.jpg", "할머니 생신"),
        ("xmp.jpg", "Tom & 제리"),
        ("iptc.jpg", "beach"),
    }


def test_folder_labels_follow_a_move(library, photos):
    photo(photos / "초코" / "a.jpg", 1)
    photo(photos / "loose.jpg", 2)
    library.ingest()
    library.ingest(photos, labels_from_folders=True)
    assert captions(library) == {("a.jpg", "초코")}
    (photos / "초코").rename(photos / "보리")
    library.ingest()
    assert captions(library) == {("a.jpg", "보리")}


EDITS = {
    "rotated": lambda image: image.rotate(90, expand=True),
    "mirrored": ImageOps.mirror,
    "cropped": lambda image: image.crop((40, 20, 390, 280)),
    "brightened": lambda image: ImageEnhance.Brightness(image).enhance(1.4),
    "grey and small": lambda image: image.convert("L").reduce(2),
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("folder", [".", "moved"])
def test_a_typed_caption_survives_an_edit(library, photos, samples, edit, folder):
    path = shutil.copy(samples / "chelsea.png", photos / "cat.png")
    library.ingest()
    library.add_caption("첼시", path)
    with Image.open(path) as image:
        edited = EDITS[edit](image)
    path.unlink()
    (photos / folder).mkdir(exist_ok=True)
    edited.save(photos / folder / "cat.png")
    library.ingest()
    assert [(c.path, c.text) for c in library.captions()] == [(photos / folder / "cat.png", "첼시")]


@needs_data
def test_another_photo_of_the_same_subject_inherits_nothing(library, photos):
    originals = sorted((DATA / "pets" / "train").iterdir())
    for seed in range(0, len(originals), 3):
        shutil.copy(originals[seed], photos / f"IMG_{seed}.JPG")
    library.ingest()
    library.add_caption("typed", *photos.iterdir())
    for seed in range(0, len(originals), 3):
        (photos / f"IMG_{seed}.JPG").unlink()
        shutil.copy(originals[seed + 1], photos / f"IMG_{seed}.JPG")
    library.ingest()
    assert [caption.path for caption in library.captions()] == [None] * 14


def test_typed_captions_outlive_a_prune(filled, photos, tmp_path):
    filled.add_caption("초코", photos / "0.jpg")
    (photos / "0.jpg").rename(tmp_path / "aside.jpg")
    filled.ingest()
    filled.prune()
    (tmp_path / "aside.jpg").rename(photos / "back.jpg")
    filled.ingest()
    assert captions(filled) == {("back.jpg", "초코")}


def test_the_caption_command(filled, photos, tmp_path):
    assert (
        "2 captions added" in run("caption", "add", "초코", photos / "0.jpg", photos / "1.jpg").out
    )
    run("caption", "add", "\x1b[2Jsofa", photos / "1.jpg")
    assert "\x1b" not in run("caption", "list").out
    run("caption", "export", tmp_path / "out.csv")
    before = captions(filled)
    assert "2 captions removed" in run("caption", "remove", "--text", "초코").out
    assert [row["path"] for row in rows("caption", "list")] == [str(photos / "1.jpg")]
    run("ingest", "--captions", tmp_path / "out.csv")
    assert captions(filled) == before
    assert "not in the library" in run("caption", "add", "x", tmp_path / "out.csv", status=1).err


def test_a_captions_words_put_its_photo_first_with_its_cosine(filled, photos):
    last = filled.search("칠순")[-1]
    filled.add_caption("외할머니 칠순에", last.path)
    first, *rest = filled.search("칠순")
    assert (first.path, first.reason, first.match) == (last.path, "caption", True)
    assert first.score == pytest.approx(last.score)
    assert [hit.reason for hit in rest] == ["meaning"] * 4
    assert "caption" in run("query", "칠순").out.splitlines()[1]
    assert {hit.reason for hit in filled.search("칠순 잔치")} == {"meaning"}


@pytest.mark.parametrize(
    ("query", "word", "held"),
    [
        ("칠순", "칠순에", True),
        ("칠순에서", "칠순", True),
        ("초코", "초코랑", True),
        ("아이", "아이들에게는", True),
        ("개", "개가", True),
        ("고양이", "고양에서", False),
        ("개", "개구리", False),
        ("포", "포도", False),
        ("사", "사과", False),
        ("cat", "catalog", False),
    ],
)
def test_words_and_particles(query, word, held):
    assert any(is_form_of(word, stem) for stem in stems_of(query)) is held


def test_captions_are_ranked_for_a_photo_and_a_text(samples):
    run("ingest", samples)
    for text, name in (("소파 위의 고양이", "coins.png"), ("a cup of coffee", "page.png")):
        run("caption", "add", text, samples / name)
    best, other = rows("query", "--captions", samples / "chelsea.png")
    assert (best["text"], best["path"]) == ("소파 위의 고양이", str(samples / "coins.png"))
    assert best["score"] > other["score"]
    assert rows("query", "--captions", "espresso")[0]["text"] == "a cup of coffee"


def test_classify(everyday):
    labels, at = ["고양이", "강아지", "음식", "풍경"], ["--library", everyday.folder]
    one = rows("classify", *labels, "--image", DATA / "everyday" / "pizza.jpg", *at)
    assert one[0]["label"] == "음식"
    assert sum(row["probability"] for row in one) == pytest.approx(1)
    each = {row.path.stem: row.label for row in everyday.classify(labels)}
    assert len(each) == 28
    assert (each["cat"], each["dog"], each["burger"]) == ("고양이", "강아지", "음식")


def test_descriptions_wait_until_an_evaluated_photo_is_ingested(library, photos, tmp_path):
    photo(photos / "a.jpg", exif=exif({0x010E: "a picnic"}))
    (tmp_path / "test.csv").write_text("photos/a.jpg,anything")
    library.evaluate(tmp_path / "test.csv")
    assert captions(library) == set()
    assert library.ingest().embedded == 0
    assert captions(library) == {("a.jpg", "a picnic")}


def test_an_edited_photo_lists_its_sidecar_once(library, photos):
    (photos / "a.txt").write_text("a picnic")
    for seed in (1, 2):
        photo(photos / "a.jpg", seed)
        library.ingest()
    assert captions(library) == {("a.jpg", "a picnic")}


def test_an_encoding_can_be_named(filled, tmp_path):
    (file := tmp_path / "c.csv").write_bytes("photos/0.jpg,ねこ".encode("shift_jis"))
    assert "line 1 is not ascii" in run("eval", file, "--encoding", "ascii", status=1).err
    assert "line 1 is not ascii" in run("train", file, "--encoding", "ascii", status=1).err
    run("ingest", "--captions", file, "--encoding", "shift_jis")
    assert captions(filled) == {("0.jpg", "ねこ")}
