"""From the ways that a caller may name a photo to its id."""

import hashlib
import os
from collections.abc import Iterable
from numbers import Integral
from pathlib import Path
from typing import Protocol, TypeAlias, runtime_checkable

from searchlite.disk.spelling import Speller
from searchlite.errors import SearchliteError, UsageError
from searchlite.paths import StrPath
from searchlite.store import files, photos
from searchlite.store.database import Connection
from searchlite.store.files import Known


@runtime_checkable
class Described(Protocol):
    """A hit, as the parts below the search see it."""

    @property
    def id(self) -> int: ...
    @property
    def path(self) -> Path: ...


PhotoRef: TypeAlias = StrPath | int | Described


def id_or_path(connection: Connection, photo: PhotoRef) -> int | StrPath:
    """A hit from another library stands for its file, since its id means another photo here."""
    if isinstance(photo, str | os.PathLike):
        return photo
    if isinstance(photo, Integral):
        return int(photo)
    if not isinstance(photo, Described):
        raise UsageError(f"A {type(photo).__name__} is no photo. Give a path, an id or a hit.")
    known = files.by_path(connection, [os.fsencode(photo.path)]).values()
    return photo.id if any(file.photo_id == photo.id for file in known) else photo.path


def photo_ids(connection: Connection, chosen: Iterable[PhotoRef]) -> list[int]:
    speller = Speller()

    def id_of(photo: int | StrPath) -> int:
        if isinstance(photo, int):
            if photos.digests_of(connection, [photo]):
                return photo
        else:
            known = files.by_path(connection, names := speller.all(photo))
            for file in (known[name] for name in names if name in known):
                if file.photo_id and _holds_another(connection, file, file.photo_id):
                    raise SearchliteError(
                        f"{photo} has changed since the last ingest. Run `searchlite ingest` first."
                    )
                if file.photo_id:
                    return file.photo_id
        raise SearchliteError(f"{photo} is not in the library. Ingest its folder first.")

    return [id_of(id_or_path(connection, photo)) for photo in chosen]


def photo_id(connection: Connection, photo: PhotoRef) -> int:
    """An id is taken as it is, so that the caller can say what became of it."""
    named = id_or_path(connection, photo)
    return named if isinstance(named, int) else photo_ids(connection, [named])[0]


def _holds_another(connection: Connection, file: Known, photo_id: int) -> bool:
    """A file that is out of reach is taken for the photo that it last held."""
    if not os.path.isfile(file.path):
        return False
    from searchlite.disk.scan import has_changed  # which a query would wait for

    if file.state == "present" and not has_changed(file.path, file.stamp):
        return False
    with open(file.path, "rb") as content:
        digest = hashlib.file_digest(content, "sha256").digest()
    return digest != photos.digests_of(connection, [photo_id])[photo_id]
