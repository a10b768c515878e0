"""Libraries made of the evaluation sets. WORK/all has them all, so nothing is embedded twice."""

import json
import shutil
from pathlib import Path

from searchlite import Library

SETS = ["everyday", "pets", "grocery", "clips/videos"]
SETS += [f"{name}/images" for name in ("albums", "flickr", "imagenet", "tuxpaint")]


def fresh(work: Path) -> Library:
    shutil.rmtree(work / "trial", ignore_errors=True)
    return Library(shutil.copytree(work / "all", work / "trial"))


def only(work: Path, *folders: Path) -> Library:
    library = fresh(work)
    library.ingest(*folders)
    for folder in library.status().folders:
        if folder.path not in folders:
            library.prune(folder.path)
    return library


def subset(captions: Path, work: Path, keep) -> Path:
    rows = [json.loads(line) for line in captions.read_text("utf-8").splitlines()]
    kept = [row | {"file_name": str(captions.parent / row["file_name"])} for row in keep(rows)]
    (work / "subset.jsonl").write_text("\n".join(map(json.dumps, kept)))
    return work / "subset.jsonl"
