"""searchlite query and searchlite classify"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from searchlite.cli.options import (
    JsonOption,
    LibraryOption,
    PrecisionOption,
    opened,
    require_photos,
)
from searchlite.cli.output import counted, note, print_json, print_paths, say
from searchlite.cli.results import print_captions, print_hits
from searchlite.cli.terms import parse
from searchlite.errors import UsageError

if TYPE_CHECKING:
    from searchlite.library import Library
    from searchlite.search.run import Hit

_EMPTY = {
    "time": "No photo is from that time.",
    "place": "No photo is from that place.",
    "both": "There are photos from that time, and from that place, but none from both.",
}


def query(
    terms: Annotated[
        list[str] | None,
        typer.Argument(metavar="TERM", help="Words or a photo's path; + and - join several."),
    ] = None,
    k: Annotated[
        int | None,
        typer.Option(
            "-k", min=1, metavar="N", help="How many results. Default: 10, or all matches."
        ),
    ] = None,
    image: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Search by this photo.")
    ] = None,
    add: Annotated[list[str] | None, typer.Option(metavar="TERM", help="The same as +.")] = None,
    subtract: Annotated[
        list[str] | None, typer.Option(metavar="TERM", help="The same as -.")
    ] = None,
    matches: Annotated[
        bool, typer.Option("--matches", help="All the matches and nothing else.")
    ] = False,
    width: Annotated[
        Literal["tight", "normal", "wide"], typer.Option(help="How readily a photo matches.")
    ] = "normal",
    sort: Annotated[Literal["score", "date"], typer.Option(help="Best or newest first.")] = "score",
    folders: Annotated[
        list[Path] | None,
        typer.Option("--in", metavar="FOLDER", readable=False, help="Only in here."),
    ] = None,
    after: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="From the start of 2024, 2024-05 or 2024.5.3."),
    ] = None,
    before: Annotated[
        str | None, typer.Option(metavar="DATE", help="Up to the start of DATE.")
    ] = None,
    camera: Annotated[
        str | None, typer.Option(metavar="NAME", help="Part of a camera's name.")
    ] = None,
    near: Annotated[
        str | None, typer.Option(metavar="PLACE", help="A place's name, or LAT,LON.")
    ] = None,
    within: Annotated[
        float | None, typer.Option(metavar="KM", help="How near to LAT,LON. Default: 10.")
    ] = None,
    kind: Annotated[
        Literal["photo", "video"] | None, typer.Option(help="Only photos, or only videos.")
    ] = None,
    captions: Annotated[
        bool, typer.Option("--captions", help="Rank captions, not photos.")
    ] = False,
    base: Annotated[
        bool, typer.Option("--base", help="The model's plain cosine: no training or correction.")
    ] = False,
    literal: Annotated[
        bool, typer.Option("--literal", help="Read no times, places, names or negations.")
    ] = False,
    copy_to: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Copy the results here, overwriting nothing.")
    ] = None,
    preview: Annotated[
        bool, typer.Option("--preview", help="Draw the photos in the terminal.")
    ] = False,
    sheet: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a contact sheet, as .jpg or .png.")
    ] = None,
    as_json: JsonOption = False,
    as_paths: Annotated[bool, typer.Option("--paths", help="Print only paths.")] = False,
    null: Annotated[
        bool, typer.Option("-0", help="Print paths ended by NUL, for xargs -0.")
    ] = False,
    precision: PrecisionOption = "int8",
    library: LibraryOption = None,
) -> None:
    """Find photos by what, when and where, or by another photo.

    \b
    Examples:
      searchlite query "고양이"
      searchlite query 작년 여름 제주 바다
      searchlite query --after 2023-08 --before 2023-09
      searchlite query ./cat.jpg -k 5
      searchlite query "2:해변" + ./dog.jpg - "0.5:밤"
      searchlite query 불꽃놀이 --matches --sort date --after 2024
      searchlite query sunset at the beach -0 | xargs -0 ls -l
    """
    if sum((as_json, as_paths or null, preview)) > 1:
        raise UsageError("--json, --paths or -0, and --preview are different outputs. Choose one.")
    if captions and (copy_to or sort == "date" or preview or sheet):
        raise UsageError("--captions gives texts, which cannot be copied, drawn or sorted by date.")
    weighted = parse(terms or ()) + ([(image, 1.0)] if image else [])
    for sign, more in ((1, add), (-1, subtract)):
        weighted += [term for word in more or () for term in parse([word], sign)]
    k = k or (None if matches else 10)
    if any(isinstance(subject, str) for subject, _ in weighted):
        from searchlite.convert.cache import preload_default

        preload_default(precision)

    with opened(library, precision) as photos:
        from searchlite.search.filters import Filter
        from searchlite.search.query import Term

        asked = [Term(*term) for term in weighted]
        where = Filter(folders or (), after, before, camera, near, within, kind)
        search = partial(photos.search, asked, where=where, base=base, literal=literal)
        if captions:
            rows = photos.search_captions(asked, k, where=where, matches=matches, base=base)
        hits = [] if captions else search(k, matches=matches, sort=sort, width=width)
        reading = None if captions or base or literal else photos.understand(asked, where=where)
        if reading and reading.changed:
            note(f"Searching for: {reading}")
        found = rows if captions else hits
        if not found:
            require_photos(photos)
        if copy_to:
            _copy(photos, hits, copy_to)
            if matches and width != "wide":
                wider, own = (search(None, matches=True, width=w) for w in ("wide", width))
                if missed := len({hit.id for hit in wider} - {hit.id for hit in own}):
                    note(f"Near misses left out: {missed:,}. `--width wide` takes them too.")
        if hits and sheet:
            photos.sheet(hits, sheet)
        if hits and preview:
            from searchlite.cli.preview import preview as draw

            draw(photos, hits)

    if as_json:
        print_json(map(vars, found))
    elif as_paths or null:
        print_paths((hit.path for hit in found), null)
    elif captions:
        print_captions(rows)
    else:
        print_hits(hits)
    if not any(hit.match for hit in found):
        empty = reading and not found and reading.empty
        note(_EMPTY[empty] if empty else _no_match(bool(found), matches, captions, folders or []))


def _copy(library: "Library", hits: Sequence["Hit"], folder: Path) -> None:
    if offline := sum(hit.offline for hit in hits):
        note(f"Left out {counted(offline, 'offline photo')}. Plug the drive in, and copy again.")
        hits = [hit for hit in hits if not hit.offline]
    there = set(folder.expanduser().glob("*"))
    new = len(set(library.copy(hits, folder)) - there)
    weak = sum(not hit.match for hit in hits)
    note(
        f"{counted(new, 'photo')} copied to {folder}"
        + (f", and {len(hits) - new:,} were there already" if new < len(hits) else "")
        + (f". Of the results, {weak:,} are weak: --matches leaves those out." if weak else ".")
    )


def _no_match(any_shown: bool, matches: bool, captions: bool, folders: list[Path]) -> str:
    if any_shown:
        return "Nothing matches well. These are only the nearest."
    if matches:
        return "Nothing matches. Without --matches you see the nearest."
    if captions:
        return "There are no captions here. `searchlite caption add` gives a photo one."
    absent = [folder for folder in folders if not folder.is_dir()]
    return f"There is no folder {absent[0]}." if absent else "No photo passes the filters."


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
      searchlite classify 음식 동물 사람 풍경 문서 --json
    """
    with opened(library) as photos:
        rows = photos.classify(labels, image)
        if not rows:
            require_photos(photos)
    if as_json:
        print_json(map(vars, rows))
    else:
        say(*(f"{r.probability:6.1%}  {r.label}" + ("" if image else f"  {r.path}") for r in rows))
