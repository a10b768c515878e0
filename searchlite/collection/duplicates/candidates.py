"""Names, from the stored sketches alone, the photos that may be copies of each other."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import faiss
import numpy as np

from searchlite.formats.framing import SKETCH_SIDE
from searchlite.formats.metadata import Metadata
from searchlite.store import files, photos
from searchlite.store.database import Connection
from searchlite.store.photos import Sketch
from searchlite.vectors import Floats, Ids, unit

# A crowd is settled in memory, at 64 kB a photo. A larger one is cut, which may part some copies.
LARGEST_CROWD = 2000

_COARSE = 8  # the side of the sketch by which candidates are found
_NEIGHBOURS = 12
_LIKENESS = 0.97  # a correlation; loose, since the files decide
_EXACT_LIMIT = 5000
_BLOCK = 4096

# In grey levels. It only spares opening files, so it is well above what resizing does to a sketch.
_WORST_CELL = 32
_ASPECT_TOLERANCE = 0.03  # a sensor has a margin that its JPEG lacks


def crowds(connection: Connection) -> list[list[int]]:
    """Sets of photos that are linked by likeness. No photo is in two."""
    ids = np.unique(np.array(files.eligible(connection), np.int64))
    if len(ids) < 2:
        return []
    coarse = np.empty((len(ids), _COARSE**2), np.float32)
    for start in range(0, len(ids), _BLOCK):
        block = photos.sketches_of(connection, ids[start : start + _BLOCK].tolist())
        cells = _sketches(block).reshape(
            -1, _COARSE, SKETCH_SIDE // _COARSE, _COARSE, SKETCH_SIDE // _COARSE
        )
        rows = np.searchsorted(ids, [row.id for row in block])
        coarse[rows] = _pattern(cells.mean((2, 4)).reshape(len(block), -1))

    pairs = list(_alike(connection, ids[_nearest_pairs(coarse)]))
    # Many screenshots fill each other's lists of neighbours, and so do their many copies.
    full = [cluster[0] for cluster in _clusters(pairs) if len(cluster) >= _NEIGHBOURS]
    if len(full) > 1:
        rows = np.searchsorted(ids, full)
        pairs += _alike(connection, ids[rows][_nearest_pairs(coarse[rows])])
    found = []
    for cluster in _clusters(pairs):
        rows = np.searchsorted(ids, _sharing_a_second(connection, cluster))
        found += [ids[part].tolist() for part in _cut(rows, coarse) if len(part) > 1]
    return found


def same_shape(a: Sketch | Metadata, b: Sketch | Metadata) -> bool:
    return bool(abs(a.width * b.height / (a.height * b.width) - 1) < _ASPECT_TOLERANCE)


def _nearest_pairs(coarse: Floats) -> Ids:
    lists = int(2 * len(coarse) ** 0.5)
    recipe = "Flat" if len(coarse) < _EXACT_LIMIT else f"IVF{lists},Flat"
    index = faiss.index_factory(coarse.shape[1], recipe, faiss.METRIC_INNER_PRODUCT)
    if not index.is_trained:
        index.cp.min_points_per_centroid, index.cp.max_points_per_centroid, index.nprobe = 1, 64, 4
        index.train(coarse)
    index.add(coarse)
    likeness, nearest = index.search(coarse, _NEIGHBOURS)
    rows, places = np.nonzero(likeness > _LIKENESS)
    pairs = np.unique(np.sort(np.column_stack([rows, nearest[rows, places]]), 1), axis=0)
    return np.asarray(pairs[pairs[:, 0] != pairs[:, 1]], np.int64)


def _alike(connection: Connection, candidates: Ids) -> Iterator[tuple[int, int]]:
    for start in range(0, len(candidates), _BLOCK):
        pairs = candidates[start : start + _BLOCK].tolist()
        facts = {row.id: row for row in photos.sketches_of(connection, np.unique(pairs).tolist())}
        left, right = ([facts[pair[side]] for pair in pairs] for side in (0, 1))
        alike = _same_sketch(_sketches(left), _sketches(right))
        for a, b, same in zip(left, right, alike, strict=True):
            if same and same_shape(a, b):
                yield a.id, b.id


def _same_sketch(left: Floats, right: Floats) -> list[bool]:
    """Allowing for a tone curve, as between a RAW file and the camera's JPEG."""
    x = left - left.mean(1, keepdims=True)
    powers = np.stack([np.ones_like(x), x / 64, (x / 64) ** 2], 2)
    across = powers.transpose(0, 2, 1)
    curve = np.linalg.solve(across @ powers + 1e-3 * np.eye(3), across @ right[..., None])
    worst = np.abs((powers @ curve)[..., 0] - right).max(1)
    return list(worst < _WORST_CELL)


def _clusters(pairs: Iterable[tuple[int, int]]) -> list[list[int]]:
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


def _sharing_a_second(connection: Connection, ids: list[int]) -> list[int]:
    """Or all, if any has no capture time. This saves opening every frame of a time-lapse."""
    taken = {
        row.id: row.taken
        for start in range(0, len(ids), _BLOCK)
        for row in photos.sketches_of(connection, ids[start : start + _BLOCK])
    }
    counts = Counter(taken.values())
    return [id for id in ids if counts[None] or counts[taken[id]] > 1]


def _cut(rows: Ids, coarse: Floats) -> list[Ids]:
    """In halves, by the cell that varies most, so that copies mostly stay together."""
    if len(rows) <= LARGEST_CROWD:
        return [rows]
    ordered = rows[np.argsort(coarse[rows, coarse[rows].var(0).argmax()])]
    return [part for half in np.array_split(ordered, 2) for part in _cut(half, coarse)]


def _sketches(rows: Sequence[Sketch]) -> Floats:
    return (
        np.frombuffer(b"".join(row.pixels for row in rows), np.uint8)
        .reshape(-1, SKETCH_SIDE**2)
        .astype("f4")
    )


def _pattern(grey: Floats) -> Floats:
    return unit(grey - grey.mean(1, keepdims=True))
