"""searchlite status"""

from typing import TYPE_CHECKING, Annotated

import typer

from searchlite.cli.moves import note_moves
from searchlite.cli.options import JsonOption, LibraryOption, opened
from searchlite.cli.output import counted, note, print_json, say

if TYPE_CHECKING:
    from searchlite.status import Folder, Status


def status(
    skipped: Annotated[
        bool, typer.Option("--skipped", help="List each skipped file with the reason.")
    ] = False,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Show what the library holds.

    \b
    Examples:
      searchlite status
      searchlite status --skipped
    """
    with opened(library) as photos:
        summary = photos.status()
    if skipped and as_json:
        print_json({"path": path, "reason": reason} for path, reason in summary.skipped)
    elif skipped:
        say(*(f"{path}: {reason}" for path, reason in summary.skipped))
        if not summary.skipped:
            note("No file was skipped.")
    elif as_json:
        print_json([vars(summary) | {"skipped": len(summary.skipped)}])
    else:
        _show(summary)


def _show(summary: "Status") -> None:
    rows = [
        ("Library", summary.library),
        ("Model", summary.model),
        ("Changing", summary.next_model and f"to {summary.next_model} (`ingest` goes on)"),
        ("Photos", f"{summary.photos:,} in {counted(summary.files, 'file')}"),
        ("Captions", summary.captions and f"{summary.captions:,}"),
        ("Heads", summary.heads and f"version {summary.heads}"),
        ("Missing", summary.missing and f"{summary.missing:,} (`searchlite prune` forgets them)"),
        ("Skipped", summary.skipped and f"{len(summary.skipped):,} (--skipped lists them)"),
        *(("Folder", _described(folder)) for folder in summary.folders),
        *(("Exclude", glob) for glob in summary.excludes),
    ]
    say(*(f"{label:10}{value}" for label, value in rows if value))
    note_moves(summary.moved)
    if not summary.moved and any(folder.offline for folder in summary.folders):
        note("If an offline folder has moved, ingest its new place. Nothing is embedded again.")
    if not summary.photos:
        note("The library is empty. Add photos with: searchlite ingest ./photos")


def _described(folder: "Folder") -> str:
    state = ", offline" if folder.offline else folder.problem and f", unreadable: {folder.problem}"
    return f"{folder.path} ({counted(folder.files, 'file')}{state or ''})"
