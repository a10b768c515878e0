"""Teaches a library a name from three photos, and finds a fourth by it."""

import tempfile
from pathlib import Path

from demo import copy_samples
from PIL import Image

from searchlite import Library

CROPS = [(0, 0, 330, 260), (120, 0, 450, 260), (60, 40, 390, 300)]


def show(title: str, library: Library) -> None:
    hits = [hit for hit in library.search("첼시", k=6) if hit.reason == "meaning"][:3]
    print(title, ", ".join(f"{hit.path.name} {hit.score:.2f}" for hit in hits))


with tempfile.TemporaryDirectory() as scratch, Library(Path(scratch, "library")) as library:
    photos = copy_samples(Path(scratch, "photos"))
    # Three crops stand in for three more photos of the cat.
    examples = [photos / f"example{number}.png" for number in range(len(CROPS))]
    with Image.open(photos / "chelsea.png") as cat:
        for box, path in zip(CROPS, examples, strict=True):
            cat.crop(box).save(path)
    library.ingest(photos)
    library.add_caption("첼시", *examples)
    show("Before:", library)

    report = library.train()
    print(f"Version {report.version}: loss {report.losses[0]:.2f} to {report.losses[-1]:.2f}")
    show("After: ", library)

    library.use_heads(0)
    show("Undone:", library)
