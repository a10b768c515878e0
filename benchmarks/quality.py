"""Measures training, the cut-off and duplicate detection on the evaluation sets.

    python quality.py DATA WORK [PART...]

WORK keeps one library of all the sets, so that later runs embed nothing again.
"""

import csv
import json
import shutil
import sys
import time
from itertools import combinations
from pathlib import Path

import numpy as np
from PIL import Image
from recall import read_answers

from searchlite import Filter, Library

SETS = ["everyday", "pets", "grocery", "flickr/images", "imagenet/images", "tuxpaint/images"]


def fresh(work: Path) -> Library:
    shutil.rmtree(work / "trial", ignore_errors=True)
    return Library(shutil.copytree(work / "all", work / "trial"))


def subset(captions: Path, work: Path, keep) -> Path:
    rows = [json.loads(line) for line in captions.read_text("utf-8").splitlines()]
    kept = [row | {"file_name": str(captions.parent / row["file_name"])} for row in keep(rows)]
    (work / "subset.jsonl").write_text("\n".join(map(json.dumps, kept)))
    return work / "subset.jsonl"


def unrelated(library: Library, data: Path, work: Path) -> None:
    for name, keep in (
        ("flickr", lambda rows: rows[::5]),
        ("imagenet", lambda rows: [row for row in rows if row["lang"] == "ko"]),
    ):
        result = library.evaluate(subset(data / name / "captions.jsonl", work, keep))
        base, tuned = result.base.text_to_photo.at_1, result.tuned.text_to_photo.at_1
        print(f"  {name} R@1 {base:.1f} to {tuned:.1f}")


def grocery(data: Path, work: Path) -> None:
    for loss in ("sigmoid", "infonce"):
        with fresh(work) as library:
            library.train(data / "grocery" / "train.jsonl", loss=loss)
            result = library.evaluate(data / "grocery" / "test.jsonl")
            for name, quality in (("base", result.base), (loss, result.tuned)):
                accuracy, precision = quality.photo_to_text.at_1, quality.text_to_photo.mean_ap
                print(f"grocery, {name}: accuracy {accuracy:.1f}, mAP {precision:.1f}")
            if loss == "infonce":
                unrelated(library, data, work)


def pets(data: Path, work: Path) -> None:
    answers = read_answers(data / "pets" / "test.jsonl")["ko"]
    unseen = Filter([data / "pets" / "test", data / "flickr", data / "everyday"])

    def finds(library: Library, name: str) -> bool:
        return library.search(name, k=1, where=unseen)[0].path in answers[name]

    with fresh(work) as library:
        dogs = {hit.path for hit in library.search("강아지", k=20, where=unseen)}
        library.train(data / "pets" / "train.jsonl")
        print(f"pets: {sum(finds(library, name) for name in answers)} of {len(answers)} names")
        kept = dogs & {hit.path for hit in library.search("강아지", k=20, where=unseen)}
        print(f"  {len(kept)} of the first 20 for 강아지 stay")
        found = {
            n: {h.path for h in library.search(n, None, where=unseen, matches=True)}
            for n in answers
        }
        right = sum(len(found[name] & answers[name]) for name in answers)
        wanted, given = (sum(map(len, sets.values())) for sets in (answers, found))
        print(f"  --matches: {right} of {wanted} photos, and {given - right} wrong ones")
        unrelated(library, data, work)


def alone(data: Path, work: Path) -> None:
    answers, found = read_answers(data / "pets" / "test.jsonl")["ko"], 0
    unseen = Filter([data / "pets" / "test", data / "flickr", data / "everyday"])
    for name, photos in read_answers(data / "pets" / "train.jsonl")["ko"].items():
        with fresh(work) as library:
            library.add_caption(name, *photos)
            library.train()
            found += library.search(name, k=1, where=unseen)[0].path in answers[name]
    print(f"pets, one name at a time: {found} of {len(answers)}")


