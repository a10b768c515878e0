"""What the API returns."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import BaseModel, Field

from searchlite.search.hits import Photo

if TYPE_CHECKING:
    from searchlite.search.duplicates import Duplicates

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
    score: float | None = None  # these three only in the answer to a query
    match: bool | None = None
    reason: str | None = None

    @classmethod
    def of(cls, photo: Photo) -> Self:
        names = {"path": displayable(photo.path), "copies": list(map(displayable, photo.copies))}
        return cls.model_validate(vars(photo) | names)


class Page(BaseModel):
    results: list[Item]
    more: bool


class Details(BaseModel):
    photo: Item
    captions: list[str]
    nearest_captions: list[str]


class Group(BaseModel):
    kind: str
    size: int
    photos: list[Item]
    paths: list[str]
    sizes: list[int]
    keep: str
    reason: str
    freed: int

    @classmethod
    def of(cls, group: "Duplicates") -> Self:
        names = {"keep": displayable(group.keep), "paths": list(map(displayable, group.paths))}
        return cls.model_validate(
            vars(group) | names | {"photos": list(map(Item.of, group.photos))}
        )


class Overview(BaseModel):
    photos: int
    folders: list[str]
    heads: int
