"""Names as people teach, use and mend them, on the real model."""

import shutil

import pytest
from support import DATA, run

from searchlite import Filter, Library, SearchliteError

PETS = DATA / "pets"
UNSEEN = Filter([PETS / "test", DATA / "everyday"])
CHOCO, BORI = {"0000", "0001"}, {"0002", "0003"}


def shots(first):
    return [PETS / "train" / f"{first + n:04}.jpg" for n in range(3)]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    if not DATA.is_dir():
        pytest.skip("needs the evaluation photos")
    with Library(tmp_path_factory.mktemp("taught")) as library:
        library.ingest(PETS, DATA / "everyday")
        library.add_caption("초코", *shots(0))
        library.add_caption("보리", *shots(3))
        for number, photo in enumerate(sorted((DATA / "everyday").glob("[e-z]*.jpg"))):
            library.add_caption(f"taken on day {number} of our holiday", photo)
        library.add_caption("햄버거", DATA / "everyday" / "burger.jpg")
        report = library.train()
    return library.folder, report


@pytest.fixture
def taught(trained, tmp_path):
    with Library(shutil.copytree(trained[0], tmp_path / "taught")) as library:
        yield library


def matching(library, text):
    return {hit.path.stem for hit in library.search(text, None, where=UNSEEN, matches=True)}


def test_the_report_is_about_each_name(trained):
    _, report = trained
    outcomes = {name.text: (name.outcome, name.photos) for name in report.names}
    assert outcomes == {"초코": ("learned", 3), "보리": ("learned", 3), "햄버거": ("known", 1)}
    assert report.descriptions > 10 and not report.descriptions_helped


@pytest.mark.parametrize("text", ["a dog", "햄버거", "초코우유", "초코 우유"])
def test_other_searches_are_left_alone(taught, text):
    after = taught.search(text, where=UNSEEN)
    taught.use_heads(0)
    assert taught.search(text, where=UNSEEN) == after


@pytest.mark.parametrize(
    "phrase", ["우리 보리 사진 좀", "보리가", "바다에서 뛰는 보리", "our 보리"]
)
def test_a_name_works_inside_a_phrase(taught, phrase):
    assert matching(taught, phrase) == matching(taught, "보리") >= BORI


def test_two_names_find_both(taught):
    assert matching(taught, "초코랑 보리") >= CHOCO | BORI


def test_a_rejection_is_at_once_and_lowers_look_alikes(taught):
    def score():
        return next(h.score for h in taught.search("초코", None) if h.path == twin)

    rejected, twin = PETS / "test" / "0000.jpg", PETS / "test" / "0001.jpg"
    before = score()
    assert not taught.status().behind
    run("caption", "reject", "초코", rejected, "--library", taught.folder)
    for text in ("초코", "우리 초코가"):
        assert rejected not in [hit.path for hit in taught.search(text, None)]
    assert rejected in [hit.path for hit in taught.search("강아지", None)]
    assert "behind" in run("status", "--library", taught.folder).out
    assert "초코: learned from 3 photos" in run("train", "--library", taught.folder).out
    assert score() < before - 0.05
    assert not taught.status().behind
    taught.remove_captions(rejected, text="초코")
    assert rejected in [hit.path for hit in taught.search("초코", None)]


def test_a_rejection_can_be_seen_and_taken_back_with_nothing_lost(taught):
    photo, before = shots(0)[0], taught.captions()
    taught.reject_caption("초코", photo)
    assert photo not in [hit.path for hit in taught.search("초코", None)]
    assert f"{photo}: not 초코" in run("caption", "rejections", "--library", taught.folder).out
    assert taught.remove_captions(photo, text="초코") == 1
    assert (taught.captions(), taught.rejections()) == (before, [])


def test_leaving_out_a_name_keeps_the_others(taught):
    for text in ("초코 말고 강아지", "dogs without 초코"):
        assert matching(taught, text) & (CHOCO | BORI) == BORI


def test_a_name_is_renamed_and_removed_without_training(taught):
    assert taught.rename_caption("초코", "쪼꼬미") == 3
    assert matching(taught, "쪼꼬미") >= CHOCO
    assert not matching(taught, "초코") & CHOCO
    with pytest.raises(SearchliteError, match="초코"):
        taught.rename_caption("초코", "x")
    taught.remove_captions(text="보리")
    assert not matching(taught, "보리") & BORI
    assert taught.status().behind


def test_an_english_compound_is_no_name(taught):
    taught.rename_caption("초코", "Bear")
    assert matching(taught, "bear in the snow") >= CHOCO
    after = taught.search("a polar bear")
    taught.use_heads(0)
    assert taught.search("a polar bear") == after
