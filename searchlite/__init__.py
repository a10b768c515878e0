"""Search your photos by meaning, on your own machine."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from searchlite.captioner import Caption as Caption
    from searchlite.errors import SearchliteError as SearchliteError
    from searchlite.errors import UsageError as UsageError
    from searchlite.ingest.report import IngestReport as IngestReport
    from searchlite.ingest.report import PruneReport as PruneReport
    from searchlite.library import Library as Library
    from searchlite.progress import Progress as Progress
    from searchlite.search.duplicates import Duplicates as Duplicates
    from searchlite.search.filters import Filter as Filter
    from searchlite.search.hits import Hit as Hit
    from searchlite.search.hits import Photo as Photo
    from searchlite.search.query import Term as Term
    from searchlite.search.texts import CaptionHit as CaptionHit
    from searchlite.search.texts import Label as Label
    from searchlite.status import Status as Status
    from searchlite.store.heads import Version as Version
    from searchlite.train.evaluate import Evaluation as Evaluation
    from searchlite.train.report import TrainReport as TrainReport

__version__ = "0.1.0"

# By default NumPy's and FAISS's threads spin after each small product, on the cores that the
# model needs next. That nearly doubles the time of a search.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "12")
os.environ.setdefault("GOMP_SPINCOUNT", "10000")

# Imported on first use, so that `--help` and the decoder processes start at once.
_HOMES = {
    "Caption": "captioner",
    "CaptionHit": "search.texts",
    "Duplicates": "search.duplicates",
    "Evaluation": "train.evaluate",
    "Filter": "search.filters",
    "Hit": "search.hits",
    "IngestReport": "ingest.report",
    "Label": "search.texts",
    "Library": "library",
    "Photo": "search.hits",
    "Progress": "progress",
    "PruneReport": "ingest.report",
    "SearchliteError": "errors",
    "Status": "status",
    "Term": "search.query",
    "TrainReport": "train.report",
    "UsageError": "errors",
    "Version": "store.heads",
}
__all__ = list(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'searchlite' has no attribute {name!r}")
        return getattr(import_module(f"searchlite.{_HOMES[name]}"), name)
