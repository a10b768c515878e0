"""A photo as the library describes it."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, SupportsIndex, TypeVar, overload

from searchlite import paths
from searchlite.captions import references
from searchlite.captions.references import PhotoRef
from searchlite.errors import UnreadablePhoto
from searchlite.formats.dates import TakenFrom
from searchlite.store import files, folders
from searchlite.store.database import Connection, Database
from searchlite.store.selection import EVERYTHING, Selection


@dataclass(frozen=True)
class Photo:
    id: int
    path: Path
    copies: tuple[Path, ...]  # other files with the same bytes
    offline: bool  # its drive is unplugged
    width: int
    height: int
    size: int  # in bytes
    taken: datetime | None
    taken_from: TakenFrom | None
    camera: str | None
    latitude: float | None
    longitude: float | None
    place: str | None  # in Korean, from the largest part down
    place_en: str | None
    kind: Literal["photo", "video"]
    duration: float | None  # a video's, in seconds

    @property
    def label(self) -> str:
        """A few characters to show beneath it."""
        return f"{self.taken:%Y-%m-%d}" if self.taken else ""

    def reachable(self) -> Path | None:
        """`path` or a copy, if one is on the disk at this moment."""
        return next(filter(os.path.isfile, (self.path, *self.copies)), None)

    def _repr_html_(self) -> str:
        return Gallery([self])._repr_html_()


Shown = TypeVar("Shown", bound=Photo)


class Gallery(list[Shown]):
    """A list that a notebook shows as thumbnails."""

    @overload
    def __getitem__(self, place: SupportsIndex) -> Shown: ...
    @overload
    def __getitem__(self, place: slice) -> "Gallery[Shown]": ...
    def __getitem__(self, place: Any) -> Any:
        found = super().__getitem__(place)
        return Gallery(found) if isinstance(place, slice) else found

    def _repr_html_(self) -> str:
        from searchlite.collection.notebook import as_html

        return as_html([(p.path, f"{p.label} {p.path.name}", getattr(p, "at", None)) for p in self])


def describe(
    connection: Connection, photo_ids: Iterable[int], wanted: Selection = EVERYTHING
) -> dict[int, Photo]:
    """Each photo under the name of a file that is wanted and, if it can be, is online."""
    presence, described = folders.presence(connection), {}
    for photo_id, own in files.locations(connection, photo_ids, wanted).items():
        offline = {file.path: presence.offline_at(file.path) is not None for file in own}
        first, *others = sorted(own, key=lambda f: (not f.selected, offline[f.path], f.path))
        described[photo_id] = Photo(
            photo_id,
            paths.as_path(first.path),
            tuple(paths.as_path(file.path) for file in others),
            offline[first.path],
            first.width,
            first.height,
            first.size,
            first.taken,
            first.taken_from,
            first.camera,
            first.latitude,
            first.longitude,
            first.place,
            first.place_en,
            "video" if first.kind == "video" else "photo",
            first.duration,
        )
    return described


def one(database: Database, named: PhotoRef) -> Photo:
    with database.reading() as connection:
        for photo in describe(connection, [references.photo_id(connection, named)]).values():
            return photo
    raise UnreadablePhoto("That photo is not in the library any more.", code="gone")
