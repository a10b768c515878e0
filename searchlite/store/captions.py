"""Queries on captions, their words and their vectors."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, delete, exists, func, select, update
from sqlalchemy.dialects.sqlite import insert

from searchlite.captions.words import words_of
from searchlite.store.clauses import PRESENT, among
from searchlite.store.schema import caption_words, captions, edits, files, text_vectors
from searchlite.store.settings import StoredModel
from searchlite.store.sidecars import CLAIMED
from searchlite.store.vectors import pack, unpack
from searchlite.vectors import Floats

Origin = Literal["typed", "sidecar", "embedded", "folder"]

TYPED = captions.c.origin == "typed"
_VISIBLE = exists().where(files.c.photo_id == captions.c.photo_id, PRESENT)
_COPIED_TO_AN_EDIT = exists().where(
    edits.c.original_id == captions.c.photo_id, edits.c.last_caption >= captions.c.id
)
# An original keeps its captions in case it is restored, but until then its edit speaks for it.
# What was found in or beside a file is of no interest once no file holds that photo.
WORTH_LISTING = _VISIBLE | (
    ~_COPIED_TO_AN_EDIT & (TYPED | exists().where(files.c.photo_id == captions.c.photo_id))
)
_THESE = (captions.c.photo_id == bindparam("photo")) & (captions.c.text == bindparam("words"))


class Pair(NamedTuple):
    photo_id: int
    text: str


def add(connection: Connection, pairs: Iterable[Pair], origin: Origin) -> int:
    """Returns how many were new. Typing a caption that was found elsewhere makes it a typed one."""
    rows = [{"photo_id": id, "text": text, "origin": origin} for id, text in pairs]
    if not rows:
        return 0
    last = connection.scalar(select(func.max(captions.c.id))) or 0
    statement = insert(captions)
    if origin == "typed":
        statement = statement.on_conflict_do_update(["photo_id", "text"], set_={"origin": origin})
    else:
        statement = statement.on_conflict_do_nothing()
    connection.execute(statement, rows)
    new = connection.execute(
        select(captions.c.id, captions.c.text).where(captions.c.id > last)
    ).all()
    if words := [{"word": word, "caption_id": id} for id, text in new for word in words_of(text)]:
        connection.execute(insert(caption_words), words)
    return len(new)


def remove(connection: Connection, pairs: Iterable[Pair]) -> int:
    rows = [{"photo": photo_id, "words": text} for photo_id, text in pairs]
    return connection.execute(delete(captions).where(_THESE), rows).rowcount if rows else 0


def remove_text(connection: Connection, text: str) -> int:
    """From every photo. Returns how many of those were listed."""
    listed = len(where(connection, (captions.c.text == text) & WORTH_LISTING))
    connection.execute(delete(captions).where(captions.c.text == text))
    return listed


def remove_labels(connection: Connection, pairs: Iterable[Pair]) -> None:
    """A folder's name that a sidecar says too stays, as the sidecar's."""
    if rows := [{"photo": photo_id, "words": text} for photo_id, text in pairs]:
        connection.execute(update(captions).where(_THESE, CLAIMED).values(origin="sidecar"), rows)
        connection.execute(delete(captions).where(_THESE, ~CLAIMED), rows)


def typed_on_missing_files(connection: Connection) -> dict[bytes, int]:
    """The files that have vanished with a typed caption on their photo."""
    captioned = select(captions.c.photo_id).where(TYPED)
    query = select(files.c.path, files.c.photo_id).where(files.c.photo_id.in_(captioned))
    return dict(connection.execute(query.where(files.c.state == "missing")).all())


def copied_to_edit(connection: Connection, original_id: int, edit_id: int) -> int | None:
    """The id of the last caption that the edit was given; None if it is no known edit."""
    query = select(edits.c.last_caption).filter_by(original_id=original_id, edit_id=edit_id)
    last: int | None = connection.scalar(query)
    return last


def note_edit(connection: Connection, original_id: int, edit_id: int, last_caption: int) -> None:
    statement = insert(edits).prefix_with("OR REPLACE")
    connection.execute(
        statement.values(original_id=original_id, edit_id=edit_id, last_caption=last_caption)
    )


def where(connection: Connection, condition: ColumnElement[bool]) -> Sequence[Any]:
    query = select(captions).where(condition)
    return connection.execute(query.order_by(captions.c.id)).all()


def of_photos(connection: Connection, photo_ids: Iterable[int]) -> Sequence[Any]:
    return where(connection, among(captions.c.photo_id, photo_ids))


def visible(connection: Connection) -> Sequence[Any]:
    return where(connection, _VISIBLE)


def texts_with_photo(
    connection: Connection, condition: ColumnElement[bool] | None
) -> dict[str, int]:
    """Each distinct caption of the present files that meet `condition`, and one of its photos."""
    shown = _VISIBLE if condition is None else _VISIBLE.where(condition)
    query = select(captions.c.text, func.min(captions.c.photo_id)).where(shown)
    return {row[0]: row[1] for row in connection.execute(query.group_by(captions.c.text))}


def count(connection: Connection) -> int:
    return connection.execute(select(func.count(captions.c.id)).where(WORTH_LISTING)).scalar_one()


def photos_with_word(connection: Connection, stem: str, accept: Callable[[str], bool]) -> set[int]:
    """The photos whose captions have a word that starts with `stem` and is accepted."""
    word = caption_words.c.word
    starts = select(word).where(word >= stem, word < stem + "\U0010ffff").distinct()
    forms = list(filter(accept, connection.scalars(starts)))
    query = select(captions.c.photo_id).join(caption_words).where(among(word, forms))
    return set(connection.scalars(query)) if forms else set()


def unembedded(connection: Connection, model: StoredModel) -> list[str]:
    done = exists().where(
        text_vectors.c.text == captions.c.text, text_vectors.c.model_id == model.id
    )
    return list(connection.scalars(select(captions.c.text).where(~done).distinct()))


def add_vectors(connection: Connection, model: StoredModel, texts: list[str], rows: Floats) -> None:
    values = [
        {"model_id": model.id, "text": text, "data": pack(row)}
        for text, row in zip(texts, rows, strict=True)
    ]
    connection.execute(insert(text_vectors).on_conflict_do_nothing(), values)


def vectors_of(
    connection: Connection, model: StoredModel, texts: Iterable[str]
) -> tuple[list[str], Floats]:
    """Those of `texts` that have vectors, and the vectors."""
    query = select(text_vectors.c.text, text_vectors.c.data).where(
        among(text_vectors.c.text, texts), text_vectors.c.model_id == model.id
    )
    rows = connection.execute(query.order_by(text_vectors.c.text)).all()
    return [row.text for row in rows], unpack([row.data for row in rows], model.width)
