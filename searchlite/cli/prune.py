"""searchlite prune"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from searchlite.cli.options import LibraryOption, opened
from searchlite.cli.output import counted, note, say
from searchlite.errors import SearchliteError

if TYPE_CHECKING:
    from searchlite.ingest.report import PruneReport

_FILES_SHOWN = 20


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
