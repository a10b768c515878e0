import subprocess
import sys

import numpy as np
import pytest
from PIL import ImageEnhance
from support import DATA, TESTS, needs_data, photo, picture, rows, run, scores

from searchlite import Filter, Library
from searchlite.train.metrics import recall

NAMES = ["초코", "보리", "콩이"]


@pytest.fixture
def subjects(library, photos, tmp_path):
    """Three subjects: three captioned photos of each, and one to find."""
    lines = {"train": [], "test": []}
    for seed, name in enumerate(NAMES):
        for shot in range(4):
            view = ImageEnhance.Brightness(picture(seed)).enhance(0.85 + shot / 10)
            view.save(photos / f"{seed}-{shot}.png")
            lines["test" if shot == 1 else "train"].append(f"photos/{seed}-{shot}.png,{name}")
    for part, content in lines.items():
        (tmp_path / f"{part}.csv").write_text("\n".join(content), "utf-8")
    library.ingest()
    return library


def test_the_losses():
    subprocess.run([sys.executable, TESTS / "loss_checks.py"], check=True)


def test_recall_and_average_precision():
    # The right items come second and fourth.
    result = recall(np.ones((1, 1)), np.array([[4.0], [3], [2], [1]]), np.array([[0, 1], [0, 3]]))
    assert (result.at_1, result.at_5, result.mean_ap) == (0, 100, 50)


def test_training_is_seeded_versioned_and_rolled_back_exactly(subjects, photos, tmp_path):
    def plain():
        return [(hit.path, hit.score) for hit in subjects.search("초코", base=True)]

    def scores(library):
        return {hit.path: round(hit.score, 5) for hit in library.search("초코", None)}

    base, untouched = scores(subjects), plain()
    assert (
        "Version 1 is on" in run("train", tmp_path / "train.csv", "--plot", tmp_path / "p.png").out
    )
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")
    tuned = scores(subjects)
    assert tuned != base
    assert plain() == untouched
    for name in NAMES:
        assert subjects.search(name, k=4)[3].path == photos / f"{NAMES.index(name)}-1.png"
    assert subjects.train().version == 2
    assert scores(subjects) == tuned
    run("train", "--reset")
    assert scores(subjects) == base
    run("train", "--use", 1)
    assert scores(subjects) == tuned
    assert [line[0] for line in run("train", "--list").out.splitlines()] == [" ", "*", " "]
    assert "no version 9" in run("train", "--use", 9, status=1).err


def test_eval_stores_no_captions_and_warns_of_trained_photos(subjects, tmp_path):
    assert subjects.train(tmp_path / "train.csv", loss="sigmoid").switched_on
    photo(tmp_path / "outside.png", 0)
    with (tmp_path / "test.csv").open("a", encoding="utf-8") as file:
        file.write("\noutside.png,초코")
    before = subjects.status()
    (result,) = rows("eval", tmp_path / "test.csv")
    assert (result["photos"], result["trained_on"]) == (4, 0)
    assert result["tuned"]["photo_to_text"]["at_1"] == 100
    assert subjects.status() == before
    assert "9 photos here were trained on" in run("eval", tmp_path / "train.csv").err


def test_one_muddled_name_spoils_no_other(subjects, photos, tmp_path):
    subjects.add_caption("초코", *photos.glob("1-*"))
    assert subjects.train(tmp_path / "train.csv").switched_on
    assert subjects.search("콩이", k=4)[3].path == photos / "2-1.png"


def test_self_supervised_training_touches_photo_queries_alone(library, photos):
    for seed in range(30):
        photo(photos / f"{seed}.jpg", seed)
    library.ingest()
    by_text, by_photo = scores(library), library.search(picture(99))
    library.use_heads(library.train(self_supervised=True).version)
    assert scores(library) == by_text
    assert library.search(picture(99)) != by_photo


def test_training_with_no_captions_says_how_to_add_some(filled):
    assert "caption add" in run("train", status=1).err


@needs_data
def test_names_are_learned_one_after_another_and_dogs_stay_dogs():
    pets, unseen = DATA / "pets", Filter([DATA / "pets" / "test", DATA / "everyday"])
    with Library() as library:
        library.ingest(pets, DATA / "everyday")
        dogs = {hit.path for hit in library.search("강아지", k=12, where=unseen)}
        for name, first in (("초코", 0), ("보리", 3)):
            library.add_caption(name, *(pets / "train" / f"{first + n:04}.jpg" for n in range(3)))
            assert library.train().switched_on
        for name, own in (("초코", {"0000", "0001"}), ("보리", {"0002", "0003"})):
            assert {hit.path.stem for hit in library.search(name, k=2, where=unseen)} == own
            assert library.search(name, where=unseen)[0].match
        assert len(dogs & {hit.path for hit in library.search("강아지", k=12, where=unseen)}) >= 11