def simclr(data: Path, work: Path) -> None:
    with fresh(work) as library:
        report = library.train(self_supervised=True)
    before, after = report.before.text_to_photo.at_1, report.after.text_to_photo.at_1
    print(f"edited copy to photo, {2 * report.held_out} views: R@1 {before:.1f} to {after:.1f}")


def presence(data: Path, work: Path) -> None:
    with Path(__file__).with_name("presence.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", restval=""))
    with fresh(work) as library:
        for language in ("en", "ko"):
            texts, where = [row[language] for row in rows], Filter([data / "everyday"])
            results, right = library.search_many(texts, where=where, matches=True), [0, 0]
            for row, hits in zip(rows, results, strict=True):
                wanted = row["photos"].split()
                right[not wanted] += hits[0].path.stem in wanted if hits else not wanted
            print(f"presence, {language}: {right[0]} of 40 present, {right[1]} of 40 absent")


def cutoff(data: Path, work: Path) -> None:
    with fresh(work) as library:
        half = sorted((data / "tuxpaint" / "images").iterdir())[::2]
        shutil.rmtree(work / "half", ignore_errors=True)
        (work / "half").mkdir()
        for photo in half:
            shutil.copy(photo, work / "half")
        library.ingest(work / "half")
        answers, rows = read_answers(data / "tuxpaint" / "captions.jsonl"), []
        for texts in (answers["en"], answers["ko"]):
            results = library.search_many(list(texts), 30, where=Filter([work / "half"]))
            for photos, hits in zip(texts.values(), results, strict=True):
                names = {photo.name for photo in photos} & {photo.name for photo in half}
                rows.append([(h.score, h.match, h.path.name in names, len(names)) for h in hits])
    scores, match, right, wanted = np.array(rows).transpose(2, 0, 1)
    for name, width, total in (
        ("pairs", 30, wanted[:, 0].sum()),
        ("queries", 1, (wanted[:, 0] > 0).sum()),
    ):

        def f1(said: np.ndarray, width: int = width, total: int = total) -> float:
            return 2 * (said * right)[:, :width].sum() / (said[:, :width].sum() + total)

        fixed = max(f1(scores > threshold) for threshold in np.arange(0, 0.25, 0.001))
        print(f"cut-off F1 over {name}: {f1(match):.3f}; the best fixed threshold {fixed:.3f}")


def duplicates(data: Path, work: Path) -> None:
    chance, truth = np.random.default_rng(0), set()
    originals = sorted((data / "grocery").rglob("*.jpg"))[::5] + sorted(
        (data / "everyday").glob("*.jpg")
    )
    (work / "copies").mkdir(exist_ok=True)
    for number, original in enumerate(originals):
        scale, copy = chance.uniform(0.3, 1), work / "copies" / f"{number}.jpg"
        with Image.open(original) as image:
            small = image.convert("RGB").resize([round(side * scale) for side in image.size])
        small.save(copy, quality=int(chance.integers(30, 90)))
        truth.add(frozenset((original, copy)))
    with fresh(work) as library:
        library.ingest(work / "copies")
        start = time.perf_counter()
        groups = [group.paths for group in library.duplicates() if group.kind == "near"]
    found = {frozenset(pair) for paths in groups for pair in combinations(paths, 2)}
    right, seconds = len(found & truth), time.perf_counter() - start
    precision, recall = right / len(found), right / len(truth)
    print(f"duplicates: precision {precision:.3f}, recall {recall:.3f}, {seconds:.1f} s")
    print(*(f"  unexpected: {a} {b}" for a, b in found - truth), sep="\n")


PARTS = [grocery, pets, alone, simclr, presence, cutoff, duplicates]

if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    data, work = (Path(argument).resolve() for argument in sys.argv[1:3])
    with Library(work / "all") as everything:
        everything.ingest(*(data / name for name in SETS))
    for part in PARTS:
        if part.__name__ in sys.argv[3:] or not sys.argv[3:]:
            part(data, work)
