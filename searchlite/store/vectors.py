"""Queries on the image tower's vectors."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from sqlalchemy import Connection, exists, func, select
from sqlalchemy.dialects.sqlite import insert

from searchlite.store.clauses import PRESENT, among
from searchlite.store.files import eligible
from searchlite.store.schema import files, photos, vectors
from searchlite.store.settings import StoredModel
from searchlite.vectors import Floats, Ids

_STORED = np.dtype("<f2")
_BLOCK = 8192


def pack(vector: Floats) -> bytes:
    return vector.astype(_STORED).tobytes()


def unpack(rows: Iterable[bytes], width: int) -> Floats:
    return np.frombuffer(b"".join(rows), _STORED).reshape(-1, width).astype(np.float32)


def add(connection: Connection, model_id: int, rows: list[tuple[int, str, Floats]]) -> int:
    """`rows` holds a photo's id, the recipe and the vector. Returns how many were new."""
    values = [
        {"model_id": model_id, "photo_id": photo_id, "recipe": recipe, "data": pack(vector)}
        for photo_id, recipe, vector in rows
    ]
    statement = insert(vectors).on_conflict_do_nothing()
    return connection.execute(statement, values).rowcount if values else 0


def photo_with(connection: Connection, model_id: int, digest: bytes) -> int | None:
    """The photo that has this content, if it is embedded."""
    query = select(vectors.c.photo_id).join(photos).where(photos.c.digest == digest)
    photo_id: int | None = connection.scalar(query.where(vectors.c.model_id == model_id))
    return photo_id


def digests(connection: Connection, model: StoredModel) -> list[bytes]:
    query = select(photos.c.digest).join(vectors).where(vectors.c.model_id == model.id)
    return list(connection.scalars(query))


def files_without(connection: Connection, model: StoredModel) -> list[bytes]:
    """The present files whose photos have no vector from `model`."""
    embedded = exists().where(
        vectors.c.photo_id == files.c.photo_id, vectors.c.model_id == model.id
    )
    return list(connection.scalars(select(files.c.path).where(PRESENT, ~embedded)))


def sample(
    connection: Connection, model: StoredModel, count: int, seed: int, without: Ids | None = None
) -> tuple[Ids, Floats]:
    """Of searchable photos."""
    ids = np.setdiff1d(np.array(eligible(connection), np.int64), [] if without is None else without)
    return of_photos(
        connection, model, np.random.default_rng(seed).permutation(ids)[:count].tolist()
    )


def of_photos(
    connection: Connection, model: StoredModel, photo_ids: Iterable[int]
) -> tuple[Ids, Floats]:
    query = select(vectors.c.photo_id, vectors.c.data).where(
        among(vectors.c.photo_id, photo_ids), vectors.c.model_id == model.id
    )
    return _arrays(connection.execute(query).all(), model)


def count_after(connection: Connection, model: StoredModel, row_id: int) -> int:
    query = select(func.count()).where(vectors.c.id > row_id, vectors.c.model_id == model.id)
    return connection.execute(query).scalar_one()


def newest(connection: Connection, model: StoredModel) -> tuple[int, int] | None:
    """The id and nonce of the last row."""
    query = select(vectors.c.id, vectors.c.nonce).where(vectors.c.model_id == model.id)
    row = connection.execute(query.order_by(vectors.c.id.desc()).limit(1)).first()
    return (row.id, row.nonce) if row else None


def nonce_of(connection: Connection, row_id: int) -> int | None:
    nonce: int | None = connection.scalar(select(vectors.c.nonce).where(vectors.c.id == row_id))
    return nonce


def after(connection: Connection, model: StoredModel, row_id: int) -> Iterator[tuple[Ids, Floats]]:
    """The photo ids and vectors of later rows, in blocks."""
    query = select(vectors.c.photo_id, vectors.c.data).where(
        vectors.c.id > row_id, vectors.c.model_id == model.id
    )
    for block in connection.execute(query.order_by(vectors.c.id)).partitions(_BLOCK):
        yield _arrays(block, model)


def _arrays(rows: Sequence[Sequence[Any]], model: StoredModel) -> tuple[Ids, Floats]:
    return np.array([row[0] for row in rows], np.int64), unpack(
        [row[1] for row in rows], model.width
    )
