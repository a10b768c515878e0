"""Queries on "that is not 초코". Texts are kept as their `name_key`."""

from collections.abc import Iterable

from sqlalchemy import Connection, delete, insert, select, update

from searchlite.store.captions import Pair
from searchlite.store.clauses import among
from searchlite.store.schema import refusals

_REJECTED = refusals.c.kind == "rejected"


def add(connection: Connection, key: str, photo_ids: Iterable[int]) -> int:
    rows = [{"text": key, "kind": "rejected", "photo_id": id} for id in set(photo_ids)]
    statement = insert(refusals).prefix_with("OR IGNORE")
    return connection.execute(statement, rows).rowcount if rows else 0


def withdraw(connection: Connection, key: str, photo_ids: Iterable[int] | None) -> int:
    """With no photos, from all of them."""
    statement = delete(refusals).where(_REJECTED, refusals.c.text == key)
    if photo_ids is not None:
        statement = statement.where(among(refusals.c.photo_id, photo_ids))
    return connection.execute(statement).rowcount


def rename(connection: Connection, old: str, new: str) -> None:
    chosen = update(refusals).prefix_with("OR REPLACE").where(_REJECTED, refusals.c.text == old)
    connection.execute(chosen.values(text=new))


def photos_for(connection: Connection, keys: Iterable[str]) -> list[int]:
    query = select(refusals.c.photo_id).where(_REJECTED, among(refusals.c.text, keys))
    return list(connection.scalars(query))


def everything(connection: Connection) -> set[Pair]:
    query = select(refusals.c.photo_id, refusals.c.text).where(_REJECTED)
    return set(map(Pair._make, connection.execute(query)))
