"""A caption stays with the content that it was given to, through edits, copies and moves."""

import shlex
import shutil

import pytest
from PIL import Image, ImageDraw
from support import captions, interrupted, photo, run

from searchlite import Library, SearchliteError
from searchlite.ingest import pipeline


@pytest.fixture
def cat(library, photos, samples):
    path = shutil.copy(samples / "chelsea.png", photos / "cat.png")
    photo(photos / "other.jpg")
    library.ingest()
    library.add_caption("첼시", path)
    return path


def crop(source, target):
    target.parent.mkdir(exist_ok=True)
    with Image.open(source) as image:
        cropped = image.crop((40, 20, 390, 280))
    cropped.save(target)


def test_a_restored_original_has_its_caption(library, cat):
    original = cat.read_bytes()
    crop(cat, cat)
    library.ingest()
    assert captions(library) == {("cat.png", "첼시")}
    library.prune()
    cat.write_bytes(original)
    library.ingest()
    assert [(c.path, c.text) for c in library.captions()] == [(cat, "첼시")]


def test_an_original_set_aside_keeps_its_caption_whatever_is_committed_first(
    library, cat, photos, monkeypatch
):
    monkeypatch.setattr(pipeline, "_COMMIT_FILES", 1)
    crop(cat.rename(photos / "original.png"), cat)
    library.ingest()
    assert captions(library) == {("cat.png", "첼시"), ("original.png", "첼시")}


def test_a_move_and_an_edit_survive_ctrl_c(library, cat, photos):
    crop(cat, photos / "moved" / "cat.png")
    cat.unlink()
    interrupted(library, after=1)
    library.ingest()
    assert [c.path for c in library.captions()] == [photos / "moved" / "cat.png"]


def test_an_edit_that_arrives_after_its_original_has_gone(library, cat, photos, tmp_path):
    away = cat.rename(tmp_path / "away.png")
    library.ingest()
    crop(away, photos / "moved" / "cat.png")
    library.ingest()
    assert [c.path for c in library.captions()] == [photos / "moved" / "cat.png"]


def test_a_caption_taken_off_an_edit_stays_off(library, cat, photos):
    crop(cat, photos / "moved" / "cat.png")
    cat.unlink()
    library.ingest()
    assert library.remove_captions(photos / "moved" / "cat.png") == 1
    (photos / "moved").rename(photos / "again")
    library.ingest()
    assert captions(library) == set()


def test_removing_a_text_everywhere_reaches_an_absent_original(library, cat):
    original = cat.read_bytes()
    crop(cat, cat)
    library.ingest()
    assert library.remove_captions(text="첼시") == 1
    cat.write_bytes(original)
    library.ingest()
    assert captions(library) == set()


def test_a_file_overwritten_since_the_ingest_is_not_taken_for_its_old_content(filled, photos):
    filled.add_caption("kept", photos / "0.jpg")
    photo(photos / "0.jpg", 9)
    (photos / "1.jpg").touch()
    for action in (["add", "초코", photos / "1.jpg"], ["remove"]):
        assert "has changed" in run("caption", *action, photos / "0.jpg", status=1).err
    assert captions(filled) == {("0.jpg", "kept")}
    assert filled.add_caption("초코", photos / "1.jpg") == 1


def test_the_page_captions_all_the_photos_or_none(api, filled):
    assert api.post("/api/captions", json={"text": "x", "photos": [1, 2, 99]}).status_code == 409
    assert filled.captions() == []
    filled.add_caption("x", 2)
    assert api.post("/api/captions", json={"text": " x", "photos": [1, 2]}).json() == [1]


@pytest.mark.parametrize("deleted", ["a.txt", "b.txt"])
def test_a_caption_lasts_while_any_copy_has_its_sidecar(library, photos, deleted):
    shutil.copy(photo(photos / "a.jpg"), photos / "b.jpg")
    for name in ("a.txt", "b.txt"):
        (photos / name).write_text("a picnic")
    library.ingest()
    (photos / deleted).unlink()
    library.ingest()
    assert {text for _, text in captions(library)} == {"a picnic"}
    next(photos.glob("*.txt")).unlink()
    library.ingest()
    assert captions(library) == set()


