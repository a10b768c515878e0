"""searchlite status and searchlite prune"""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from searchlite.cli.options import JsonOption, LibraryOption, opened
from searchlite.cli.output import command, counted, note, print_json, say
from searchlite.errors import SearchliteError

if TYPE_CHECKING:
    from searchlite.collection.prune import PruneReport
    from searchlite.collection.status import Folder, Moved, Status

_FILES_SHOWN = 20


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
        ("Training", summary.behind and "behind the captions (`searchlite train` catches up)"),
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


def note_moves(moves: Iterable["Moved"]) -> None:
    for move in moves:
        rest = move.files - move.found
        share = f"{move.found:,} of its {move.files:,} files" if rest else "all its files"
        cost = f", and with it {counted(rest, 'file')} found nowhere else" if rest else ""
        note(
            f"{move.folder} is offline, and {share} have turned up elsewhere.",
            f"If it has moved for good, this forgets the old place{cost}:",
            "  " + command("prune", move.folder),
        )


def prune(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="FOLDER", readable=False, help="Forget this folder's photos."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    library: LibraryOption = None,
) -> None:
    """Forget vanished files, or a folder. No photo is deleted from disk.

    \b
    Examples:
      searchlite prune
      searchlite prune /media/old-drive --yes
    """

    def confirm(plan: "PruneReport") -> bool:
        note(f"This will forget {_amounts(plan)}:")
        note(*(f"  {path}" for path in plan.files[:_FILES_SHOWN]))
        if len(plan.files) > _FILES_SHOWN:
            note(f"  and {len(plan.files) - _FILES_SHOWN:,} more")
        if not yes:
            print("Go on? [y/N] ", end="", file=sys.stderr, flush=True)
            if sys.stdin.readline().strip().lower() not in ("y", "yes"):
                raise SearchliteError("Nothing was pruned. Answer y, or pass --yes.")
        return True

    with opened(library) as photos:
        report = photos.prune(folder, confirm=confirm)
        if report.returned:
            note(f"Kept {counted(len(report.returned), 'file')} that came back. Ingest again.")
        if not report.backup:
            say("Nothing to prune. `searchlite ingest` notices files that have vanished.")
            return
        say(f"Forgot {_amounts(report)}. The database as it was: {report.backup}")
        if folder and folder.is_dir() and report.files:
            note("An ingest of a folder above it would add it again, unless given --exclude.")


def _amounts(report: "PruneReport") -> str:
    return f"{counted(len(report.files), 'file')} and {counted(report.vectors, 'vector')}"
