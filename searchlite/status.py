"""A summary of what a library holds."""

from dataclasses import dataclass
from pathlib import Path

from searchlite import paths
from searchlite.offline import Moved, moved
from searchlite.photos.presence import obstacle_to
from searchlite.store import captions, files, folders, heads, schema, settings
from searchlite.store.clauses import PRESENT, beneath
from searchlite.store.database import Database


@dataclass(frozen=True)
class Folder:
    path: Path
    files: int
    offline: bool
    problem: str | None  # why it cannot be read, though it is there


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
            # The first is quicker, but only this system's paths are folded as it folds them.
            inside = beneath(schema.files.c.comparable, paths.comparable(root))
            if root in offline:
                inside = beneath(schema.files.c.path, root)
            count = files.count(connection, PRESENT & inside)
            return Folder(paths.as_path(root), count, root in offline, obstacle_to(root))

        return Status(
            library=database.folder,
            model=model.name if model else None,
            next_model=changing.name if changing else None,
            photos=files.count_photos(connection),
            files=files.count(connection, PRESENT),
            missing=files.count(connection, schema.files.c.state == "missing"),
            captions=captions.count(connection),
            heads=heads.active_version(connection, model) if model else 0,
            skipped=[(paths.as_path(path), why) for path, why in files.problems(connection)],
            folders=[folder(root) for root in roots],
            excludes=settings.get(connection, "excludes", []),
            moved=moved(connection, offline),
        )
