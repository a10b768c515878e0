"""Finds photos by words, through FTS5. The tables hold text that is already split into words."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from sqlalchemy import (
    Connection,
    Select,
    TableClause,
    column,
    insert,
    literal_column,
    select,
    table,
)

from searchlite.language.words import tokens_of
from searchlite.store.clauses import starting

Source = Literal["caption", "file", "writing"]


def index_captions(connection: Connection, texts: Iterable[tuple[int, str]]) -> None:
    index(connection, "caption", {id: tokens_of(text) for id, text in texts})


def starting_with(connection: Connection, source: Source, stem: str) -> list[str]:
    term = table(f"{source}_words_terms", column("term")).c.term
    return list(connection.scalars(select(term).where(starting(term, stem))))


def any_holds(connection: Connection, source: Source, phrases: Sequence[str]) -> bool:
    return bool(phrases) and connection.scalar(holding(source, phrases).limit(1)) is not None


def holding(source: Source, phrases: Sequence[str]) -> Select[int]:
    """The ids of the captions, files or lines that hold any of `phrases`, each a run of words."""
    # Quoted, so that no word is taken for FTS5's own syntax.
    quoted = " OR ".join('"{}"'.format(phrase.replace('"', '""')) for phrase in phrases)
    words = _table(source)
    return select(words.c.rowid).where(literal_column(words.name).op("MATCH")(quoted))


def index(connection: Connection, source: Source, tokens: Mapping[int, Sequence[str]]) -> None:
    if rows := [{"rowid": id, "words": " ".join(words)} for id, words in tokens.items()]:
        connection.execute(insert(_table(source)).prefix_with("OR REPLACE"), rows)


def _table(source: Source) -> TableClause:
    return table(f"{source}_words", column("rowid"), column("words"))
