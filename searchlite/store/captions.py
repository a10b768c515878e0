"""Queries on captions and their vectors."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, delete, exists, func, select, update
from sqlalchemy.dialects.sqlite import insert

from searchlite.store import words
from searchlite.store.clauses import PRESENT, among, starting
from searchlite.store.schema import captions, edits, files, refusals, text_vectors
from searchlite.store.selection import Selection, condition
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
_WORTH_LISTING = _VISIBLE | (
    ~_COPIED_TO_AN_EDIT & (TYPED | exists().where(files.c.photo_id == captions.c.photo_id))
)
_THESE = (captions.c.photo_id == bindparam("photo")) & (captions.c.text == bindparam("words"))


class Pair(NamedTuple):
    photo_id: int
    text: str


class StoredCaption(NamedTuple):
    id: int
    photo_id: int
    text: str
    origin: Origin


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
    words.index_captions(connection, ((id, text) for id, text in new))
    return len(new)


def remove(connection: Connection, chosen: Sequence[StoredCaption]) -> None:
    """At the user's word, so that a description in the file does not come back."""
    connection.execute(delete(captions).where(among(captions.c.id, (c.id for c in chosen))))
    _keep_off(connection, (Pair(c.photo_id, c.text) for c in chosen if c.origin == "embedded"))


def note_removed(connection: Connection, photo_id: int, once_added: frozenset[str]) -> None:
    """Those that the photo no longer has were removed by the user."""
    if once_added:
        gone = once_added - {caption.text for caption in of_photos(connection, [photo_id])}
        _keep_off(connection, (Pair(photo_id, text) for text in gone))


def _keep_off(connection: Connection, pairs: Iterable[Pair]) -> None:
    if rows := [{**pair._asdict(), "kind": "removed"} for pair in pairs]:
        connection.execute(insert(refusals).prefix_with("OR IGNORE"), rows)


def with_text(connection: Connection, text: str, only_listed: bool) -> list[StoredCaption]:
    same = captions.c.text == text
    return _where(connection, same & _WORTH_LISTING if only_listed else same)


def in_use(connection: Connection, texts: Iterable[str]) -> set[str]:
    listed = func.json_each(json.dumps(list(texts))).table_valued("value")
    return set(
        connection.scalars(
            select(listed.c.value).where(exists().where(captions.c.text == listed.c.value))
        )
    )


def rename(connection: Connection, old: str, new: str) -> None:
    """Those that were found become typed, since their source says otherwise."""
    having = with_text(connection, old, only_listed=False)
    taken = {caption.photo_id for caption in with_text(connection, new, only_listed=False)}
    in_place = [c.id for c in having if c.origin == "typed" and c.photo_id not in taken]
    connection.execute(update(captions).where(among(captions.c.id, in_place)).values(text=new))
    words.index_captions(connection, ((id, new) for id in in_place))
    rest = with_text(connection, old, only_listed=False)
    remove(connection, rest)
    add(connection, [Pair(caption.photo_id, new) for caption in rest], "typed")


def set_descriptions(connection: Connection, found: Mapping[int, Iterable[str]]) -> int:
    """What each photo's own metadata says now. Returns how many captions were new."""
    said = {Pair(photo_id, text) for photo_id, texts in found.items() for text in texts}
    stored = (caption for caption in of_photos(connection, found) if caption.origin == "embedded")
    withdraw(connection, {Pair(caption.photo_id, caption.text) for caption in stored} - said)
    query = select(refusals.c.photo_id, refusals.c.text).where(
        among(refusals.c.photo_id, found), refusals.c.kind == "removed"
    )
    return add(
        connection, sorted(said - {Pair(*row) for row in connection.execute(query)}), "embedded"
    )


def withdraw(connection: Connection, pairs: Iterable[Pair]) -> None:
    """Their source no longer says them. One that a sidecar says too stays, as the sidecar's."""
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


def of_photos(connection: Connection, photo_ids: Iterable[int]) -> list[StoredCaption]:
    return _where(connection, among(captions.c.photo_id, photo_ids))


def listed(connection: Connection) -> list[StoredCaption]:
    return _where(connection, _WORTH_LISTING)


def visible(connection: Connection) -> list[StoredCaption]:
    return _where(connection, _VISIBLE)


def some_texts(connection: Connection, most: int, start: str = "") -> list[str]:
    """Distinct and visible. Each text is checked once, however many photos have it."""
    texts = select(captions.c.text).where(starting(captions.c.text, start)).distinct().subquery()
    shown = exists().where(captions.c.text == texts.c.text, _VISIBLE.correlate(captions))
    return list(connection.scalars(select(texts.c.text).where(shown).limit(most)))


def labels(connection: Connection) -> list[StoredCaption]:
    return _where(connection, captions.c.origin == "folder")


def texts_with_photo(connection: Connection, wanted: Selection) -> dict[str, int]:
    """Each distinct caption of the present files that are wanted, and one of its photos."""
    query = select(captions.c.text, func.min(captions.c.photo_id))
    rows = connection.execute(
        query.where(_VISIBLE.where(condition(wanted))).group_by(captions.c.text)
    )
    return dict(rows.all())


def commonest(connection: Connection, most: int) -> list[tuple[str, int, int]]:
    """Texts that were typed or that photos share, with how many have each, and one of those."""
    typed, having = func.max(TYPED), func.count()
    query = select(captions.c.text, having, func.min(captions.c.photo_id)).where(_VISIBLE)
    query = query.group_by(captions.c.text).having(typed | (having > 1))
    rows = connection.execute(query.order_by(typed.desc(), having.desc()).limit(most))
    return [(text, count, photo_id) for text, count, photo_id in rows]


def starting_with(connection: Connection, starts: Iterable[str]) -> list[str]:
    """Some of them, the shortest first."""
    found = {text for start in starts for text in some_texts(connection, 100, start)}
    return sorted(found, key=lambda text: (len(text), text))


def count(connection: Connection) -> int:
    return connection.execute(select(func.count(captions.c.id)).where(_WORTH_LISTING)).scalar_one()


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


def _where(connection: Connection, wanted: ColumnElement[bool]) -> list[StoredCaption]:
    query = select(*captions.c[StoredCaption._fields]).where(wanted)
    return [StoredCaption(*row) for row in connection.execute(query.order_by(captions.c.id))]
