"""The public class. It wires the parts together, importing each only when it is used."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self, get_args

import platformdirs

from searchlite.errors import UsageError
from searchlite.ingest.report import IngestReport, PruneReport
from searchlite.ingest.request import Compute, Request
from searchlite.model.source import Device, Precision
from searchlite.paths import StrPath
from searchlite.pictures import Pictures
from searchlite.progress import OnProgress, silent
from searchlite.resources import Resources
from searchlite.status import Status, status_of

if TYPE_CHECKING:
    from searchlite.captioner import Caption, PhotoRef
    from searchlite.search.duplicates import Duplicates
    from searchlite.search.filters import Filter
    from searchlite.search.hits import Hit, Photo
    from searchlite.search.query import Query
    from searchlite.search.searcher import Searcher, Sort
    from searchlite.search.texts import CaptionHit, Label
    from searchlite.store.heads import Version
    from searchlite.train.evaluate import Evaluation
    from searchlite.train.job import Loss
    from searchlite.train.report import TrainReport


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
        self._pictures = Pictures(self._resources)

    def ingest(
        self,
        *folders: StrPath,
        captions: StrPath | None = None,
        encoding: str | None = None,
        labels_from_folders: bool | None = None,
        exclude: Sequence[str] = (),
        unexclude: Sequence[str] = (),
        model: StrPath | None = None,
        device: Device = "auto",
        ray: str | None = None,
        progress: OnProgress | None = None,
    ) -> IngestReport:
        """Adds or refreshes the photos in `folders` or, with none, in all the known folders."""
        from searchlite.ingest.run import ingest

        request = Request(
            folders,
            captions,
            labels_from_folders,
            exclude,
            unexclude,
            model,
            Compute(device, ray),
            encoding,
        )
        report = ingest(self._resources, request, progress or self._resources.progress)
        if report.embedded:
            self._searcher.views.update()
        return report

    def search(
        self,
        query: "Query",
        k: int | None = 10,
        *,
        where: "Filter | None" = None,
        matches: bool = False,
        sort: "Sort" = "score",
        base: bool = False,
    ) -> list["Hit"]:
        """The `k` nearest photos, best first; with `matches`, only those that match.

        A `str` is text. A `Path`, a PIL image or an earlier hit is a photo. A list of these or of
        `Term`s is their weighted sum.
        """
        return self.search_many([query], k, where=where, matches=matches, sort=sort, base=base)[0]

    def search_many(
        self,
        queries: Sequence["Query"],
        k: int | None = 10,
        *,
        where: "Filter | None" = None,
        matches: bool = False,
        sort: "Sort" = "score",
        base: bool = False,
    ) -> list[list["Hit"]]:
        """As `search` for each query, but quicker."""
        from searchlite.search.searcher import Options

        return self._searcher.search_many(queries, Options(k, where, matches, sort, base))

    def search_captions(
        self,
        query: "Query",
        k: int | None = 10,
        *,
        where: "Filter | None" = None,
        base: bool = False,
    ) -> list["CaptionHit"]:
        from searchlite.search.texts import search_captions

        return search_captions(self._resources, query, k, where, base)

    def classify(self, labels: Sequence[str], image: StrPath | None = None) -> list["Label"]:
        """Every label for `image` or, with none, the best label for each photo. Best first."""
        from searchlite.search.texts import classify

        return classify(self._resources, labels, image)

    def newest(
        self, k: int = 10, *, offset: int = 0, where: "Filter | None" = None
    ) -> list["Photo"]:
        from searchlite.search import hits

        with self._resources.database.reading() as connection:
            return hits.newest(connection, k, offset, where.condition() if where else None)

    def photo(self, photo_id: int) -> "Photo":
        from searchlite.search import hits

        with self._resources.database.reading() as connection:
            return hits.one(connection, photo_id)

    def picture(self, photo: int | bytes, side: int | None = None) -> bytes:
        """An upright sRGB JPEG of a photo's id or a file's content; with no `side`, a thumbnail."""
        return self._pictures.of(photo, side)

    def duplicates(self, *, progress: OnProgress | None = None) -> list["Duplicates"]:
        from searchlite.search.duplicates import find_duplicates

        return find_duplicates(self._resources, progress or self._resources.progress)

    def copy(self, photos: Sequence["Photo"], folder: StrPath) -> list[Path]:
        """Copies search results into `folder`, overwriting nothing."""
        from searchlite.search.copying import copy_out

        return copy_out(photos, Path(folder).expanduser())

    def add_caption(self, text: str, *photos: "PhotoRef") -> int:
        """Each photo is a path or a hit's id. Returns how many did not have the caption yet."""
        from searchlite import captioner

        return captioner.add(self._resources.database, text, photos)

    def captions(self, *photos: "PhotoRef") -> list["Caption"]:
        from searchlite import captioner

        return captioner.listed(self._resources.database, photos)

    def remove_captions(self, *photos: "PhotoRef", text: str | None = None) -> int:
        from searchlite import captioner

        return captioner.remove(self._resources.database, photos, text)

    def export_captions(self, file: StrPath) -> int:
        from searchlite import captioner

        return captioner.export(self._resources.database, file)

    def train(
        self,
        captions: StrPath | None = None,
        *,
        encoding: str | None = None,
        loss: "Loss" = "infonce",
        self_supervised: bool = False,
        seed: int = 0,
        progress: OnProgress | None = None,
    ) -> "TrainReport":
        """Imports `captions`, trains on all captions, and switches the heads on if they help."""
        from searchlite import teaching

        progress = progress or self._resources.progress
        if self_supervised and captions:
            raise UsageError("Self-supervised training takes no captions.")
        if self_supervised:
            report = teaching.train_without_captions(self._resources, seed, progress)
        else:
            report = teaching.train(self._resources, captions, encoding, loss, seed, progress)
        self._searcher.views.update()
        return report

    def evaluate(
        self, captions: StrPath, *, encoding: str | None = None, progress: OnProgress | None = None
    ) -> "Evaluation":
        from searchlite import teaching

        return teaching.evaluate(
            self._resources, captions, encoding, progress or self._resources.progress
        )

    def heads(self) -> list["Version"]:
        from searchlite import teaching

        return teaching.versions(self._resources.database)

    def use_heads(self, version: int) -> None:
        """Version 0 is the base model."""
        from searchlite import teaching

        teaching.use(self._resources.database, version)
        self._searcher.views.update()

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
            self._searcher.views.update()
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
