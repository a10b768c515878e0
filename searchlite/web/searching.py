"""The API's routes for finding and showing photos."""

import io
import secrets
from collections import OrderedDict
from collections.abc import Sequence
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from PIL import Image
from pydantic import BaseModel, Field

from searchlite.errors import SearchliteError, UnreadablePhoto, UsageError
from searchlite.library import Library
from searchlite.search.filters import Filter
from searchlite.search.hits import Photo
from searchlite.search.query import Term
from searchlite.web.shapes import Details, Group, Id, Item, Overview, Page, displayable

_UPLOADS_KEPT = 32
_LARGE_SIDE = 2048
_GROUPS_SHOWN = 500
# At equal weight a photo drowns the words, since photos are far closer to each other than to text.
_PHOTO_BESIDE_TEXT = 0.25


class Search(BaseModel):
    q: str = ""
    like: list[Id] = []
    unlike: list[Id] = []
    upload: str | None = Field(None, description="An id from POST /api/uploads.")
    folder: str | None = Field(None, pattern=r"^[^\x00]*$")
    after: str | None = None
    before: str | None = None
    sort: Literal["score", "date"] = Field("score", description="By date: the matches only.")
    offset: int = Field(0, ge=0, le=10**9)
    k: int = Field(60, ge=1, le=500)


def routes(library: Library) -> APIRouter:
    router = APIRouter()
    uploads: OrderedDict[str, bytes] = OrderedDict()

    def uploaded(upload_id: str) -> bytes:
        if jpeg := uploads.get(upload_id):
            return jpeg
        raise SearchliteError("The dropped photo is no longer here. Drop it again.")

    def terms_of(asked: Search) -> list[Term]:
        text = [Term(asked.q)] if asked.q.strip() else []
        wanted: list[Photo | Image.Image] = [library.photo(id) for id in asked.like]
        wanted += [Image.open(io.BytesIO(uploaded(asked.upload)))] if asked.upload else []
        weight = _PHOTO_BESIDE_TEXT if text else 1
        unwanted = [Term(library.photo(id), -weight / 2 / len(asked.unlike)) for id in asked.unlike]
        return text + [Term(photo, weight / len(wanted)) for photo in wanted] + unwanted

    @router.get("/search")
    def search(asked: Annotated[Search, Query()]) -> Page:
        """With nothing to look for, the newest photos."""
        where = Filter(
            [asked.folder] if asked.folder else [], asked.after or None, asked.before or None
        )
        found: Sequence[Photo]
        if terms := terms_of(asked):
            count, by_date = asked.offset + asked.k + 1, asked.sort == "date"
            found = library.search(terms, count, where=where, matches=by_date, sort=asked.sort)
            found = found[asked.offset :]
        else:
            found = library.newest(asked.k + 1, offset=asked.offset, where=where)
        return Page(
            results=[Item.of(photo) for photo in found[: asked.k]], more=len(found) > asked.k
        )

    @router.get("/status")
    def status() -> Overview:
        summary = library.status()
        folders = [displayable(folder.path) for folder in summary.folders]
        return Overview(photos=summary.photos, folders=folders, heads=summary.heads)

    @router.get("/duplicates")
    def duplicates() -> list[Group]:
        """The largest 500 groups."""
        return [Group.of(group) for group in library.duplicates()[:_GROUPS_SHOWN]]

    @router.get("/photos/{id}")
    def details(id: Id) -> Details:
        photo, own = library.photo(id), [caption.text for caption in library.captions(id)]
        nearest = [hit.text for hit in library.search_captions(photo, len(own) + 3)]
        others = [text for text in nearest if text not in own][:3]
        return Details(photo=Item.of(photo), captions=own, nearest_captions=others)

    @router.get("/photos/{id}/thumbnail", response_class=Jpeg)
    def thumbnail(id: Id) -> Jpeg:
        return Jpeg(library.picture(id))

    @router.get("/photos/{id}/large", response_class=Jpeg)
    def large(id: Id) -> Jpeg:
        return Jpeg(library.picture(id, _LARGE_SIDE))

    @router.get("/photos/{id}/original", response_class=FileResponse)
    def original(id: Id) -> FileResponse:
        if not (path := library.photo(id).path).is_file():
            raise UnreadablePhoto("The file is not there. Plug its drive in, or ingest again.")
        return FileResponse(
            path, media_type="application/octet-stream", filename=displayable(path.name)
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


class Jpeg(Response):
    media_type = "image/jpeg"
