"""Measures training, the cut-off and duplicate detection on the evaluation sets.

    python quality.py DATA WORK [PART...]

WORK keeps one library of all the sets, so that later runs embed nothing again. Duplicates have
libraries of their own and use no vectors, so $DUPLICATES_MODEL may name a quicker model for them.
"""

import csv
import json
import os
import shutil
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

import copies
import numpy as np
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
    for name, make in copies.COLLECTIONS.items():
        folder = work / "duplicates" / name
        shutil.rmtree(folder, ignore_errors=True)
        (folder / "photos").mkdir(parents=True)
        origins = make(data, folder / "photos")
        with Library(folder / "library") as library:
            library.ingest(folder / "photos", model=os.environ.get("DUPLICATES_MODEL"))
            start = time.perf_counter()
            groups = library.duplicates()
        print(f"duplicates, {name}: {len(origins)} files, {time.perf_counter() - start:.1f} s")
        score_duplicates(groups, origins)


def score_duplicates(groups: list, origins: dict[Path, copies.Origin]) -> None:
    """Precision is over the files offered for deletion, and recall over the copies."""
    offered = [(origins[g.paths[0]], origins[path]) for g in groups for path in g.paths[1:]]
    right = sum(kept.original == other.original for kept, other in offered)
    spare = len(origins) - len({origin.original for origin in origins.values()})
    print(f"  precision {right} of {len(offered)}, recall {right} of {spare}")
    tally = defaultdict(Counter)
    for group in groups:
        largest = max(group.photos, key=lambda photo: (photo.width * photo.height, photo.size))
        for path in group.paths:
            if path != (original := origins[path].original) and original in group.paths:
                kept, simple = group.paths[0] == original, largest.path == original
                for edit in (origins[path].edit, "all"):
                    tally[edit].update(found=1, kept=kept, simple=simple)
    for edit, count in sorted(tally.items()):
        print(
            f"  {edit}: {count['found']} found with their original, which is kept for"
            f" {count['kept']}; by most pixels, for {count['simple']}"
        )


PARTS = [grocery, pets, alone, simclr, presence, cutoff, duplicates]

if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    data, work = (Path(argument).resolve() for argument in sys.argv[1:3])
    if sys.argv[3:] != ["duplicates"]:
        with Library(work / "all") as everything:
            everything.ingest(*(data / name for name in SETS))
    for part in PARTS:
        if part.__name__ in sys.argv[3:] or not sys.argv[3:]:
            part(data, work)
