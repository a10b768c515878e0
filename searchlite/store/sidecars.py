"""Which files' sidecars say which captions. A caption from a sidecar lasts while any says it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, LargeBinary, bindparam, delete, exists, select
from sqlalchemy.dialects.sqlite import insert

from searchlite.store.clauses import PRESENT, among, having_any
from searchlite.store.schema import captions, files, sidecar_claims

CLAIMED = exists().where(sidecar_claims.c.caption_id == captions.c.id)
_CLAIMS = select(sidecar_claims.c.path, captions.c.photo_id, captions.c.text).join(captions)
_CAPTION = (captions.c.photo_id == bindparam("photo")) & (captions.c.text == bindparam("words"))


class Claim(NamedTuple):
    path: bytes  # of the photo's file
    photo_id: int
    text: str


def concerning(
    connection: Connection, file_paths: Sequence[bytes], photo_ids: Iterable[int]
) -> set[Claim]:
    by_path = having_any(connection, _CLAIMS, sidecar_claims.c.path, file_paths)
    by_photo = connection.execute(_CLAIMS.where(among(captions.c.photo_id, photo_ids)))
    return {Claim(*row) for row in (*by_path, *by_photo)}


def left_behind(connection: Connection) -> set[Claim]:
    """Those made by a file that has gone, about a photo that is present elsewhere."""
    holds = exists().where(files.c.photo_id == captions.c.photo_id, PRESENT)
    query = _CLAIMS.where(~holds.where(files.c.path == sidecar_claims.c.path), holds)
    return {Claim(*row) for row in connection.execute(query)}


def add(connection: Connection, claims: Iterable[Claim]) -> None:
    """Their captions have to be there."""
    if rows := _parameters(claims):
        caption = select(captions.c.id, bindparam("file", type_=LargeBinary)).where(_CAPTION)
        statement = insert(sidecar_claims).prefix_with("OR IGNORE")
        connection.execute(statement.from_select(["caption_id", "path"], caption), rows)


def withdraw(connection: Connection, claims: Iterable[Claim]) -> None:
    if rows := _parameters(claims):
        caption = select(captions.c.id).where(_CAPTION).scalar_subquery()
        connection.execute(
            delete(sidecar_claims).where(
                sidecar_claims.c.caption_id == caption, sidecar_claims.c.path == bindparam("file")
            ),
            rows,
        )
        unsaid = (captions.c.origin == "sidecar") & ~CLAIMED
        connection.execute(delete(captions).where(_CAPTION, unsaid), rows)


def _parameters(claims: Iterable[Claim]) -> list[dict[str, object]]:
    return [{"file": path, "photo": photo_id, "words": text} for path, photo_id, text in claims]
