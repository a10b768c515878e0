"""Measures training, the cut-off and duplicate detection on the evaluation sets.

    python quality.py DATA WORK [PART...]

WORK keeps one library of all the sets, so that later runs embed nothing again. Duplicates have
libraries of their own and use no vectors, so $DUPLICATES_MODEL may name a quicker model for them.
"""

import os
import shutil
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

import copies
import screens
from camera_roll import clips, gate, mixed, writing
from cutoff import albums, one_answer, presence
from sets import SETS
from teaching import alone, grocery, pets, sentences, simclr

from searchlite import Library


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


PARTS = [grocery, pets, alone, sentences, simclr, albums, presence, one_answer, duplicates]
PARTS += [clips, writing, gate, mixed]

if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    data, work = (Path(argument).resolve() for argument in sys.argv[1:3])
    if sys.argv[3:] != ["duplicates"]:
        with Library(work / "all") as everything:
            screens.render(work / "screens", 96)
            everything.ingest(*(data / name for name in SETS), work / "screens")
    for part in PARTS:
        if part.__name__ in sys.argv[3:] or not sys.argv[3:]:
            part(data, work)
