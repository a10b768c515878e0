"""Indexes a folder and searches it from Python, by text and then by photo.

python examples/search.py [FOLDER [TEXT]]
"""

import sys
import tempfile
from pathlib import Path

from demo import copy_samples

from searchlite import Library

with tempfile.TemporaryDirectory() as scratch, Library(Path(scratch, "library")) as library:
    folder = sys.argv[1] if len(sys.argv) > 1 else copy_samples(Path(scratch, "photos"))
    text = sys.argv[2] if len(sys.argv) > 2 else "고양이"

    report = library.ingest(folder)
    print(f"{report.added} added, {report.skipped} skipped")

    hits = library.search(text, k=3)
    for hit in hits:
        print(f"{text}: {hit.score:.3f} {hit.path.name}")

    for hit in library.search(hits[0].path, k=3):
        print(f"like {hits[0].path.name}: {hit.score:.3f} {hit.path.name}")
