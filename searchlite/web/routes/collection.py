"""The library as a whole: its status and its duplicates."""

from typing import TYPE_CHECKING, Self

from fastapi import APIRouter
from pydantic import BaseModel

from searchlite.library import Library
from searchlite.web.schemas import Item, displayable

if TYPE_CHECKING:
    from searchlite.collection.duplicates.groups import Duplicates

_GROUPS_SHOWN = 500


class Group(BaseModel):
    kind: str
    size: int
    photos: list[Item]
    paths: list[str]
    sizes: list[int]
    keep: str
    reason: str
    freed: int
    stranded: list[str]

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


def routes(library: Library) -> APIRouter:
    router = APIRouter()

    @router.get("/status")
    def status() -> Overview:
        summary = library.status()
        folders = [displayable(folder.path) for folder in summary.folders]
        return Overview(photos=summary.photos, folders=folders, heads=summary.heads)

    @router.get("/duplicates")
    def duplicates() -> list[Group]:
        """The largest 500 groups."""
        return [Group.of(group) for group in library.duplicates()[:_GROUPS_SHOWN]]

    return router
