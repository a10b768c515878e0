"""What several of the API's resources return."""

from datetime import datetime
from typing import Annotated, Self

from fastapi import Response
from pydantic import BaseModel, Field

from searchlite.collection.photos import Photo
from searchlite.errors import SearchliteError

Id = Annotated[int, Field(ge=0, lt=2**63)]
PathText = Annotated[str, Field(pattern=r"^[^\x00]*$")]


def displayable(text: object) -> str:
    """A file's name need not be Unicode."""
    return str(text).encode(errors="replace").decode()


class Failure(BaseModel):
    detail: str
    code: str | None

    @classmethod
    def of(cls, error: SearchliteError) -> Self:
        return cls(detail=displayable(error), code=error.code)


class Item(BaseModel):
    id: int
    path: str
    copies: list[str]
    offline: bool
    missing: bool = Field(description="Deleted or moved since the last ingest.")
    kind: str
    duration: float | None
    width: int
    height: int
    size: int
    taken: datetime | None
    taken_from: str | None
    camera: str | None
    latitude: float | None
    longitude: float | None
    place: str | None
    place_en: str | None
    score: float | None = None  # these only in the answer to a query
    match: bool | None = None
    reason: str | None = None
    at: float | None = None
    line: str | None = None

    @classmethod
    def of(cls, photo: Photo) -> Self:
        path = (reachable := photo.reachable()) or photo.path
        copies = [displayable(other) for other in (photo.path, *photo.copies) if other != path]
        state = {
            "offline": photo.offline and not reachable,
            "missing": not (reachable or photo.offline),
        }
        return cls.model_validate(
            vars(photo) | state | {"path": displayable(path), "copies": copies}
        )


class Jpeg(Response):
    media_type = "image/jpeg"
