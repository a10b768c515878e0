"""Finds photos by words, through FTS5. The tables hold text that is already split into words."""

from collections.abc import Callable, Iterable, Sequence

from sqlalchemy import Connection, column, insert, literal_column, select, table

from searchlite.language.words import tokens_of
from searchlite.store.schema import captions

_CAPTION_WORDS = table("caption_words", column("rowid"), column("words"))
_CAPTION_TERMS = table("caption_words_terms", column("term"))


def index_captions(connection: Connection, texts: Iterable[tuple[int, str]]) -> None:
    if rows := [{"rowid": id, "words": " ".join(tokens_of(text))} for id, text in texts]:
        connection.execute(insert(_CAPTION_WORDS), rows)


def forms_in_captions(
    connection: Connection, stem: str, accept: Callable[[str], bool]
) -> list[str]:
    """The accepted words that start with `stem`."""
    term = _CAPTION_TERMS.c.term
    starts = select(term).where(term >= stem, term < stem + "\U0010ffff")
    return list(filter(accept, connection.scalars(starts)))


def captioned_with(connection: Connection, phrases: Sequence[str]) -> set[int]:
    """The photos with a caption that holds any of `phrases`, each a run of words."""
    if not phrases:
        return set()
    holds = literal_column(_CAPTION_WORDS.name).op("MATCH")(_any_of(phrases))
    matching = select(_CAPTION_WORDS.c.rowid).where(holds)
    return set(connection.scalars(select(captions.c.photo_id).where(captions.c.id.in_(matching))))


def _any_of(phrases: Iterable[str]) -> str:
    """Quoted, so that no word is taken for FTS5's own syntax."""
    return " OR ".join('"{}"'.format(phrase.replace('"', '""')) for phrase in phrases)
