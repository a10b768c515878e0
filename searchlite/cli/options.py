"""What the commands have in common."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperGroup

from searchlite.cli.bars import Bars
from searchlite.errors import SearchliteError
from searchlite.formats.text import as_typed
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
EncodingOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The caption file's, such as cp949. Default: detected."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]

# These may name files, so they keep the system's spelling. `terms.parse` tells which do.
_MAYBE_PATHS = {"model", "terms", "add", "subtract"}


class Commands(TyperGroup):
    """Gives every command its text arguments as they were typed, whatever the locale."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        pending = list(self.commands.values())
        while pending:
            command = pending.pop()
            if isinstance(command, TyperGroup):
                pending += command.commands.values()
            for parameter in command.params:
                if parameter.name not in _MAYBE_PATHS:
                    parameter.callback = parameter.callback or _recover


def _recover(context: object, parameter: object, value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_recover(context, parameter, item) for item in value]
    return as_typed(value) if isinstance(value, str) else value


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
