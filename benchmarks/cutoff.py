"""Measures which photos are called matches: with hundreds of right photos, one, or none.

The line comes from the whole library, so each set has one to itself.
"""

import csv
import json
import shutil
from collections import defaultdict
from pathlib import Path

import numpy as np
from recall import read_answers
from sets import only

from searchlite import Library

THRESHOLDS = np.arange(0, 0.3, 0.001)
# An object that fills less of the frame makes a photo neither right nor wrong.
CLEAR = 0.02
PHRASES = [("en", "{}"), ("ko", "{}"), ("ko", "{} 사진 보여줘")]


def f1(said: np.ndarray, right: np.ndarray, total: int) -> np.ndarray:
    return 200 * (said & right).sum(-1) / (said.sum(-1) + total)


def albums(data: Path, work: Path) -> None:
    with only(work, data / "albums" / "images") as library:
        album_scores(library, data)


def album_scores(library: Library, data: Path) -> None:
    rows = [json.loads(row) for row in (data / "albums" / "objects.jsonl").open(encoding="utf-8")]
    for language, phrase in PHRASES:
        kinds, ours, fixed = defaultdict(dict), [], []
        for row in rows:
            photos, path = kinds[row[language]], data / "albums" / row["file_name"]
            photos[path] = photos.get(path) or row["share"] >= CLEAR
        for kind, photos in kinds.items():
            if sum(photos.values()) < 5:
                continue
            hits = library.search(phrase.format(kind), 10_000)
            hits = [hit for hit in hits if photos.get(hit.path, True)]
            right, total = np.array([h.path in photos for h in hits]), sum(photos.values())
            ours.append(f1(np.array([hit.match for hit in hits]), right, total))
            fixed.append(f1([hit.score for hit in hits] > THRESHOLDS[:, None], right, total))
        print(
            f"albums, {language} {phrase}: F1 {np.mean(ours):.1f} (even kinds"
            f" {np.mean(ours[::2]):.1f}, odd {np.mean(ours[1::2]):.1f});"
            f" the best fixed threshold {np.mean(fixed, 0).max():.1f}"
        )


def presence(data: Path, work: Path) -> None:
    with Path(__file__).with_name("presence.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", restval=""))
    # Under their own names, the photos would be found by those.
    originals = sorted((data / "everyday").glob("*.[jp][pn]g"))
    (work / "numbered").mkdir(exist_ok=True)
    for number, photo in enumerate(originals):
        shutil.copyfile(photo, work / "numbered" / f"{number}{photo.suffix}")
    with only(work, work / "numbered") as library:
        for language in ("en", "ko"):
            texts = [row[language] for row in rows]
            results, right = library.search_many(texts, matches=True), [0, 0]
            for row, hits in zip(rows, results, strict=True):
                wanted = row["photos"].split()
                right[not wanted] += (
                    originals[int(hits[0].path.stem)].stem in wanted if hits else not wanted
                )
            print(f"presence, {language}: {right[0]} of 40 present, {right[1]} of 40 absent")


def one_answer(data: Path, work: Path) -> None:
    for name, file, language in (
        *((name, "captions", code) for name in ("imagenet", "tuxpaint") for code in ("en", "ko")),
        ("flickr", "captions", "en"),
        ("flickr", "korean", "ko"),
    ):
        answers = read_answers(data / name / f"{file}.jsonl")[language]
        texts, ours, fixed = list(answers)[:: -(-len(answers) // 500)], [], []
        with only(work, data / name / "images") as library:
            for text, hits in zip(texts, library.search_many(texts, 200), strict=True):
                right, total = np.array([h.path in answers[text] for h in hits]), len(answers[text])
                ours.append(f1(np.array([hit.match for hit in hits]), right, total))
                fixed.append(f1([hit.score for hit in hits] > THRESHOLDS[:, None], right, total))
        best = np.mean(fixed, 0).max()
        print(f"{name}, {language}: F1 {np.mean(ours):.1f}; the best fixed threshold {best:.1f}")
