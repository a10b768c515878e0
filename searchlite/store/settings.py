"""What a library remembers between runs: its exclusions and its model."""

import os
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, select
from sqlalchemy.dialects.sqlite import insert

from searchlite.store import schema

NEXT_MODEL = "next model"  # the one that the library is changing to


@dataclass(frozen=True)
class StoredModel:
    id: int
    fingerprint: str
    name: str
    revision: str | None
    width: int


def get(connection: Connection, key: str, default: Any = None) -> Any:
    value = connection.scalar(select(schema.settings.c.value).filter_by(key=key))
    return default if value is None else value


def put(connection: Connection, key: str, value: object) -> None:
    connection.execute(
        insert(schema.settings).prefix_with("OR REPLACE").values(key=key, value=value)
    )


def model(connection: Connection, role: str = "model") -> StoredModel | None:
    query = select(schema.models).filter_by(id=get(connection, role))
    row = connection.execute(query).mappings().first()
    return StoredModel(**{**row, "name": os.fsdecode(row["name"])}) if row else None


def add_model(
    connection: Connection, fingerprint: str, name: str, revision: str | None, width: int
) -> StoredModel:
    """The same weights under a new name stay the same model."""
    origin = {"name": os.fsencode(name), "revision": revision}
    statement = insert(schema.models).values(fingerprint=fingerprint, width=width, **origin)
    connection.execute(statement.on_conflict_do_update(["fingerprint"], set_=origin))
    found = select(schema.models.c.id).filter_by(fingerprint=fingerprint)
    return StoredModel(connection.execute(found).scalar_one(), fingerprint, name, revision, width)
