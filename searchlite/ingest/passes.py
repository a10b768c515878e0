"""The passes that a photo goes through, and which of them it still awaits."""

from dataclasses import dataclass
from enum import StrEnum

from searchlite.store import files, photos, vectors
from searchlite.store.database import Connection
from searchlite.store.photos import Versions
from searchlite.store.settings import StoredModel


class Pass(StrEnum):
    METADATA = "metadata"  # size, time, camera, position and descriptions
    VECTORS = "vectors"  # and the sketch
    # Gives new vectors only where slices or true colours change what the model is shown.
    LOOK = "look"
    NAME = "name"  # the words of its files' and folders' names
    PLACE = "place"
    GATE = "gate"  # whether it holds writing; if not, WRITING is done too
    WRITING = "writing"


# Raise one, and the next ingest runs that pass again on every photo, and no other pass.
VERSIONS = dict.fromkeys(Pass, 1) | {Pass.METADATA: 2}
NAMING = {Pass.NAME, Pass.PLACE}  # these need no file
READING = {Pass.METADATA, Pass.VECTORS, Pass.LOOK}


@dataclass(frozen=True)
class Standard:
    """What a photo has to have for nothing to be due."""

    model: StoredModel
    exact: bool  # vectors that were made in int8 will not do

    def due(self, connection: Connection, digests: list[bytes]) -> dict[bytes, set[Pass]]:
        known = photos.by_digest(connection, digests)
        ids = [photo.id for photo in known.values()]
        embedded = vectors.embedded(connection, self.model, ids, self.exact)
        due = {digest: set(READING) for digest in digests}
        for digest, photo in known.items():
            due[digest] = behind(photo.passes) & READING | (
                set() if photo.id in embedded else {Pass.VECTORS}
            )
        return due

    def files_behind(self, connection: Connection) -> set[bytes]:
        rough = vectors.files_without(connection, self.model, exact=True) if self.exact else []
        waiting = awaiting(connection, *READING)
        return {*(file.path for file in files.of_photos(connection, waiting)), *rough}


def awaiting(connection: Connection, *passes: Pass) -> list[int]:
    """The photos that are behind in any of them, offline ones too."""
    return photos.behind(connection, lambda run: not behind(run).isdisjoint(passes))


def behind(run: Versions) -> set[Pass]:
    return {name for name, version in VERSIONS.items() if run.get(name, 0) < version}
