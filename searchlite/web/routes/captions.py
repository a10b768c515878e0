"""Adding and removing captions."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from searchlite.library import Library
from searchlite.web.schemas import Id


class Captioning(BaseModel):
    text: str
    photos: list[Id] = Field(min_length=1)


def routes(library: Library) -> APIRouter:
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
        return library.remove_captions(*asked.photos, text=asked.text)

    return router
