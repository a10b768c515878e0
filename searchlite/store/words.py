"""Finds photos by words, through FTS5. The tables hold text that is already split into words."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Literal

from sqlalchemy import (
    Connection,
    Select,
    TableClause,
    bindparam,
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
    asked = {"words": _any_of(phrases)}
    return bool(phrases) and connection.scalar(_first_holding(source), asked) is not None


def holding(source: Source, phrases: Sequence[str]) -> Select[int]:
    """The ids of the captions, files or lines that hold any of `phrases`, each a run of words."""
    return _matching(source, _any_of(phrases))


@cache  # building it takes longer than running it, several times in each search
def _first_holding(source: Source) -> Select[int]:
    return _matching(source, bindparam("words")).limit(1)


def _matching(source: Source, query: object) -> Select[int]:
    words = _table(source)
    return select(words.c.rowid).where(literal_column(words.name).op("MATCH")(query))


def _any_of(phrases: Sequence[str]) -> str:
    """Quoted, so that no word is taken for FTS5's own syntax."""
    return " OR ".join('"{}"'.format(phrase.replace('"', '""')) for phrase in phrases)


def index(connection: Connection, source: Source, tokens: Mapping[int, Sequence[str]]) -> None:
    if rows := [{"rowid": id, "words": " ".join(words)} for id, words in tokens.items()]:
        connection.execute(insert(_table(source)).prefix_with("OR REPLACE"), rows)


def _table(source: Source) -> TableClause:
    return table(f"{source}_words", column("rowid"), column("words"))
