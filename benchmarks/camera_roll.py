"""Measures the reading of writing, and what videos and screenshots do to other searches."""

import re
import shutil
import time
from collections import Counter
from pathlib import Path

import screens
from cutoff import album_scores
from recall import read_answers
from sets import only

from searchlite import Library


def writing(data: Path, work: Path) -> None:
    """The first half of the pictures chose the constants, and the second has other fonts."""
    printed = screens.render((work / "screens").resolve(), 96)
    text = {path: "".join("".join(lines).split()) for path, lines in printed.items()}
    words = [
        (word, path)
        for path, lines in printed.items()
        for word in dict.fromkeys(re.findall("[가-힣]{2,}", " ".join(lines)))
        if sum(word in other for other in text.values()) == 1
    ]
    held_out = set(list(printed)[48:])
    for name, beside in (("alone", []), ("among flickr's photos", [data / "flickr" / "images"])):
        with only(work, (work / "screens").resolve(), *beside) as library:
            tally = Counter()
            results = library.search_many([word for word, _ in words], 100)
            for (_, path), hits in zip(words, results, strict=True):
                written = [hit.path for hit in hits if hit.reason == "writing"]
                half = "held out" if path in held_out else "tuned on"
                tally[half] += 1
                tally[half, "first"] += hits[0].path == path
                tally[half, "read"] += path in written
        for half in ("tuned on", "held out"):
            first, read = (100 * tally[half, key] / tally[half] for key in ("first", "read"))
            print(
                f"writing, {name}, {half}: {tally[half]} words, {first:.1f}% first,"
                f" {read:.1f}% found"
            )


def mixed(data: Path, work: Path) -> None:
    others = [data / "clips" / "videos", (work / "screens").resolve()]
    for name, more in (("alone", []), ("with clips and screenshots", others)):
        with only(work, data / "flickr" / "images", *more) as library:
            for file, language in (("captions", "en"), ("korean", "ko")):
                recall = _at_1(library, read_answers(data / "flickr" / f"{file}.jsonl")[language])
                print(f"flickr, {language}, {name}: R@1 {recall:.1f}")
        with only(work, data / "albums" / "images", *more) as library:
            print(f"{name}:")
            album_scores(library, data)


def gate(data: Path, work: Path) -> None:
    for name in ("flickr", "albums", "imagenet"):
        shutil.rmtree(work / "gate", ignore_errors=True)
        with Library(work / "gate") as library:
            start, report = time.perf_counter(), library.ingest(data / name / "images")
        share = 100 * (report.read + report.unread) / report.added
        print(f"{name}: {share:.1f}% are read; {time.perf_counter() - start:.0f} s in all")


def clips(data: Path, work: Path) -> None:
    with only(work, data / "clips" / "videos") as library:
        recall = _at_1(library, read_answers(data / "clips" / "captions.jsonl")["en"])
    print(f"clips: R@1 {recall:.1f}")


def _at_1(library: Library, answers: dict[str, set[Path]]) -> float:
    texts = list(answers)[:: -(-len(answers) // 1000)]
    results = zip(texts, library.search_many(texts, 1), strict=True)
    return 100 * sum(bool(h) and h[0].path in answers[text] for text, h in results) / len(texts)
