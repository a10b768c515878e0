"""Times searchlite and the baseline in alternation, as whole processes, on the same photos."""

import argparse
import os
import shutil
import sys
import tempfile
from itertools import cycle
from pathlib import Path
from statistics import median

import baseline
from measure import SEARCHLITE, Cost, measure
from PIL import Image

BASELINE = [sys.executable, baseline.__file__]
QUERIES = [
    "고양이",
    "해변의 노을",
    "a red bus",
    "생일 케이크",
    "snow on a mountain",
    "밤거리",
    "꽃다발",
]


def stage(source: Path | None, count: int | None, folder: Path) -> int:
    """Fills `folder` with JPEGs, which are all that the baseline reads, no two with one hash."""
    if source is None:
        source, count = _samples(folder.with_name("samples")), count or 300
    originals = sorted(p for p in source.rglob("*") if p.suffix.lower() in {".jpg", ".jpeg"})
    if not originals:
        sys.exit(f"There is no JPEG in {source}.")
    folder.mkdir()
    count = count or len(originals)
    for number, original in zip(range(count), cycle(originals)):
        (folder / f"{number}.jpg").write_bytes(original.read_bytes() + str(number).encode())
    return count


def _samples(folder: Path) -> Path:
    import skimage

    folder.mkdir()
    for name in ("astronaut", "chelsea", "coffee", "motorcycle_left"):
        with Image.open(Path(skimage.__file__).parent / "data" / f"{name}.png") as image:
            image.convert("RGB").save(folder / f"{name}.jpg", quality=90)
    return folder


def report(job: str, pairs: list[tuple[Cost, Cost]]) -> None:
    ratios = [theirs.seconds / ours.seconds for theirs, ours in pairs]
    print(f"{job}: {median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})")
    for name, costs in zip(("baseline", "searchlite"), zip(*pairs, strict=True), strict=True):
        seconds, memory = median(c.seconds for c in costs), max(c.megabytes for c in costs)
        print(f"  {name:11}{seconds:8.2f} s {memory:6.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="?", help="default: scikit-image's samples")
    parser.add_argument("--count", type=int, help="repeat or cut the photos to this many")
    parser.add_argument("--rounds", type=int, default=3, help="of ingest")
    parser.add_argument("--no-writing", action="store_true", help="hide Tesseract")
    arguments = parser.parse_args()
    if arguments.no_writing:  # which the baseline does not read
        os.environ["PATH"] = ""

    if not (baseline.CACHE / "tokenizer.model").exists():
        measure(*BASELINE, "prepare")
    with tempfile.TemporaryDirectory() as scratch:
        photos, warm, library, database = (Path(scratch, n) for n in ("p", "w", "l", "b.db"))
        count = stage(arguments.photos, arguments.count, photos)
        stage(photos, 1, warm)

        def ingest(folder: Path) -> tuple[Cost, Cost]:
            shutil.rmtree(library, ignore_errors=True)
            database.unlink(missing_ok=True)
            theirs = measure(*BASELINE, "ingest", folder, database)
            return theirs, measure(*SEARCHLITE, "ingest", folder, "--library", library)

        def query(text: str) -> tuple[Cost, Cost]:
            theirs = measure(*BASELINE, "query", database, text)
            return theirs, measure(*SEARCHLITE, "query", text, "--library", library)

        # Untimed: converts the model, and brings both sides' files into the system's cache.
        ingest(warm)
        query("warm")
        report(f"ingest of {count} photos", [ingest(photos) for _ in range(arguments.rounds)])
        report("cold query", [query(text) for text in QUERIES])


if __name__ == "__main__":
    main()
