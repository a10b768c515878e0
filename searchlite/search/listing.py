"""The photos that pass a filter, with no query: as a list, or as their vectors."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from searchlite.collection.photos import Gallery, Photo, describe
from searchlite.context import Context
from searchlite.errors import UsageError
from searchlite.model.heads import project
from searchlite.search.filters import Filter, selection
from searchlite.store import files, settings, vectors
from searchlite.store.database import Connection
from searchlite.store.selection import Selection
from searchlite.vectors import Floats, Ids

_BLOCK = 8192


@dataclass(frozen=True)
class Vectors:
    """A row for each photo."""

    ids: Ids
    paths: list[Path]
    array: Floats  # [photos, width], each of length one


def newest(context: Context, k: int | None, offset: int, where: Filter | None) -> Gallery[Photo]:
    if offset < 0 or (k is not None and k < 0):
        raise UsageError("Neither k nor the offset can be negative.")
    with context.database.reading() as connection:
        wanted = selection(connection, where)
        photo_ids = files.newest(connection, wanted, None if k is None else offset + k)[offset:]
        described = describe(connection, photo_ids, wanted)
    return Gallery(described[photo_id] for photo_id in photo_ids)


def stored_vectors(context: Context, where: Filter | None, base: bool) -> Vectors:
    with context.database.reading() as connection:
        wanted = selection(connection, where)
        model, ids = settings.model(connection), photo_ids(connection, wanted)
        array, paths = np.empty((len(ids), model.width if model else 0), np.float32), list[Path]()
        for block in blocks(ids):
            assert model
            head = None if base else context.heads(connection, model).image
            rows = vectors.of_photos(connection, model, block)[1]
            array[len(paths) : len(paths) + len(block)] = project(head, rows)
            described = describe(connection, block, wanted)
            paths += [described[photo_id].path for photo_id in block]
    return Vectors(ids, paths, array)


def photo_ids(connection: Connection, wanted: Selection) -> Ids:
    return np.unique(np.array(files.eligible(connection, wanted), np.int64))


def blocks(ids: Ids) -> Iterator[list[int]]:
    return (ids[start : start + _BLOCK].tolist() for start in range(0, len(ids), _BLOCK))
