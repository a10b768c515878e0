"""Queries on the places that a library's photos are from."""

from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy import Connection, bindparam, exists, insert, select, update

from searchlite.language.places import Place, folded
from searchlite.store.clauses import PRESENT, among, starting
from searchlite.store.schema import files, place_names, places


def assign(connection: Connection, chains: Mapping[int, Sequence[Place]]) -> None:
    """By file id. Each chain runs from the country down."""
    ids = {chain: _id_of(connection, chain) for chain in set(map(tuple, chains.values()))}
    if rows := [{"file": id, "place_id": ids[tuple(chain)]} for id, chain in chains.items()]:
        connection.execute(update(files).where(files.c.id == bindparam("file")), rows)


def called(connection: Connection, name: str) -> dict[int, set[int]]:
    """Each place of this name that has photos, with itself and all that lies in it."""
    named = select(place_names.c.place_id).where(place_names.c.name == folded(name))
    found = {
        place_id: _within(connection, place_id) for place_id in connection.scalars(named).all()
    }
    return {id: inside for id, inside in found.items() if _has_photos(connection, inside)}


def all_names(connection: Connection) -> set[str]:
    return set(connection.scalars(select(place_names.c.name)))


def starting_with(connection: Connection, start: str) -> list[str]:
    """The shortest such name of each place."""
    query = select(place_names.c.place_id, place_names.c.spelling)
    rows = connection.execute(query.where(starting(place_names.c.name, start))).all()
    shortest = dict(sorted(((id, name) for id, name in rows), key=lambda row: -len(row[1])))
    return sorted(set(shortest.values()), key=lambda name: (len(name), name))


def is_country(connection: Connection, name: str) -> bool:
    named = select(places.c.id).join(place_names).where(place_names.c.name == folded(name))
    return connection.scalar(named.where(places.c.parent_id.is_(None))) is not None


def names_of(connection: Connection, place_ids: Iterable[int]) -> list[str]:
    query = select(place_names.c.spelling).where(among(place_names.c.place_id, place_ids))
    return list(connection.scalars(query.distinct()))


def titles(connection: Connection, place_ids: Sequence[int]) -> list[str]:
    """Of those that lie in none of the others."""
    query = select(places.c.parent_id, places.c.korean).where(among(places.c.id, place_ids))
    return [name for parent_id, name in connection.execute(query) if parent_id not in place_ids]


def _has_photos(connection: Connection, place_ids: set[int]) -> bool:
    there = files.c.place_id.is_not(None) & among(files.c.place_id, place_ids)
    return bool(connection.scalar(select(exists().where(there, PRESENT))))


def _within(connection: Connection, place_id: int) -> set[int]:
    tree = select(places.c.id).where(places.c.id == place_id).cte(recursive=True)
    tree = tree.union_all(select(places.c.id).where(places.c.parent_id == tree.c.id))
    return set(connection.scalars(select(tree.c.id)))


def _id_of(connection: Connection, chain: Sequence[Place]) -> int | None:
    parent_id = None
    for depth, place in enumerate(chain, 1):
        # At home, nobody starts with the country.
        shown = chain[1:depth] if depth > 1 and chain[0].english == "South Korea" else chain[:depth]
        row = {
            "parent_id": parent_id,
            "korean": " ".join(dict.fromkeys(part.korean for part in shown)),
            "english": ", ".join(dict.fromkeys(part.english for part in reversed(shown))),
        }
        if not (parent_id := connection.scalar(select(places.c.id).filter_by(**row))):
            parent_id = connection.execute(insert(places).values(row)).lastrowid
        names = {folded(name): name for name in (*place.other_names, place.korean, place.english)}
        connection.execute(
            insert(place_names).prefix_with("OR IGNORE"),
            [{"name": key, "place_id": parent_id, "spelling": name} for key, name in names.items()],
        )
    return parent_id
