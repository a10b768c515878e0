"""What the commands have in common."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from searchlite.cli.bars import Bars
from searchlite.errors import SearchliteError
from searchlite.model.source import Precision

if TYPE_CHECKING:
    from searchlite.library import Library

LibraryOption = Annotated[
    Path | None,
    typer.Option(
        "--library",
        metavar="DIR",
        help="The library's folder. Default: $SEARCHLITE_LIBRARY, or else your data folder.",
    ),
]
PrecisionOption = Annotated[
    Precision, typer.Option(help="The model's arithmetic. float32 is the slower reference.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]


@contextmanager
def opened(folder: Path | None, precision: Precision = "int8") -> Iterator["Library"]:
    from searchlite.library import Library

    with closing(Bars()) as bars, Library(folder, precision=precision, progress=bars) as library:
        yield library


def require_photos(library: "Library") -> None:
    if not library.status().photos:
        raise SearchliteError(
            f"The library {library.folder} is empty. Add photos with: searchlite ingest ./photos"
        )
