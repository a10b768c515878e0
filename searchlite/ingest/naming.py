"""The passes that need no file: the words of its name, and the name of its place."""

import os
from collections.abc import Sequence

from searchlite import paths
from searchlite.ingest.passes import NAMING, VERSIONS
from searchlite.language.kinds import names_a_screenshot
from searchlite.language.places import places_at
from searchlite.language.words import name_tokens
from searchlite.progress import OnProgress, Progress
from searchlite.store import files, folders, photos, places, words
from searchlite.store.database import Connection, Database
from searchlite.store.files import Named

_BLOCK = 5000


def name_files(connection: Connection, named: Sequence[Named]) -> None:
    roots = folders.roots(connection)
    names = {file: _name(file.path, roots) for file in named}
    words.index(connection, "file", {file.id: _words(name) for file, name in names.items()})
    photos.mark_screenshots(
        connection, (file.photo_id for file, name in names.items() if names_a_screenshot(name))
    )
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


def catch_up(database: Database, photo_ids: list[int], progress: OnProgress) -> None:
    for start in range(0, len(photo_ids), _BLOCK):
        progress(Progress("Reading names and places", start, len(photo_ids)))
        with database.writing() as connection:
            name_files(connection, files.of_photos(connection, photo_ids[start : start + _BLOCK]))
    if photo_ids:
        progress(Progress("Reading names and places", len(photo_ids), len(photo_ids)))


def _name(path: bytes, roots: Sequence[bytes]) -> str:
    """With its folders, from the ingested one down."""
    root = paths.outermost(path, roots) or paths.parent(path)
    return os.path.splitext(paths.folded(os.fsdecode(path[len(root) :])))[0].replace("\\", "/")


def _words(name: str) -> list[str]:
    return [word for step in name.split("/") for word in name_tokens(step)]
