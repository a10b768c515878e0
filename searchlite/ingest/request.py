"""What an ingest is asked to do."""

from collections.abc import Sequence
from dataclasses import dataclass

from searchlite.model.source import Device
from searchlite.paths import StrPath


@dataclass(frozen=True)
class Compute:
    """Where photos are embedded."""

    device: Device = "auto"
    ray: str | None = None


@dataclass(frozen=True)
class Request:
    folders: Sequence[StrPath] = ()
    captions: StrPath | None = None
    labels_from_folders: bool | None = None  # None: as before
    exclude: Sequence[str] = ()
    unexclude: Sequence[str] = ()
    model: StrPath | None = None
    compute: Compute = Compute()
    encoding: str | None = None  # of the caption file
