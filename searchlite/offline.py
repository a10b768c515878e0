"""The folders that are out of reach, and whether their photos have turned up elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection

from searchlite import paths
from searchlite.store import files, schema
from searchlite.store.clauses import PRESENT, beneath


@dataclass(frozen=True)
class Moved:
    """An offline folder, some of whose files have identical copies that are online."""

    folder: Path
    files: int
    found: int


def moved(connection: Connection, offline: Sequence[bytes]) -> list[Moved]:
    return [
        Moved(
            paths.as_path(folder),
            files.count(connection, PRESENT & beneath(schema.files.c.path, folder)),
            found,
        )
        for folder in offline
        if (found := files.found_elsewhere(connection, folder, offline))
    ]
