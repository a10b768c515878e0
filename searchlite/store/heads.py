"""Trained heads. Every version is kept, and one setting says which is on."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from sqlalchemy import Connection, insert, select

from searchlite.errors import SearchliteError
from searchlite.model.heads import Heads
from searchlite.store import settings
from searchlite.store.schema import heads
from searchlite.store.settings import StoredModel

_MAPS = ("image", "text", "photo", "scope")


@dataclass(frozen=True)
class Lessons:
    """What a version's image and text heads were trained on."""

    photo_ids: frozenset[int] = frozenset()
    last_caption: int = 0


@dataclass(frozen=True)
class Version:
    version: int
    created: datetime
    summary: str
    active: bool


def active_version(connection: Connection, model: StoredModel) -> int:
    return int(settings.get(connection, f"heads of model {model.id}", 0))


def switch_on(connection: Connection, model: StoredModel, version: int) -> None:
    if version and version not in {known.version for known in versions(connection, model)}:
        raise SearchliteError(f"There is no version {version}. `searchlite train --list` has them.")
    settings.put(connection, f"heads of model {model.id}", version)


def load(connection: Connection, model: StoredModel, version: int) -> Heads:
    if not version:
        return Heads()
    row = connection.execute(select(*heads.c[_MAPS]).where(heads.c.id == version)).one()
    maps = (data and np.frombuffer(data, "<f4").reshape(-1, model.width) for data in row)
    return Heads(version, *maps)


def active(connection: Connection, model: StoredModel) -> Heads:
    return load(connection, model, active_version(connection, model))


def lessons(connection: Connection, version: int) -> Lessons:
    query = select(heads.c.photo_ids, heads.c.last_caption).where(heads.c.id == version)
    row = connection.execute(query).first()
    return Lessons(frozenset(np.frombuffer(row[0], "<i8").tolist()), row[1]) if row else Lessons()


def add(
    connection: Connection, model: StoredModel, new: Heads, taught: Lessons, summary: str
) -> int:
    maps = {name: getattr(new, name) for name in _MAPS}
    statement = insert(heads).values(
        model_id=model.id,
        created=datetime.now(),
        summary=summary,
        last_caption=taught.last_caption,
        photo_ids=np.array(sorted(taught.photo_ids), "<i8").tobytes(),
        **{name: m if m is None else m.astype("<f4").tobytes() for name, m in maps.items()},
    )
    return connection.execute(statement).lastrowid


def versions(connection: Connection, model: StoredModel) -> list[Version]:
    active = active_version(connection, model)
    query = select(heads.c.id, heads.c.created, heads.c.summary).where(heads.c.model_id == model.id)
    rows = connection.execute(query.order_by(heads.c.id))
    return [Version(row.id, row.created, row.summary, row.id == active) for row in rows]
