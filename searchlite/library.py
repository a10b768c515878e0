"""The public class. It only wires the parts together, importing each when it is used."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self, get_args

import platformdirs

from searchlite.context import Context
from searchlite.errors import UsageError
from searchlite.model.source import Device, Precision
from searchlite.paths import StrPath
from searchlite.progress import OnProgress, silent

if TYPE_CHECKING:
    from searchlite.captions.edit import Caption, Rejection
    from searchlite.captions.locate import Captions
    from searchlite.captions.references import PhotoRef
    from searchlite.collection.duplicates.groups import Duplicates
    from searchlite.collection.photos import Photo
    from searchlite.collection.prune import PruneReport
    from searchlite.collection.status import Status
    from searchlite.collection.thumbnails import Thumbnails
    from searchlite.ingest.report import IngestReport
    from searchlite.ingest.watch import OnIngest
    from searchlite.model.source import Choice
    from searchlite.search.browsing import Listing
    from searchlite.search.captions import CaptionHit
    from searchlite.search.classify import Label
    from searchlite.search.completing import Completion
    from searchlite.search.filters import Filter
    from searchlite.search.listing import Vectors
    from searchlite.search.matches import Width
    from searchlite.search.query import Query, Subject
    from searchlite.search.reading import Reading
    from searchlite.search.run import Hit, Sort
    from searchlite.search.teaching import Name, Review
    from searchlite.store.heads import Version
    from searchlite.train.evaluation import Evaluation
    from searchlite.train.job import Loss
    from searchlite.train.report import TrainReport
    from searchlite.vectors import Floats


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
        self._context = Context(self.folder, precision, progress)

    def ingest(
        self,
        *folders: StrPath,
        captions: "Captions | None" = None,
        encoding: str | None = None,
        labels_from_folders: bool | None = None,
        exclude: Sequence[str] = (),
        unexclude: Sequence[str] = (),
        videos: bool | None = None,
        model: StrPath | None = None,
        device: Device = "auto",
        ray: str | None = None,
        progress: OnProgress | None = None,
    ) -> "IngestReport":
        """Adds or refreshes the photos in `folders` or, with none, in all the known folders."""
        from searchlite.ingest.pipeline import Compute
        from searchlite.ingest.run import Request, ingest

        compute = Compute(device, ray)
        request = Request(
            folders,
            captions,
            encoding,
            labels_from_folders,
            exclude,
            unexclude,
            model,
            videos,
            compute,
        )
        return ingest(self._context, request, progress or self._context.progress)

    def watch(
        self,
        heard: "OnIngest" = lambda _: None,
        stop: threading.Event | None = None,
        *,
        progress: OnProgress | None = None,
    ) -> None:
        """Ingests what changes in the known folders, until `stop` is set or Ctrl-C.

        `heard` is given each ingest's report, or its error.
        """
        from searchlite.ingest.watch import watch

        watch(self._context, heard, stop or threading.Event(), progress or self._context.progress)

    def search(
        self,
        query: "Query",
        k: int | None = 10,
        *,
        where: "Filter | None" = None,
        matches: bool = False,
        sort: "Sort" = "score",
        base: bool = False,
        literal: bool = False,
        width: "Width" = "normal",
    ) -> list["Hit"]:
        """The `k` nearest photos, best first; with `matches`, only those that match.

        A `str` is text, read for times and places unless `literal`.
        A `Path`, a PIL image or an earlier hit is a photo. An array is a vector.
        A list of these or of `Term`s is their weighted sum.
        """
        return self.search_many(
            [query],
            k,
            where=where,
            matches=matches,
            sort=sort,
            base=base,
            literal=literal,
            width=width,
        )[0]

    def search_many(
        self,
        queries: Iterable["Query"],
        k: int | None = 10,
        *,
        where: "Filter | None" = None,
        matches: bool = False,
        sort: "Sort" = "score",
        base: bool = False,
        literal: bool = False,
        width: "Width" = "normal",
    ) -> list[list["Hit"]]:
        """As `search` for each query, but quicker."""
        from searchlite.search.run import Options, search_many

        return [
            *search_many(
                self._context, queries, Options(k, where, matches, sort, base, literal, width)
            )
        ]

    def browse(
        self,
        query: "Query | None" = None,
        k: int | None = None,
        *,
        where: "Filter | None" = None,
        sort: "Sort" = "score",
        literal: bool = False,
        width: "Width" = "normal",
    ) -> "Listing":
        """As `search`, or with no query the newest, but described only a page at a time."""
        from searchlite.search.browsing import browse
        from searchlite.search.run import Options

        return browse(self._context, query, Options(k, where, False, sort, False, literal, width))

    def complete(self, text: str) -> list["Completion"]:
        """The library's names, places and folders that the last words may be the start of."""
        from searchlite.search.completing import complete

        return complete(self._context, text)

    def understand(self, query: "Query", *, where: "Filter | None" = None) -> "Reading":
        """What `search` takes the query to ask for."""
        from searchlite.search.run import understand

        return understand(self._context, query, where)

    def search_captions(
        self,
        query: "Query",
        k: int | None = 10,
        *,
        where: "Filter | None" = None,
        matches: bool = False,
        base: bool = False,
    ) -> list["CaptionHit"]:
        from searchlite.search.captions import search_captions

        return search_captions(self._context, query, k, where, matches, base)

    def suggest_captions(self, photo: "PhotoRef", k: int = 3) -> list[str]:
        """The nearest of the other photos' captions."""
        from searchlite.search.captions import suggest_captions

        return suggest_captions(self._context, self.photo(photo), k)

    def classify(
        self, labels: Sequence[str], image: "StrPath | Photo | None" = None
    ) -> list["Label"]:
        """Every label for `image` or, with none, the best label for each photo. Best first."""
        from searchlite.search.classify import classify

        return classify(self._context, labels, image)

    def embed(self, subjects: "Subject | Sequence[Subject]", *, base: bool = False) -> "Floats":
        """The unit vector of a text or a photo or, for a list, a row for each."""
        from searchlite.search.embedding import embed

        return embed(self._context, subjects, base)

    def vectors(self, *, where: "Filter | None" = None, base: bool = False) -> "Vectors":
        """The stored photos' vectors and paths. Their products with `embed`'s are the scores."""
        from searchlite.search.listing import stored_vectors

        return stored_vectors(self._context, where, base)

    def newest(
        self, k: int | None = 10, *, offset: int = 0, where: "Filter | None" = None
    ) -> list["Photo"]:
        from searchlite.search.listing import newest

        return newest(self._context, k, offset, where)

    def photo(self, photo_id: "PhotoRef") -> "Photo":
        from searchlite.collection.photos import one

        return one(self._context.database, photo_id)

    def picture(
        self, photo: "PhotoRef | bytes", side: int | None = None, at: float | None = None
    ) -> bytes:
        """An upright sRGB JPEG of a photo's id or a file's content; with no `side`, a thumbnail.

        Of a video it is the frame `at` those seconds, or a hit's best moment.
        """
        return self._thumbnails.of(photo, side, at)

    def sheet(self, photos: Iterable["PhotoRef"], file: StrPath) -> None:
        """Writes a numbered contact sheet, as a new .jpg or .png."""
        from searchlite.collection.sheet import write_sheet

        write_sheet(self.picture, self._photos(photos), file)

    def copy(self, photos: Iterable["PhotoRef"], folder: StrPath) -> list[Path]:
        """Copies search results into `folder`, overwriting nothing."""
        from searchlite.collection.export import copy_out

        return copy_out(self._photos(photos), folder)

    def zip(self, photos: Iterable["PhotoRef"]) -> Iterator[bytes]:
        """A zip file of those that can be reached, a piece at a time."""
        from searchlite.collection.export import zipped

        return zipped(self._photos(photos))

    def duplicates(self, *, progress: OnProgress | None = None) -> list["Duplicates"]:
        from searchlite.collection.duplicates.groups import find_duplicates

        return find_duplicates(self._context, progress or self._context.progress)

    def add_caption(self, text: str, *photos: "PhotoRef") -> int:
        """Each photo is a path, an id or a hit. Returns how many did not have the caption yet."""
        from searchlite.captions import edit

        return edit.add(self._context.database, text, photos)

    def reject_caption(self, text: str, *photos: "PhotoRef") -> int:
        """Says that these are not `text`. Returns how many had not been rejected yet."""
        from searchlite.captions import edit

        return edit.reject(self._context.database, text, photos)

    def rejections(self) -> list["Rejection"]:
        from searchlite.captions import edit

        return edit.rejected(self._context.database)

    def rename_caption(self, old: str, new: str) -> int:
        from searchlite.captions import edit

        return edit.rename(self._context.database, old, new)

    def captions(self, *photos: "PhotoRef") -> list["Caption"]:
        from searchlite.captions import edit

        return edit.listed(self._context.database, photos)

    def names(self) -> list["Name"]:
        """The short captions that were typed, or that photos share."""
        from searchlite.search.teaching import names

        return names(self._context)

    def review(self, text: str, k: int = 24) -> "Review":
        """A name's photos, and `k` more to confirm or reject."""
        from searchlite.search.teaching import review

        return review(self._context, text, k)

    def remove_captions(self, *photos: "PhotoRef", text: str | None = None) -> int:
        from searchlite.captions import edit

        return edit.remove(self._context.database, photos, text)

    def export_captions(self, file: StrPath) -> int:
        from searchlite.captions import edit

        return edit.export(self._context.database, file)

    def train(
        self,
        captions: "Captions | None" = None,
        *,
        encoding: str | None = None,
        loss: "Loss" = "infonce",
        self_supervised: bool = False,
        seed: int = 0,
        progress: OnProgress | None = None,
    ) -> "TrainReport":
        """Imports `captions`, trains on all captions, and switches the heads on if they help."""
        from searchlite.train.run import train

        progress = progress or self._context.progress
        return train(self._context, captions, encoding, loss, self_supervised, seed, progress)

    def evaluate(
        self,
        captions: "Captions",
        *,
        encoding: str | None = None,
        progress: OnProgress | None = None,
    ) -> "Evaluation":
        from searchlite.train.run import evaluate

        return evaluate(self._context, captions, encoding, progress or self._context.progress)

    def heads(self) -> list["Version"]:
        from searchlite.train.run import versions

        return versions(self._context)

    def use_heads(self, version: int) -> None:
        """Version 0 is the base model."""
        from searchlite.train.run import use

        use(self._context, version)

    def status(self) -> "Status":
        from searchlite.collection.status import status_of

        return status_of(self._context.database)

    def folders(self) -> list[Path]:
        """The ingested folders, and those beneath them that hold photos."""
        from searchlite.collection.status import folders_with_photos

        return folders_with_photos(self._context.database)

    def revision(self) -> str:
        """A text that changes whenever the library does, or a drive comes or goes."""
        from searchlite.collection.status import revision

        return revision(self._context.database)

    def models(self) -> list["Choice"]:
        """Some good choices for `ingest`, and the library's own."""
        from searchlite.collection.status import models

        return models(self._context.database)

    def prune(
        self,
        folder: StrPath | None = None,
        *,
        confirm: Callable[["PruneReport"], bool] = lambda _: True,
    ) -> "PruneReport":
        """Forgets vanished files, or all of `folder`, once `confirm` has seen what will go."""
        from searchlite.collection.prune import prune

        return prune(self._context, folder, confirm)

    def serve(self, ready: Callable[[str], object], port: int = 0, *, watch: bool = True) -> None:
        """Serves the web page until Ctrl-C. `ready` is given its address."""
        from searchlite.web.server import run

        run(self, port, ready, watch and not self._context.database.read_only)

    def close(self) -> None:
        self._context.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _photos(self, named: Iterable["PhotoRef"]) -> list["Photo"]:
        from searchlite.collection.photos import Photo

        return [photo if isinstance(photo, Photo) else self.photo(photo) for photo in named]

    @cached_property
    def _thumbnails(self) -> "Thumbnails":
        from searchlite.collection.thumbnails import Thumbnails

        return Thumbnails(self._context)
