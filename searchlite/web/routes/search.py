"""Searching, by words, by photos of the library and by a dropped one, and taking results away."""

import io
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from PIL import Image
from pydantic import BaseModel, Field

from searchlite.collection.photos import Photo
from searchlite.errors import UnreadablePhoto, UsageError
from searchlite.library import Library
from searchlite.search.browsing import Listing
from searchlite.search.completing import Completion
from searchlite.search.filters import Filter
from searchlite.search.query import Picture, Term, blend
from searchlite.search.reading import Reading
from searchlite.web.schemas import Id, Item, Jpeg, PathText, displayable
from searchlite.web.tickets import Tickets

_UPLOAD_SIDE = 1024
_BLOCK = 500

Offset = Annotated[int, Field(ge=0, le=10**9)]
Count = Annotated[int, Field(ge=1, le=500)]


class Question(BaseModel):
    q: str = ""
    like: list[Id] = []
    unlike: list[Id] = []
    upload: str | None = Field(None, description="An id from POST /api/uploads.")
    folder: PathText | None = None
    after: str | None = None
    before: str | None = None
    through: date | None = Field(None, description="The last day, in place of `before`.")
    kind: Literal["photo", "video"] | None = None
    sort: Literal["score", "date"] = Field("score", description="By date: the matches only.")
    literal: bool = Field(False, description="Read no times, places, names or negations in q.")
    width: Literal["tight", "normal", "wide"] = "normal"

    @property
    def where(self) -> Filter:
        last = self.through and min(self.through, date.max - timedelta(1))
        before = last + timedelta(1) if last else self.before or None
        return Filter(
            [self.folder] if self.folder else [], self.after or None, before, kind=self.kind
        )


class Search(Question):
    offset: Offset = 0
    k: Count = 60


class Browsing(Question):
    k: Count | None = Field(None, description="Stop after so many, which is quicker.")
    find: list[Id] = Field([], max_length=10, description="Photos whose places to tell.")


class Page(BaseModel):
    results: list[Item]
    more: bool
    understood: Reading | None = None  # on the first page of a text that is read


class Outline(BaseModel):
    """Of a listing, which stays as it is while the library changes."""

    id: str
    count: int
    matches: int
    complete: bool
    months: list[tuple[str | None, int]]
    places: dict[int, int]
    understood: Reading | None


class Packing(BaseModel):
    photos: list[Id] = []
    listing: str | None = Field(None, description="All its matches, in place of `photos`.")


class Archive(BaseModel):
    id: str
    count: int
    left_out: int = Field(description="Offline, or no longer there.")


def routes(library: Library) -> APIRouter:
    router = APIRouter()
    uploads = Tickets[bytes](32, "The dropped photo is no longer here. Drop it again.")
    listings = Tickets[Listing](16, "That listing is no longer here. Search again.")
    archives = Tickets[list[Photo]](4, "That download is no longer here. Ask for it again.")

    def terms_of(asked: Question) -> list[Term]:
        like: list[Picture] = [library.photo(id) for id in asked.like]
        like += [Image.open(io.BytesIO(uploads.redeem(asked.upload)))] if asked.upload else []
        return blend(asked.q, like, [library.photo(id) for id in asked.unlike])

    def understood(asked: Question, terms: list[Term]) -> Reading | None:
        read = asked.q.strip() and not asked.literal
        return library.understand(terms, where=asked.where) if read else None

    @router.get("/search")
    def search(asked: Annotated[Search, Query()]) -> Page:
        """With nothing to look for, the newest photos."""
        found: Sequence[Photo]
        if terms := terms_of(asked):
            found = library.search(
                terms,
                asked.offset + asked.k + 1,
                where=asked.where,
                matches=asked.sort == "date",
                sort=asked.sort,
                literal=asked.literal,
                width=asked.width,
            )[asked.offset :]
        else:
            found = library.newest(asked.k + 1, offset=asked.offset, where=asked.where)
        return Page(
            results=[Item.of(photo) for photo in found[: asked.k]],
            more=len(found) > asked.k,
            understood=None if asked.offset else understood(asked, terms),
        )

    @router.get("/listings")
    def browse(asked: Annotated[Browsing, Query()]) -> Outline:
        """As a search, for paging through: the matches, and then some of the nearest others."""
        terms = terms_of(asked)
        listing = library.browse(
            terms or None,
            asked.k,
            where=asked.where,
            sort=asked.sort,
            literal=asked.literal,
            width=asked.width,
        )
        return Outline(
            id=listings.issue(listing),
            count=len(listing.ids),
            matches=listing.matches,
            complete=listing.complete,
            months=listing.months,
            places={id: int(at) for id in asked.find for at in (listing.ids == id).nonzero()[0]},
            understood=understood(asked, terms),
        )

    @router.get("/listings/{ticket}")
    def page(ticket: str, offset: Offset = 0, k: Count = 60) -> list[Item | None]:
        hits = listings.redeem(ticket).page(offset, offset + k)
        return [Item.of(hit) if hit else None for hit in hits]

    @router.get("/completions")
    def completions(q: Annotated[str, Query(max_length=300)]) -> list[Completion]:
        return [replace(one, text=displayable(one.text)) for one in library.complete(q)]

    @router.post("/uploads")
    async def upload(request: Request) -> dict[str, str]:
        """The body is a photo to search by. It is held in memory, and not added to the library."""
        try:
            jpeg = await run_in_threadpool(library.picture, await request.body(), _UPLOAD_SIDE)
        except UnreadablePhoto as error:
            message = f"Cannot read that file: {error}. Try another photo."
            raise UsageError(message, code="unreadable") from None
        return {"id": uploads.issue(jpeg)}

    @router.get("/uploads/{upload_id}", response_class=Jpeg)
    def uploaded_picture(upload_id: str) -> Jpeg:
        return Jpeg(uploads.redeem(upload_id))

    @router.post("/archives")
    def pack(asked: Packing) -> Archive:
        photos: list[Photo | None] = [library.photo(id) for id in asked.photos]
        if asked.listing:
            listing = listings.redeem(asked.listing)
            for start in range(0, listing.matches, _BLOCK):
                photos += listing.page(start, min(start + _BLOCK, listing.matches))
        there = [photo for photo in photos if photo and photo.reachable()]
        return Archive(
            id=archives.issue(there), count=len(there), left_out=len(photos) - len(there)
        )

    @router.get("/archives/{ticket}", response_class=StreamingResponse)
    def archive(ticket: str) -> StreamingResponse:
        headers = {"Content-Disposition": 'attachment; filename="photos.zip"'}
        return StreamingResponse(
            library.zip(archives.redeem(ticket)), 200, headers, "application/zip"
        )

    return router
