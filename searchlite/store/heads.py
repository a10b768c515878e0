"""Trained heads. Every version is kept, and one setting says which is on."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from sqlalchemy import Connection, func, insert, select, update

from searchlite.errors import SearchliteError
from searchlite.model.heads import Heads, Name, name_key
from searchlite.store import settings
from searchlite.store.schema import captions, heads, refusals
from searchlite.store.settings import StoredModel

RENAMES = "renames"  # a count, which tells open libraries to load their heads again

_MAPS = ("image", "text", "photo", "scope")


@dataclass(frozen=True)
class Lessons:
    """What a version's image and text heads were trained on."""

    photo_ids: frozenset[int] = frozenset()
    signature: Sequence[int] = ()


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
    query = select(*heads.c[*_MAPS, "name_vectors", "names"]).where(heads.c.id == version)
    *stored, names = connection.execute(query).one()
    *maps, rows = (data and np.frombuffer(data, "<f4").reshape(-1, model.width) for data in stored)
    taught = {
        name_key(text): Name(text, rows[row], anywhere)
        for row, (text, anywhere) in enumerate(names or ())
    }
    return Heads(version, **dict(zip(_MAPS, maps, strict=True)), names=taught)


def active(connection: Connection, model: StoredModel) -> Heads:
    return load(connection, model, active_version(connection, model))


def lessons(connection: Connection, version: int) -> Lessons:
    query = select(heads.c.photo_ids, heads.c.signature, heads.c.last_caption)
    if not (row := connection.execute(query.where(heads.c.id == version)).first()):
        return Lessons()
    photo_ids = frozenset(np.frombuffer(row.photo_ids, "<i8").tolist())
    return Lessons(photo_ids, row.signature or [row.last_caption])


def signature(connection: Connection) -> list[int]:
    """Changes whenever a caption or a rejection comes or goes. The last caption's id is first."""
    ids, photos = captions.c.id, refusals.c.photo_id
    stored = select(func.max(ids), func.count(ids), func.sum(ids))
    rejected = select(func.count(photos), func.sum(photos)).where(refusals.c.kind == "rejected")
    return [n or 0 for query in (stored, rejected) for n in connection.execute(query).one()]


def is_behind(connection: Connection, model: StoredModel) -> bool:
    """Captions that were only found, with nothing ever taught, are no reason to train."""
    if any(taught := list(lessons(connection, active_version(connection, model)).signature)):
        return taught != signature(connection)[: len(taught)]
    return connection.scalar(select(captions.c.id).filter_by(origin="typed").limit(1)) is not None


def add(
    connection: Connection, model: StoredModel, new: Heads, taught: Lessons, summary: str
) -> int:
    arrays = {name: getattr(new, name) for name in _MAPS}
    arrays["name_vectors"] = np.array([name.vector for name in new.names.values()])
    statement = insert(heads).values(
        model_id=model.id,
        created=datetime.now(),
        summary=summary,
        last_caption=taught.signature[0] if taught.signature else 0,
        signature=list(taught.signature),
        photo_ids=np.array(sorted(taught.photo_ids), "<i8").tobytes(),
        names=[(name.caption, name.in_phrases) for name in new.names.values()],
        **{name: a if a is None else a.astype("<f4").tobytes() for name, a in arrays.items()},
    )
    return connection.execute(statement).lastrowid


def rename(connection: Connection, old: str, new: str) -> None:
    """In every version, so that the new name works with no more training."""
    for version, names in connection.execute(select(heads.c.id, heads.c.names)).all():
        keys = [name_key(text) for text, _ in names or ()]
        if name_key(old) in keys and name_key(new) not in set(keys) - {name_key(old)}:
            names[keys.index(name_key(old))][0] = new
            connection.execute(update(heads).where(heads.c.id == version).values(names=names))
    settings.put(connection, RENAMES, settings.get(connection, RENAMES, 0) + 1)


def versions(connection: Connection, model: StoredModel) -> list[Version]:
    active = active_version(connection, model)
    query = select(heads.c.id, heads.c.created, heads.c.summary).where(heads.c.model_id == model.id)
    rows = connection.execute(query.order_by(heads.c.id))
    return [Version(row.id, row.created, row.summary, row.id == active) for row in rows]
