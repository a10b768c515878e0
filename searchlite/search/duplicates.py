"""Groups files that hold the same picture."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import faiss
import numpy as np
from sqlalchemy import Connection

from searchlite.photos.sketch import SIDE
from searchlite.progress import OnProgress
from searchlite.resources import Resources
from searchlite.search.hits import Photo, describe
from searchlite.store import files
from searchlite.vectors import Floats, Ids, unit

_COARSE = 8  # the side of the sketch by which candidates are found
_NEIGHBOURS = 12
_CANDIDATE_LIKENESS = 0.97
_EXACT_LIMIT = 5000
_BLOCK = 4096

# Resizing and recompressing leave a sketch nearly as it was; anything that moves in the scene
# changes some cell of it. In grey levels.
_WORST_CELL = 12
_LIKENESS = 0.99
_ASPECT_TOLERANCE = 0.03


@dataclass(frozen=True)
class Duplicates:
    kind: Literal["identical", "near"]
    paths: list[Path]  # the one with the most pixels first
    size: int  # of all the files together, in bytes
    photos: list[Photo]


def find_duplicates(resources: Resources, progress: OnProgress) -> list[Duplicates]:
    with resources.database.reading() as connection:
        return _groups(connection)


def _groups(connection: Connection) -> list[Duplicates]:
    near = _clusters(_near_pairs(connection))
    repeated = files.repeated_photos(connection)
    photos = describe(connection, [*repeated, *(id for cluster in near for id in cluster)])

    def group(kind: Literal["identical", "near"], ids: list[int]) -> Duplicates:
        members = sorted((photos[id] for id in ids), key=lambda p: (-p.width * p.height, -p.size))
        named = [
            (path, photo.size)
            for photo in members
            for path in (photo.path, *(photo.copies if kind == "identical" else ()))
        ]
        return Duplicates(kind, [path for path, _ in named], sum(s for _, s in named), members)

    groups = [*(group("identical", [id]) for id in repeated), *(group("near", ids) for ids in near)]
    return sorted((g for g in groups if len(g.paths) > 1), key=lambda g: (-g.size, g.paths))


def _near_pairs(connection: Connection) -> Iterator[tuple[int, int]]:
    ids = np.unique(np.array(files.eligible(connection), np.int64))
    if len(ids) < 2:
        return
    coarse = np.empty((len(ids), _COARSE**2), np.float32)
    for start in range(0, len(ids), _BLOCK):
        block = files.with_sketches(connection, ids[start : start + _BLOCK].tolist())
        cells = _sketches(block).reshape(-1, _COARSE, SIDE // _COARSE, _COARSE, SIDE // _COARSE)
        rows = np.searchsorted(ids, [row.id for row in block])
        coarse[rows] = _pattern(cells.mean((2, 4)).reshape(len(block), -1))

    candidates = ids[_candidates(coarse)]
    for start in range(0, len(candidates), _BLOCK):
        pairs = candidates[start : start + _BLOCK].tolist()
        facts = {row.id: row for row in files.with_sketches(connection, np.unique(pairs).tolist())}
        left, right = ([facts[pair[side]] for pair in pairs] for side in (0, 1))
        alike = _same_sketch(_sketches(left), _sketches(right))
        for a, b, same in zip(left, right, alike, strict=True):
            same_shape = abs(a.width * b.height / (a.height * b.width) - 1) < _ASPECT_TOLERANCE
            other_moment = a.taken and b.taken and a.taken != b.taken
            if same and same_shape and not other_moment:
                yield a.id, b.id


def _candidates(coarse: Floats) -> Ids:
    lists = int(2 * len(coarse) ** 0.5)
    recipe = "Flat" if len(coarse) < _EXACT_LIMIT else f"IVF{lists},Flat"
    index = faiss.index_factory(coarse.shape[1], recipe, faiss.METRIC_INNER_PRODUCT)
    if not index.is_trained:
        index.cp.min_points_per_centroid, index.cp.max_points_per_centroid, index.nprobe = 1, 64, 4
        index.train(coarse)
    index.add(coarse)
    likeness, nearest = index.search(coarse, _NEIGHBOURS)
    rows, places = np.nonzero(likeness > _CANDIDATE_LIKENESS)
    pairs = np.unique(np.sort(np.column_stack([rows, nearest[rows, places]]), 1), axis=0)
    return np.asarray(pairs[pairs[:, 0] != pairs[:, 1]], np.int64)


def _same_sketch(left: Floats, right: Floats) -> list[bool]:
    """Allowing for a tone curve, as between a RAW file and the camera's JPEG."""
    x = left - left.mean(1, keepdims=True)
    powers = np.stack([np.ones_like(x), x / 64, (x / 64) ** 2], 2)
    across = powers.transpose(0, 2, 1)
    curve = np.linalg.solve(across @ powers + 1e-3 * np.eye(3), across @ right[..., None])
    worst = np.abs((powers @ curve)[..., 0] - right).max(1)
    likeness = (_pattern(left) * _pattern(right)).sum(1)
    return list((worst < _WORST_CELL) & (likeness > _LIKENESS))


def _clusters(pairs: Iterator[tuple[int, int]]) -> list[list[int]]:
    leader: dict[int, int] = {}

    def find(id: int) -> int:
        while leader.setdefault(id, id) != id:
            leader[id] = leader[leader[id]]
            id = leader[id]
        return id

    for a, b in pairs:
        first, second = find(a), find(b)
        leader[first] = second
    clusters = defaultdict(list)
    for id in list(leader):
        clusters[find(id)].append(id)
    return list(clusters.values())


def _sketches(rows: Any) -> Floats:
    return (
        np.frombuffer(b"".join(row.pixels for row in rows), np.uint8)
        .reshape(-1, SIDE**2)
        .astype("f4")
    )


def _pattern(grey: Floats) -> Floats:
    return unit(grey - grey.mean(1, keepdims=True))
