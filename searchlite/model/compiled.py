"""Keeps each tower compiled, so that starts are quick, and checks it before it is loaded.

OpenVINO's own cache would load a damaged file, and then crash or give wrong vectors.
"""

import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from searchlite.model.runtime import Floating, Tower, compile_tower, processor
from searchlite.model.seals import Damaged, intact, require_intact, write_sealed
from searchlite.progress import OnProgress, Progress
from searchlite.vectors import Floats


def blob_of(tower: Path) -> Path:
    return tower.parent / "compiled" / f"{tower.stem}-{zlib.crc32(processor().encode()):08x}.blob"


def write_answers(tower: Path, probes: NDArray[Any], expected: Floats) -> None:
    np.savez(tower.with_suffix(".npz"), probes=probes, expected=expected)


def load_tower(tower: Path, floating: Floating, many: bool, progress: OnProgress) -> Tower:
    """`tower` is the path of its .xml."""
    blob = blob_of(tower)
    # A query reads only a few rows of the table of words, so it does not wait for the rest.
    if intact(blob, "full" if many else "quick"):
        return Tower(blob, floating, many)

    from searchlite.model.probes import agree  # which a warm start has no time to import

    if blob.exists():
        progress(Progress(f"The compiled {tower.stem} tower is damaged, so it is made again."))
    require_intact(*(tower.with_suffix(suffix) for suffix in (".xml", ".bin", ".npz")))
    data, words = compile_tower(tower, floating)
    loaded = Tower(data, floating, many)
    with np.load(tower.with_suffix(".npz")) as known:
        if not agree(np.array(list(map(loaded, known["probes"]))), known["expected"]):
            raise Damaged(tower)
    with suppress(OSError):  # a full or read-only disk only makes the next start slow
        blob.parent.mkdir(exist_ok=True)
        write_sealed(blob, memoryview(data), words)
    return loaded
