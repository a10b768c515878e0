"""The public class. It wires the parts together, importing each only when it is used."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self, get_args

import platformdirs

from searchlite.errors import UsageError
from searchlite.ingest.report import IngestReport, PruneReport
from searchlite.model.source import Precision
from searchlite.paths import StrPath
from searchlite.progress import OnProgress, silent
from searchlite.resources import Resources
from searchlite.status import Status, status_of

if TYPE_CHECKING:
    from searchlite.search.hits import Hit
    from searchlite.search.query import Query
    from searchlite.search.searcher import Searcher


class Library:
    """A searchable collection of photos, kept in `folder`. Threads may share one.

    With no folder it is `$SEARCHLITE_LIBRARY`, or else the user's data folder. `progress` hears
    of anything slow, such as the model's first download.
    """

    def __init__(
        self,
        folder: StrPath | None = None,
        *,
        precision: Precision = "int8",
        progress: OnProgress = silent,
    ) -> None:
        if precision not in get_args(Precision):
            raise UsageError(f"There is no precision {precision!r}. Use 'int8' or 'float32'.")
        folder = folder or os.environ.get("SEARCHLITE_LIBRARY")
        folder = folder or platformdirs.user_data_path("searchlite", False) / "library"
        self.folder = Path(folder).expanduser().absolute()
        self._resources = Resources(self.folder, precision, progress)

    def ingest(
        self,
        *folders: StrPath,
        exclude: Sequence[str] = (),
        unexclude: Sequence[str] = (),
        model: StrPath | None = None,
        progress: OnProgress | None = None,
    ) -> IngestReport:
        """Adds or refreshes the photos in `folders` or, with none, in all the known folders."""
        from searchlite.ingest.run import ingest

        progress = progress or self._resources.progress
        report = ingest(self._resources, folders, exclude, unexclude, model, progress)
        if report.embedded:
            self._searcher.update_index()
        return report

    def search(self, query: "Query", k: int = 10) -> list["Hit"]:
        """The `k` nearest photos, best first. A `str` is text; a `Path` or an image is a photo."""
        return self._searcher.search(query, k)

    def status(self) -> Status:
        return status_of(self._resources.database)

    def prune(
        self,
        folder: StrPath | None = None,
        *,
        confirm: Callable[[PruneReport], bool] = lambda _: True,
    ) -> PruneReport:
        """Forgets vanished files, or all of `folder`, once `confirm` has seen what will go."""
        from searchlite.ingest.prune import prune

        report = prune(self._resources.database, folder, confirm)
        if report.backup:
            vars(self).pop("_searcher", None)
            self._searcher.update_index()
        return report

    def close(self) -> None:
        vars(self).pop("_searcher", None)
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def _searcher(self) -> "Searcher":
        from searchlite.search.searcher import Searcher

        return Searcher(self._resources)
