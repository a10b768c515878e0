"""What several of the API's resources return."""

from datetime import datetime
from typing import Annotated, Self

from fastapi import Response
from pydantic import BaseModel, Field

from searchlite.collection.photos import Photo

Id = Annotated[int, Field(ge=0, lt=2**63)]


def displayable(text: object) -> str:
    """A file's name need not be Unicode."""
    return str(text).encode(errors="replace").decode()


class Item(BaseModel):
    id: int
    path: str
    copies: list[str]
    offline: bool
    width: int
    height: int
    size: int
    taken: datetime | None
    camera: str | None
    latitude: float | None
    longitude: float | None
    place: str | None
    place_en: str | None
    score: float | None = None  # these three only in the answer to a query
    match: bool | None = None
    reason: str | None = None

    @classmethod
    def of(cls, photo: Photo) -> Self:
        names = {"path": displayable(photo.path), "copies": list(map(displayable, photo.copies))}
        return cls.model_validate(vars(photo) | names)


class Jpeg(Response):
    media_type = "image/jpeg"
