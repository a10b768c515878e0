"""Captions, and the names among them."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from searchlite.library import Library
from searchlite.search.teaching import Name
from searchlite.web.lessons import Lessons
from searchlite.web.schemas import Id, Item


class Captioning(BaseModel):
    text: str
    photos: list[Id] = Field(min_length=1)


class Naming(BaseModel):
    text: str


class Renaming(Naming):
    new: str


class Names(BaseModel):
    names: list[Name]
    behind: bool = Field(description="Captions or rejections have changed since the training.")


class Review(BaseModel):
    photos: list[Item]
    candidates: list[Item]
    rejected: list[Item]


def routes(library: Library, lessons: Lessons) -> APIRouter:
    router = APIRouter()

    @router.post("/captions")
    def add_caption(asked: Captioning) -> list[int]:
        """Returns the photos that did not have this caption yet."""
        had = {(c.photo_id, c.text) for c in library.captions(*asked.photos)}
        library.add_caption(asked.text, *asked.photos)
        now = library.captions(*asked.photos)
        return [c.photo_id for c in now if (c.photo_id, c.text) not in had]

    @router.delete("/captions")
    def remove_caption(asked: Captioning) -> int:
        lessons.removed(asked.text, asked.photos)
        return library.remove_captions(*asked.photos, text=asked.text)

    @router.get("/names")
    def names() -> Names:
        return Names(names=library.names(), behind=library.status().behind)

    @router.get("/names/review")
    def review(text: str) -> Review:
        lists = vars(library.review(text))
        return Review(**{key: list(map(Item.of, photos)) for key, photos in lists.items()})

    @router.patch("/names")
    def rename(asked: Renaming) -> int:
        count = library.rename_caption(asked.text, asked.new)
        lessons.renamed(asked.text, asked.new)
        return count

    @router.delete("/names")
    def remove(asked: Naming) -> int:
        """From every photo, with its rejections."""
        lessons.removed(asked.text)
        return library.remove_captions(text=asked.text)

    return router
