"""One photo: its details, its pictures and its file."""

from fastapi import APIRouter
from fastapi.responses import FileResponse
from pydantic import BaseModel

from searchlite.errors import UnreadablePhoto
from searchlite.library import Library
from searchlite.web.schemas import Id, Item, Jpeg, displayable

_LARGE_SIDE = 2048
# Safari plays a video only if told its type. All else is a download, whatever it holds.
_PLAYABLE = {
    ".mp4": "video/mp4",
    ".m4v": "video/mp4",
    ".mov": "video/quicktime",
    ".webm": "video/webm",
}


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
    def thumbnail(id: Id, at: float | None = None) -> Jpeg:
        return Jpeg(library.picture(id, at=at))

    @router.get("/photos/{id}/large", response_class=Jpeg)
    def large(id: Id, side: int = _LARGE_SIDE, at: float | None = None) -> Jpeg:
        return Jpeg(library.picture(id, side, at))

    @router.get("/photos/{id}/original", response_class=FileResponse)
    def original(id: Id) -> FileResponse:
        if not (path := library.photo(id).reachable()):
            message = "The file is not there. Plug its drive in, or ingest again."
            raise UnreadablePhoto(message, code="gone")
        kind = _PLAYABLE.get(path.suffix.lower(), "application/octet-stream")
        return FileResponse(path, media_type=kind, filename=displayable(path.name))

    return router
