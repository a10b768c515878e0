"""A summary of what a library holds."""

import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from searchlite import paths
from searchlite.disk.presence import Identity, identity_of, obstacle_to
from searchlite.model.source import CHOICES, Choice
from searchlite.store import captions, files, folders, heads, settings
from searchlite.store.database import Connection, Database


@dataclass(frozen=True)
class Folder:
    path: Path
    files: int
    offline: bool
    problem: str | None  # why it cannot be read, though it is there


@dataclass(frozen=True)
class Moved:
    """An offline folder, some of whose files have identical copies that are online."""

    folder: Path
    files: int
    found: int


@dataclass(frozen=True)
class Status:
    library: Path
    model: str | None
    next_model: str | None  # that an unfinished change is going to
    photos: int  # identical files count once
    files: int
    missing: int
    captions: int
    heads: int  # the version that is on; 0 is the base model
    behind: bool  # captions or rejections have changed since the training that is on
    skipped: list[tuple[Path, str]]
    folders: list[Folder]
    excludes: list[str]
    moved: list[Moved]


def status_of(database: Database) -> Status:
    with database.reading() as connection:
        model, changing = (
            settings.model(connection),
            settings.model(connection, settings.NEXT_MODEL),
        )

        roots, presence = folders.roots(connection), folders.presence(connection)
        offline = [root for root in roots if presence.offline_folder(root)]

        def folder(root: bytes) -> Folder:
            count = files.count_beneath(connection, root)
            return Folder(paths.as_path(root), count, root in offline, obstacle_to(root))

        return Status(
            library=database.folder,
            model=model.name if model else None,
            next_model=changing.name if changing else None,
            photos=files.count_photos(connection),
            files=files.count(connection, "present"),
            missing=files.count(connection, "missing"),
            captions=captions.count(connection),
            heads=heads.active_version(connection, model) if model else 0,
            behind=bool(model and heads.is_behind(connection, model)),
            skipped=[(paths.as_path(path), why) for path, why in files.problems(connection)],
            folders=[folder(root) for root in roots],
            excludes=settings.get(connection, "excludes", []),
            moved=moved_folders(connection, offline),
        )


def revision(database: Database) -> str:
    def identity(root: bytes) -> Identity | None:
        with suppress(OSError):
            return identity_of(root)
        return None

    with database.reading() as connection:
        there = list(map(identity, folders.roots(connection)))
    return f"{database.revision}-{zlib.crc32(repr(there).encode()):x}"


def folders_with_photos(database: Database) -> list[Path]:
    with database.reading() as connection:
        return sorted(map(paths.as_path, folders.with_photos(connection)))


def moved_folders(connection: Connection, offline: Sequence[bytes]) -> list[Moved]:
    return [
        Moved(paths.as_path(folder), files.count_beneath(connection, folder), found)
        for folder in offline
        if (found := files.count_moved(connection, folder, offline))
    ]


def models(database: Database) -> list[Choice]:
    with database.reading() as connection:
        model = settings.model(connection)
    choices = {choice.name: choice for choice in CHOICES}
    if model:
        choices[model.name] = replace(choices.get(model.name, Choice(model.name)), in_use=True)
    return list(choices.values())
