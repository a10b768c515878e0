"""Queries on the image tower's vectors. A photo has one for each of its parts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, Connection, delete, exists, func, insert, select

from searchlite.store.clauses import PRESENT, among
from searchlite.store.files import eligible, eligible_among
from searchlite.store.schema import files, photos, vectors
from searchlite.store.settings import StoredModel
from searchlite.vectors import Floats, Ids, unit

_STORED = np.dtype("<f2")
_BLOCK = 8192


class Part(NamedTuple):
    vector: Floats
    recipe: str
    at: float | None = None  # where in the photo it is; None for the whole of it


class Parts(NamedTuple):
    """Rows in the order of their photos."""

    photo_ids: Ids
    vectors: Floats
    at: list[float | None]


def pack(vector: Floats) -> bytes:
    return vector.astype(_STORED).tobytes()


def unpack(rows: Iterable[bytes], width: int) -> Floats:
    return np.frombuffer(b"".join(rows), _STORED).reshape(-1, width).astype(np.float32)


def put(connection: Connection, model: StoredModel, parts: Mapping[int, Sequence[Part]]) -> None:
    """In place of any that these photos have."""
    rows = [
        {"model_id": model.id, "photo_id": photo_id, "part": number}
        | {"at": part.at, "recipe": part.recipe, "data": pack(part.vector)}
        for photo_id, own in parts.items()
        for number, part in enumerate(own)
    ]
    if rows:
        connection.execute(delete(vectors).where(_of(model), among(vectors.c.photo_id, parts)))
        connection.execute(insert(vectors), rows)


def embedded(
    connection: Connection, model: StoredModel, photo_ids: Iterable[int], exact: bool = False
) -> set[int]:
    """Those that have vectors or, with `exact`, vectors that were not made in int8."""
    query = select(vectors.c.photo_id).where(_of(model, exact))
    return set(connection.scalars(query.where(among(vectors.c.photo_id, photo_ids))))


def files_without(connection: Connection, model: StoredModel, exact: bool = False) -> list[bytes]:
    """The present files whose photos are not `embedded`."""
    done = exists().where(vectors.c.photo_id == files.c.photo_id, _of(model, exact))
    return list(connection.scalars(select(files.c.path).where(PRESENT, ~done)))


def all_digests(connection: Connection, model: StoredModel) -> list[bytes]:
    query = select(photos.c.digest).join(vectors).where(_of(model), vectors.c.part == 0)
    return list(connection.scalars(query))


def parts_of(connection: Connection, model: StoredModel, photo_ids: Iterable[int]) -> Parts:
    query = select(vectors.c.photo_id, vectors.c.data, vectors.c.at).where(
        among(vectors.c.photo_id, photo_ids), _of(model)
    )
    rows = connection.execute(query.order_by(vectors.c.photo_id)).all()
    return Parts(*_arrays(rows, model), [row[2] for row in rows])


def first_moments(
    connection: Connection, model: StoredModel, photo_ids: Iterable[int]
) -> dict[int, float | None]:
    query = select(vectors.c.photo_id, vectors.c.at).where(_of(model), vectors.c.part == 0)
    return dict(connection.execute(query.where(among(vectors.c.photo_id, photo_ids))).all())


def of_photos(
    connection: Connection, model: StoredModel, photo_ids: Iterable[int]
) -> tuple[Ids, Floats]:
    """One vector for each: the mean of its parts."""
    parts = parts_of(connection, model, photo_ids)
    ids, firsts = np.unique(parts.photo_ids, return_index=True)
    if len(ids) == len(parts.photo_ids):
        return ids, parts.vectors
    return ids, unit(np.add.reduceat(parts.vectors, firsts))


def sample(
    connection: Connection, model: StoredModel, count: int, seed: int, without: Ids | None = None
) -> tuple[Ids, Floats]:
    """Of searchable photos."""
    ids = np.setdiff1d(np.array(eligible(connection), np.int64), [] if without is None else without)
    return of_photos(
        connection, model, np.random.default_rng(seed).permutation(ids)[:count].tolist()
    )


def count_after(connection: Connection, model: StoredModel, row_id: int) -> int:
    query = select(func.count()).where(vectors.c.id > row_id, _of(model))
    return connection.execute(query).scalar_one()


def newest(connection: Connection, model: StoredModel) -> tuple[int, int] | None:
    """The id and nonce of the last row."""
    query = select(vectors.c.id, vectors.c.nonce).where(_of(model))
    row = connection.execute(query.order_by(vectors.c.id.desc()).limit(1)).first()
    return (row.id, row.nonce) if row else None


def nonce_of(connection: Connection, row_id: int) -> int | None:
    nonce: int | None = connection.scalar(select(vectors.c.nonce).where(vectors.c.id == row_id))
    return nonce


def after(connection: Connection, model: StoredModel, row_id: int) -> Iterator[tuple[Ids, Floats]]:
    """The photo ids and vectors of later rows, in blocks."""
    query = select(vectors.c.photo_id, vectors.c.data).where(vectors.c.id > row_id, _of(model))
    for block in connection.execute(query.order_by(vectors.c.id)).partitions(_BLOCK):
        yield _arrays(block, model)


def _of(model: StoredModel, exact: bool = False) -> ColumnElement[bool]:
    own = vectors.c.model_id == model.id
    return own & ~vectors.c.recipe.startswith("int8") if exact else own


def _arrays(rows: Sequence[Sequence[Any]], model: StoredModel) -> tuple[Ids, Floats]:
    ids = np.array([row[0] for row in rows], np.int64)
    return ids, unpack([row[1] for row in rows], model.width)


def spread(connection: Connection, model: StoredModel, count: int) -> Floats:
    """Up to `count` present photos' vectors, evenly over the library, without reading it all."""
    first, last = (connection.scalar(select(end(photos.c.id))) or 0 for end in (func.min, func.max))
    ids = np.unique(np.linspace(first, last, 4 * count).round().astype(int)).tolist()
    if len(found := sorted(set(eligible_among(connection, ids)))) < count // 4:
        found = sorted(set(eligible(connection)))  # few are left
    return of_photos(connection, model, found[:: -(-len(found) // count) or 1])[1]
