"""searchlite query"""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from searchlite.cli.options import (
    JsonOption,
    LibraryOption,
    PrecisionOption,
    opened,
    require_photos,
)
from searchlite.cli.output import print_json, print_paths, say
from searchlite.errors import UsageError
from searchlite.photos.kinds import PHOTO_SUFFIXES, suffix

if TYPE_CHECKING:
    from searchlite.search.hits import Hit


def query(
    terms: Annotated[
        list[str] | None, typer.Argument(metavar="TERM", help="Words, or the path of a photo.")
    ] = None,
    k: Annotated[int, typer.Option("-k", min=1, metavar="N", help="How many results.")] = 10,
    image: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Search by this photo.")
    ] = None,
    as_json: JsonOption = False,
    as_paths: Annotated[bool, typer.Option("--paths", help="Print only paths.")] = False,
    null: Annotated[
        bool, typer.Option("-0", help="Print paths ended by NUL, for xargs -0.")
    ] = False,
    precision: PrecisionOption = "int8",
    library: LibraryOption = None,
) -> None:
    """Find photos by what is in them, or by another photo.

    \b
    Examples:
      searchlite query "고양이"
      searchlite query ./cat.jpg -k 5
      searchlite query sunset at the beach -0 | xargs -0 ls -l
    """
    if as_json and (as_paths or null):
        raise UsageError("--json and --paths or -0 are different outputs. Choose one.")
    text = " ".join(terms or ())
    wanted = image or (Path(text) if suffix(os.path.basename(text)) in PHOTO_SUFFIXES else text)
    with opened(library, precision) as photos:
        hits = photos.search(wanted, k)
        if not hits:
            require_photos(photos)
    if as_json:
        print_json(map(vars, hits))
    elif as_paths or null:
        print_paths((hit.path for hit in hits), null)
    else:
        _table(hits)


def _table(hits: list["Hit"]) -> None:
    say(" score  taken       photo")
    for hit in hits:
        remarks = [hit.copies and f"+{len(hit.copies)} identical", hit.offline and "offline"]
        remark = ", ".join(part for part in remarks if part)
        day = hit.taken.date().isoformat() if hit.taken else ""
        say(f"{hit.score:6.3f}  {day:10}  {hit.path}" + (f"  ({remark})" if remark else ""))
