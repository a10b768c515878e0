"""Searching, by words, by photos of the library and by a dropped one."""

import io
import secrets
from collections import OrderedDict
from collections.abc import Sequence
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from PIL import Image
from pydantic import BaseModel, Field

from searchlite.collection.photos import Photo
from searchlite.errors import SearchliteError, UnreadablePhoto, UsageError
from searchlite.library import Library
from searchlite.search.filters import Filter
from searchlite.search.query import Picture, Term, blend
from searchlite.search.reading import Reading
from searchlite.web.schemas import Id, Item, Jpeg

_UPLOADS_KEPT = 32


class Search(BaseModel):
    q: str = ""
    like: list[Id] = []
    unlike: list[Id] = []
    upload: str | None = Field(None, description="An id from POST /api/uploads.")
    folder: str | None = Field(None, pattern=r"^[^\x00]*$")
    after: str | None = None
    before: str | None = None
    sort: Literal["score", "date"] = Field("score", description="By date: the matches only.")
    literal: bool = Field(False, description="Read no times, places, names or negations in q.")
    width: Literal["tight", "normal", "wide"] = "normal"
    offset: int = Field(0, ge=0, le=10**9)
    k: int = Field(60, ge=1, le=500)


class Page(BaseModel):
    results: list[Item]
    more: bool
    understood: Reading | None = None  # on the first page of a text that is read


def routes(library: Library) -> APIRouter:
    router = APIRouter()
    uploads: OrderedDict[str, bytes] = OrderedDict()

    def uploaded(upload_id: str) -> bytes:
        if jpeg := uploads.get(upload_id):
            return jpeg
        raise SearchliteError("The dropped photo is no longer here. Drop it again.")

    def terms_of(asked: Search) -> list[Term]:
        like: list[Picture] = [library.photo(id) for id in asked.like]
        like += [Image.open(io.BytesIO(uploaded(asked.upload)))] if asked.upload else []
        return blend(asked.q, like, [library.photo(id) for id in asked.unlike])

    @router.get("/search")
    def search(asked: Annotated[Search, Query()]) -> Page:
        """With nothing to look for, the newest photos."""
        where = Filter(
            [asked.folder] if asked.folder else [], asked.after or None, asked.before or None
        )
        found: Sequence[Photo]
        if terms := terms_of(asked):
            count, by_date = asked.offset + asked.k + 1, asked.sort == "date"
            found = library.search(
                terms,
                count,
                where=where,
                matches=by_date,
                sort=asked.sort,
                literal=asked.literal,
                width=asked.width,
            )
            found = found[asked.offset :]
        else:
            found = library.newest(asked.k + 1, offset=asked.offset, where=where)
        read = asked.q.strip() and not (asked.literal or asked.offset)
        return Page(
            results=[Item.of(photo) for photo in found[: asked.k]],
            more=len(found) > asked.k,
            understood=library.understand(terms, where=where) if read else None,
        )

    @router.post("/uploads")
    async def upload(request: Request) -> dict[str, str]:
        """The body is a photo to search by. It is held in memory, and not added to the library."""
        try:
            jpeg = await run_in_threadpool(library.picture, await request.body())
        except UnreadablePhoto as error:
            raise UsageError(f"Cannot read that file: {error}. Try another photo.") from None
        uploads[upload_id := secrets.token_hex(8)] = jpeg
        if len(uploads) > _UPLOADS_KEPT:
            uploads.popitem(last=False)
        return {"id": upload_id}

    @router.get("/uploads/{upload_id}", response_class=Jpeg)
    def uploaded_picture(upload_id: str) -> Jpeg:
        return Jpeg(uploaded(upload_id))

    return router
