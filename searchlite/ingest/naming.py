"""The passes that need no file: the words of its name, and the name of its place."""

import os
from collections.abc import Sequence

from searchlite import paths
from searchlite.ingest.passes import NAMING, VERSIONS, behind
from searchlite.language.places import places_at
from searchlite.language.words import name_tokens
from searchlite.progress import OnProgress, Progress
from searchlite.store import files, folders, photos, places, words
from searchlite.store.database import Connection, Database
from searchlite.store.files import Named

_BLOCK = 5000


def name_files(connection: Connection, named: Sequence[Named]) -> None:
    roots = folders.roots(connection)
    words.index_files(connection, {file.id: _words(file.path, roots) for file in named})
    places.assign(
        connection,
        {
            file.id: ()
            if file.latitude is None or file.longitude is None
            else places_at(file.latitude, file.longitude)
            for file in named
            if file.latitude is not None or file.place_id
        },
    )
    photos.add_passes(
        connection, {file.photo_id for file in named}, {n: VERSIONS[n] for n in NAMING}
    )


def awaiting_names(connection: Connection) -> list[int]:
    """Offline photos too."""
    return photos.behind(connection, lambda run: bool(behind(run) & NAMING))


def catch_up(database: Database, photo_ids: list[int], progress: OnProgress) -> None:
    for start in range(0, len(photo_ids), _BLOCK):
        progress(Progress("Reading names and places", start, len(photo_ids)))
        with database.writing() as connection:
            name_files(connection, files.of_photos(connection, photo_ids[start : start + _BLOCK]))
    if photo_ids:
        progress(Progress("Reading names and places", len(photo_ids), len(photo_ids)))


def _words(path: bytes, roots: Sequence[bytes]) -> list[str]:
    root = paths.outermost(path, roots) or paths.parent(path)
    beneath = os.path.splitext(paths.legible(os.fsdecode(path[len(root) :])))[0]
    return [word for name in beneath.replace("\\", "/").split("/") for word in name_tokens(name)]
