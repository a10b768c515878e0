"""One photo: its details, its pictures and its file."""

from fastapi import APIRouter
from fastapi.responses import FileResponse
from pydantic import BaseModel

from searchlite.errors import UnreadablePhoto
from searchlite.library import Library
from searchlite.web.schemas import Id, Item, Jpeg, displayable

_LARGE_SIDE = 2048


class Details(BaseModel):
    photo: Item
    captions: list[str]
    nearest_captions: list[str]


def routes(library: Library) -> APIRouter:
    router = APIRouter()

    @router.get("/photos/{id}")
    def details(id: Id) -> Details:
        photo, own = library.photo(id), [caption.text for caption in library.captions(id)]
        others = library.suggest_captions(photo)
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

    return router
