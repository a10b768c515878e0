"""The only deletions of files, photos and vectors."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, delete, exists, func, select

from searchlite import paths
from searchlite.store.captions import TYPED
from searchlite.store.clauses import among, beneath
from searchlite.store.photos import forget_pass
from searchlite.store.schema import (
    captions,
    files,
    photos,
    refusals,
    text_vectors,
    vectors,
    writing,
)


def missing(connection: Connection) -> dict[int, bytes]:
    return _files_where(connection, files.c.state == "missing")


def within(connection: Connection, folder: bytes) -> dict[int, bytes]:
    inside = beneath(files.c.comparable, paths.comparable(folder)) | beneath(files.c.path, folder)
    return _files_where(connection, inside | (files.c.path == folder))


def _files_where(connection: Connection, condition: ColumnElement[bool]) -> dict[int, bytes]:
    query = select(files.c.id, files.c.path).where(condition).order_by(files.c.path)
    return {row.id: row.path for row in connection.execute(query)}


def abandoned(connection: Connection, file_ids: Sequence[int]) -> list[int]:
    """The photos that no file would refer to without `file_ids`."""
    in_use = exists().where(files.c.photo_id == photos.c.id, ~among(files.c.id, file_ids))
    return list(connection.scalars(select(photos.c.id).where(~in_use)))


def count_vectors(connection: Connection, photo_ids: Sequence[int]) -> int:
    query = select(func.count()).where(among(vectors.c.photo_id, photo_ids))
    return connection.execute(query).scalar_one()


def remove(connection: Connection, file_ids: Sequence[int]) -> None:
    photo_ids = abandoned(connection, file_ids)
    connection.execute(delete(files).where(among(files.c.id, file_ids)))
    # A photo with typed captions keeps its row, so that they are there if it comes back.
    typed: ColumnElement[bool] = exists().where(captions.c.photo_id == photos.c.id, TYPED)
    typed |= exists().where(refusals.c.photo_id == photos.c.id, refusals.c.kind == "rejected")
    connection.execute(delete(vectors).where(among(vectors.c.photo_id, photo_ids)))
    connection.execute(delete(writing).where(among(writing.c.photo_id, photo_ids)))
    # Or one that comes back would count as read.
    forget_pass(connection, photo_ids, "writing")
    forget_pass(connection, photo_ids, "gate")
    connection.execute(delete(photos).where(among(photos.c.id, photo_ids), ~typed))
    connection.execute(
        delete(text_vectors).where(text_vectors.c.text.not_in(select(captions.c.text)))
    )
