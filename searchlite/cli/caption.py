"""searchlite caption"""

from pathlib import Path
from typing import Annotated

import typer

from searchlite.cli.options import JsonOption, LibraryOption, opened
from searchlite.cli.output import counted, note, print_json, say

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None)

Photos = Annotated[list[Path] | None, typer.Argument(metavar="PHOTO", readable=False)]


@app.callback()
def caption(context: typer.Context, library: LibraryOption = None) -> None:
    """Add, reject, rename, list, remove and export captions.

    \b
    Examples:
      searchlite caption add "초코" dog1.jpg dog2.jpg dog3.jpg
      searchlite caption reject "초코" other-dog.jpg
      searchlite caption remove --text "초코" dog3.jpg
      searchlite caption export captions.csv
    """
    context.obj = library


@app.command()
def add(
    context: typer.Context,
    text: Annotated[str, typer.Argument(metavar="TEXT")],
    photos: Annotated[list[Path], typer.Argument(metavar="PHOTO", readable=False)],
    library: LibraryOption = None,
) -> None:
    """Give photos a name or a caption."""
    with opened(library or context.obj) as opened_library:
        added = opened_library.add_caption(text, *photos)
    say(f"{counted(added, 'caption')} added.")
    note("`searchlite train` teaches it to find other photos like these.")


@app.command()
def reject(
    context: typer.Context,
    text: Annotated[str, typer.Argument(metavar="TEXT")],
    photos: Annotated[list[Path], typer.Argument(metavar="PHOTO", readable=False)],
    library: LibraryOption = None,
) -> None:
    """Say that photos are not this. `caption remove --text` takes it back."""
    with opened(library or context.obj) as opened_library:
        rejected = opened_library.reject_caption(text, *photos)
    say(f"{counted(rejected, 'photo')} left out of the results for {text}.")
    note("If it is a name of yours, `searchlite train` lowers the photos that look like these.")


@app.command()
def rejections(
    context: typer.Context, as_json: JsonOption = False, library: LibraryOption = None
) -> None:
    """Show what has been rejected."""
    with opened(library or context.obj) as opened_library:
        rows = opened_library.rejections()
    if as_json:
        print_json(map(vars, rows))
    else:
        say(*(f"{row.path or '(its file is gone)'}: not {row.text}" for row in rows))


@app.command()
def rename(
    context: typer.Context,
    old: Annotated[str, typer.Argument(metavar="OLD")],
    new: Annotated[str, typer.Argument(metavar="NEW")],
    library: LibraryOption = None,
) -> None:
    """Change a caption on every photo. A taught name needs no more training."""
    with opened(library or context.obj) as opened_library:
        say(f"{counted(opened_library.rename_caption(old, new), 'caption')} renamed.")


@app.command("list")
def list_captions(
    context: typer.Context,
    photos: Photos = None,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Show the captions of some photos, or of all."""
    with opened(library or context.obj) as opened_library:
        captions = opened_library.captions(*photos or ())
    if as_json:
        print_json(map(vars, captions))
    else:
        say(*(f"{c.path or '(its file is gone)'}: {c.text}  ({c.origin})" for c in captions))


@app.command()
def remove(
    context: typer.Context,
    photos: Photos = None,
    text: Annotated[str | None, typer.Option(help="Only this caption.")] = None,
    library: LibraryOption = None,
) -> None:
    """Take one caption, or all, from some photos; or one caption from every photo."""
    with opened(library or context.obj) as opened_library:
        removed = opened_library.remove_captions(*photos or (), text=text)
    say(f"{counted(removed, 'caption')} removed.")


@app.command()
def export(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A new .csv, .tsv or .jsonl.")],
    library: LibraryOption = None,
) -> None:
    """Write the captions to a file that `ingest --captions` reads."""
    with opened(library or context.obj) as opened_library:
        say(f"{counted(opened_library.export_captions(file), 'caption')} written to {file}.")
        if stranded := sum(caption.path is None for caption in opened_library.captions()):
            note(f"Left out {counted(stranded, 'caption')} with no file. `caption list` has them.")
