"""What an ingest is asked to do."""

from collections.abc import Sequence
from dataclasses import dataclass

from searchlite.paths import StrPath


@dataclass(frozen=True)
class Request:
    folders: Sequence[StrPath] = ()
    captions: StrPath | None = None
    labels_from_folders: bool | None = None  # None: as before
    exclude: Sequence[str] = ()
    unexclude: Sequence[str] = ()
    model: StrPath | None = None
