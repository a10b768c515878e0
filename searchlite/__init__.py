"""Search your photos by meaning, on your own machine."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from searchlite.captions.edit import Caption as Caption
    from searchlite.captions.edit import Rejection as Rejection
    from searchlite.collection.duplicates.groups import Duplicates as Duplicates
    from searchlite.collection.photos import Photo as Photo
    from searchlite.collection.prune import PruneReport as PruneReport
    from searchlite.collection.status import Status as Status
    from searchlite.errors import SearchliteError as SearchliteError
    from searchlite.errors import UsageError as UsageError
    from searchlite.ingest.report import IngestReport as IngestReport
    from searchlite.library import Library as Library
    from searchlite.progress import Progress as Progress
    from searchlite.search.browsing import Listing as Listing
    from searchlite.search.captions import CaptionHit as CaptionHit
    from searchlite.search.classify import Label as Label
    from searchlite.search.completing import Completion as Completion
    from searchlite.search.filters import Filter as Filter
    from searchlite.search.listing import Vectors as Vectors
    from searchlite.search.query import Term as Term
    from searchlite.search.query import blend as blend
    from searchlite.search.reading import Reading as Reading
    from searchlite.search.run import Hit as Hit
    from searchlite.search.teaching import Name as Name
    from searchlite.search.teaching import Review as Review
    from searchlite.store.heads import Version as Version
    from searchlite.train.evaluation import Evaluation as Evaluation
    from searchlite.train.report import TrainReport as TrainReport

__version__ = "0.1.0"

# By default NumPy's and FAISS's idle threads spin, on the cores that the model needs.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "12")
os.environ.setdefault("GOMP_SPINCOUNT", "10000")

# Imported on first use, so that `--help` and the decoder processes start at once.
_HOMES = {
    "Caption": "captions.edit",
    "CaptionHit": "search.captions",
    "Completion": "search.completing",
    "Duplicates": "collection.duplicates.groups",
    "Evaluation": "train.evaluation",
    "Filter": "search.filters",
    "Hit": "search.run",
    "IngestReport": "ingest.report",
    "Label": "search.classify",
    "Library": "library",
    "Listing": "search.browsing",
    "Name": "search.teaching",
    "Photo": "collection.photos",
    "Progress": "progress",
    "PruneReport": "collection.prune",
    "Reading": "search.reading",
    "Rejection": "captions.edit",
    "Review": "search.teaching",
    "SearchliteError": "errors",
    "Status": "collection.status",
    "Term": "search.query",
    "TrainReport": "train.report",
    "UsageError": "errors",
    "Vectors": "search.listing",
    "Version": "store.heads",
    "blend": "search.query",
}
__all__ = list(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'searchlite' has no attribute {name!r}")
        return getattr(import_module(f"searchlite.{_HOMES[name]}"), name)
