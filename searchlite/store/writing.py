"""Queries on the writing that has been read in pictures."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy import Connection, delete, insert, select

from searchlite.language.words import letters_of
from searchlite.store import words
from searchlite.store.clauses import among
from searchlite.store.schema import writing

# Korean wraps in the middle of a word, so a line is indexed with the start of the next.
_RUN_ON = 12


def put(connection: Connection, lines: Mapping[int, Sequence[str]]) -> None:
    """In place of any that these photos have."""
    connection.execute(delete(writing).where(among(writing.c.photo_id, lines)))
    for photo_id, own in lines.items():
        if own:
            connection.execute(insert(writing), [{"photo_id": photo_id, "line": t} for t in own])
            ids = connection.scalars(select(writing.c.id).filter_by(photo_id=photo_id))
            tokens = [*map(letters_of, own), []]
            indexed = {id: tokens[n] + tokens[n + 1][:_RUN_ON] for n, id in enumerate(sorted(ids))}
            words.index(connection, "writing", indexed)


def of_photos(connection: Connection, photo_ids: Iterable[int]) -> dict[int, list[str]]:
    query = select(writing.c.photo_id, writing.c.line).where(among(writing.c.photo_id, photo_ids))
    lines = defaultdict(list)
    for photo_id, line in connection.execute(query.order_by(writing.c.id)):
        lines[photo_id].append(line)
    return lines