@pytest.mark.parametrize("moved", ["a subfolder", "the root"])
@pytest.mark.parametrize("ingest_between", [True, False])
def test_a_sidecar_is_followed_after_a_move(library, photos, tmp_path, moved, ingest_between):
    photo(photos / "trip" / "a.jpg")
    (photos / "trip" / "a.txt").write_text("a picnic")
    library.ingest()
    if moved == "the root":
        library.ingest(root := photos.rename(tmp_path / "renamed"))
    else:
        root = (photos / "trip").rename(photos / "journey").parent
    if ingest_between:
        library.ingest()
        assert captions(library) == {("a.jpg", "a picnic")}
    next(root.rglob("a.txt")).unlink()
    library.ingest()
    assert captions(library) == set()


def test_a_photo_that_leaves_its_sidecar_behind_keeps_what_it_says(library, photos):
    photo(photos / "a.jpg")
    (photos / "a.txt").write_text("a picnic")
    library.ingest()
    (photos / "a.jpg").rename(photos / "b.jpg")
    library.ingest()
    assert captions(library) == {("b.jpg", "a picnic")}


def test_a_sidecar_outlasts_a_folder_label_that_says_the_same(library, photos):
    photo(photos / "초코" / "a.jpg")
    library.ingest(labels_from_folders=True)
    (photos / "초코" / "a.txt").write_text("초코", "utf-8")
    library.ingest()
    library.ingest(labels_from_folders=False)
    assert [(c.text, c.origin) for c in library.captions()] == [("초코", "sidecar")]


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_an_export_imports_again_after_its_photos_have_moved(filled, photos, tiny, tmp_path, kind):
    filled.add_caption("초코", photos / "0.jpg")
    filled.export_captions(file := tmp_path / f"out.{kind}")
    (photos / "0.jpg").rename(photos / "renamed.jpg")
    moved = photos.rename(tmp_path / "moved")
    with Library(tmp_path / "new") as new:
        assert new.ingest(moved, captions=file, model=tiny).caption_problems == []
        assert captions(new) == {("renamed.jpg", "초코")}


def test_a_row_without_a_digest_follows_a_move_that_the_library_saw(filled, photos, tmp_path):
    (tmp_path / "c.csv").write_text("photos/0.jpg,초코", "utf-8")
    (photos / "0.jpg").rename(photos / "renamed.jpg")
    filled.ingest(photos, captions=tmp_path / "c.csv")
    assert captions(filled) == {("renamed.jpg", "초코")}


def test_a_row_whose_name_and_digest_disagree_is_reported(filled, photos, tmp_path):
    filled.add_caption("초코", photos / "0.jpg")
    filled.export_captions(tmp_path / "out.csv")
    filled.remove_captions(text="초코")
    (photos / "0.jpg").rename(photos / "renamed.jpg")
    photo(photos / "0.jpg", 9)
    with pytest.raises(SearchliteError, match=r"renamed\.jpg"):
        filled.ingest(photos, captions=tmp_path / "out.csv")
    assert captions(filled) == set()


def screenshot(path, *lines):
    image = Image.new("RGB", (540, 960), "white")
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, 0, 540, 75), "navy")
    pen.text((30, 110), "\n".join(lines), "black", font_size=24)
    image.save(path)
    return image


def test_another_screenshot_of_the_same_layout_inherits_nothing(library, photos):
    original = screenshot(photos / "x.png", "Transfer", "Amount 1,300", "To Kim")
    library.ingest(photos, captions=[(photos / "x.png", "rent")])
    original.reduce(2).save(photos / "x.png")
    library.ingest()
    assert captions(library) == {("x.png", "rent")}
    screenshot(photos / "x.png", "Transfer", "Amount 9,850", "To Park")
    library.ingest()
    assert captions(library) == {(None, "rent")}
    assert "Left out 1 caption" in run("caption", "export", photos.parent / "out.csv").err


def test_duplicates_says_how_to_keep_a_caption_that_only_a_copy_has(library, cat, photos):
    with Image.open(cat) as image:
        image.reduce(2).save(photos / "small.png")
    library.ingest(photos, captions=[(photos / "small.png", "-it's mine")])
    advice = run("duplicates").out.partition("To keep it: searchlite")[2]
    run(*shlex.split(advice))
    assert ("cat.png", "-it's mine") in captions(library)
    assert library.duplicates()[0].stranded == []
