"""The library's folders, and choosing another from the disk."""

import os
from pathlib import Path

import platformdirs
import psutil
from fastapi import APIRouter
from pydantic import BaseModel, Field

from searchlite.errors import UsageError
from searchlite.formats.kinds import MEDIA_SUFFIXES, is_housekeeping, suffix
from searchlite.library import Library
from searchlite.web.jobs import Job, Jobs
from searchlite.web.schemas import PathText, displayable

_DRIVES_UNDER = ("/media/", "/mnt/", "/run/media/", "/Volumes/")


class Choice(BaseModel):
    path: PathText


class Directory(BaseModel):
    path: str
    parent: str | None
    folders: list[str]
    photos: int = Field(description="Photos and videos directly in it, by their names.")
    starts: list[str] = Field(description="The home folder, and the drives.")


def routes(library: Library, jobs: Jobs) -> APIRouter:
    router = APIRouter()

    @router.get("/folders")
    def known() -> list[str]:
        return [displayable(folder) for folder in library.folders()]

    @router.post("/folders")
    def add(choice: Choice) -> Job:
        """Starts an ingest. /api/activity tells how it goes."""
        folder = _existing(choice.path)
        return jobs.start("ingest", lambda hear: library.ingest(folder, progress=hear), str(folder))

    @router.get("/disk")
    def disk(path: PathText = "") -> Directory:
        """With no path, the user's pictures."""
        pictures = platformdirs.user_pictures_path()
        folder = _existing(path) if path else pictures if pictures.is_dir() else Path.home()
        try:
            entries = [entry for entry in os.scandir(folder) if not is_housekeeping(entry.name)]
        except OSError as error:
            raise UsageError(f"Cannot read {folder}: {error.strerror}.", code="closed") from None
        mounts = (drive.mountpoint for drive in psutil.disk_partitions())
        drives = [mount for mount in mounts if os.name == "nt" or mount.startswith(_DRIVES_UNDER)]
        return Directory(
            path=displayable(folder),
            parent=None if folder.parent == folder else displayable(folder.parent),
            folders=sorted(
                (displayable(e.path) for e in entries if os.path.isdir(e)), key=str.lower
            ),
            photos=sum(suffix(entry.name) in MEDIA_SUFFIXES for entry in entries),
            starts=list(map(displayable, (Path.home(), *drives))),
        )

    return router


def _existing(path: str) -> Path:
    folder = os.path.expanduser(path.strip().strip('"'))  # as Windows copies a path
    if not (os.path.isabs(folder) and os.path.isdir(folder)):
        raise UsageError(f"There is no folder {path}. Check the path.", code="no_folder")
    return Path(os.path.normpath(folder))
