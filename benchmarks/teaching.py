"""Measures what training learns, and what it leaves alone."""

import random
from pathlib import Path

from recall import read_answers
from sets import fresh, subset

from searchlite import Filter, Library

PHRASES = ["{}", "우리 {} 사진 좀", "{}랑 같이 찍은 사진", "바다에서 뛰는 {}"]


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
    for beside in ("nothing", "300 described photos", "folder labels"):
        with fresh(work) as library:
            dogs = {hit.path for hit in library.search("강아지", k=20, where=unseen)}
            if beside == "folder labels":
                library.ingest(data / "grocery", labels_from_folders=True)
            elif beside != "nothing":
                described = subset(data / "flickr" / "captions.jsonl", work, lambda r: r[:1500])
                library.ingest(data / "flickr" / "images", captions=described)
            library.train(data / "pets" / "train.jsonl")
            kept = dogs & {hit.path for hit in library.search("강아지", k=20, where=unseen)}
            print(f"pets beside {beside}: {len(kept)} of the first 20 for 강아지 stay")
            for phrase in PHRASES:
                found = {
                    name: library.search(phrase.format(name), None, where=unseen, matches=True)
                    for name in answers
                }
                right = sum(hit.path in answers[name] for name in found for hit in found[name])
                wanted, given = (sum(map(len, sets.values())) for sets in (answers, found))
                print(f"  {phrase}: {right} of {wanted} match, and {given - right} wrong ones")
            if beside == "nothing":
                unrelated(library, data, work)


def sentences(data: Path, work: Path) -> None:
    for file, language, sizes in (("captions", "en", (50, 200, 500)), ("korean", "ko", (50, 200))):
        source = data / "flickr" / f"{file}.jsonl"
        answers = read_answers(source)[language]
        photos = sorted({photo.name for own in answers.values() for photo in own})
        for size, seed in ((size, seed) for size in sizes for seed in range(3)):
            taught = set(random.Random(seed).sample(photos, size))

            def part(wanted: bool, taught=taught, source=source, language=language) -> Path:
                def keep(row: dict) -> bool:
                    chosen = Path(row["file_name"]).name in taught
                    return row.get("lang", language) == language and chosen == wanted

                return subset(source, work, lambda rows: filter(keep, rows))

            with fresh(work) as library:
                library.train(part(True), seed=seed)
                result = library.evaluate(part(False))
            changes = (
                f"{way} {getattr(result.base, way).at_1:.1f} to"
                f" {getattr(result.tuned or result.base, way).at_1:.1f}"
                for way in ("text_to_photo", "photo_to_text")
            )
            print(f"flickr {language}, {size} photos, seed {seed}: R@1", *changes, flush=True)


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
