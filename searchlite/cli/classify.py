"""searchlite classify"""

from pathlib import Path
from typing import Annotated

import typer

from searchlite.cli.options import JsonOption, LibraryOption, opened, require_photos
from searchlite.cli.output import print_json, say


def classify(
    labels: Annotated[list[str], typer.Argument(metavar="LABEL", help="Two or more.")],
    image: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Weigh every label for this photo.")
    ] = None,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Choose among labels for one photo, or for each photo in the library.

    \b
    Examples:
      searchlite classify 고양이 강아지 --image pet.jpg
      searchlite classify 영수증 스크린샷 사진 --json
    """
    with opened(library) as photos:
        rows = photos.classify(labels, image)
        if not rows:
            require_photos(photos)
    if as_json:
        print_json(map(vars, rows))
    else:
        say(*(f"{r.probability:6.1%}  {r.label}" + ("" if image else f"  {r.path}") for r in rows))
