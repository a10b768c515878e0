"""searchlite ingest and searchlite models"""

import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from searchlite.cli.collection import note_moves
from searchlite.cli.options import (
    EncodingOption,
    JsonOption,
    LibraryOption,
    PrecisionOption,
    opened,
)
from searchlite.cli.output import counted, note, note_problems, print_json, say
from searchlite.errors import SearchliteError
from searchlite.model.source import Device

if TYPE_CHECKING:
    from searchlite.ingest.report import IngestReport

_PROBLEMS_SHOWN = 5


def ingest(
    folders: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FOLDER", readable=False, help="Default: all the known folders."),
    ] = None,
    captions: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Import captions: CSV, TSV, JSON Lines or COCO."),
    ] = None,
    encoding: EncodingOption = None,
    labels_from_folders: Annotated[
        bool | None, typer.Option(help="Caption each photo with its folder's name. Remembered.")
    ] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(
            metavar="GLOB", help="Skip matching files and folders, now and in later runs."
        ),
    ] = None,
    unexclude: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Take back an earlier --exclude.")
    ] = None,
    videos: Annotated[
        bool | None, typer.Option(help="Index videos too, as is the default. Remembered.")
    ] = None,
    watch: Annotated[
        bool, typer.Option("--watch", help="Then go on ingesting what changes, until Ctrl-C.")
    ] = False,
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Use, or change to, this model: see `models`."),
    ] = None,
    device: Annotated[Device, typer.Option(help="Where photos are embedded.")] = "auto",
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Embed on a Ray cluster, or `local`.")
    ] = None,
    precision: PrecisionOption = "int8",
    library: LibraryOption = None,
) -> None:
    """Add or refresh photos and videos. The files themselves are never changed.

    \b
    Examples:
      searchlite ingest ./photos
      searchlite ingest ~/Pictures --exclude Screenshots --exclude "*.gif"
      searchlite ingest
    """
    with opened(library, precision) as photos:
        try:
            report = photos.ingest(
                *folders or (),
                captions=captions,
                encoding=encoding,
                labels_from_folders=labels_from_folders,
                exclude=exclude or (),
                unexclude=unexclude or (),
                videos=videos,
                model=model,
                device=device,
                ray=ray,
            )
        except KeyboardInterrupt:
            note("", "Stopped. Finished work is kept: run the same command to go on.")
            raise
        _show(report)
        if watch:
            note("Watching the known folders. Ctrl-C stops it.")
            with suppress(KeyboardInterrupt):
                photos.watch(_show_news)


def _show_news(outcome: "IngestReport | SearchliteError") -> None:
    if isinstance(outcome, SearchliteError):
        note(*str(outcome).splitlines())
    elif any((outcome.added, outcome.updated, outcome.missing, outcome.captions, outcome.problems)):
        _show(outcome)
        sys.stdout.flush()


def _show(report: "IngestReport") -> None:
    for path, reason in report.problems[:_PROBLEMS_SHOWN]:
        note(f"Skipped {path}: {reason}")
    note_problems(report.caption_problems)
    for folder in report.offline:
        note(f"{folder} is offline or empty. Photos indexed from it stay searchable.")
    note_moves(report.moved)
    if waiting := report.awaiting_model:
        note(
            f"The change of model waits for {counted(len(waiting), 'file')}, such as {waiting[0]}.",
            "Plug in their drive and ingest again, or prune their folder.",
        )
    if report.unread:
        from searchlite.formats.writing import install_command

        note(
            f"The writing in {counted(report.unread, 'picture')} could be searched too. "
            "Install Tesseract with Korean, and ingest again:",
            f"  {install_command()}",
        )
    parts = [
        f"{report.added:,} added",
        report.updated and f"{report.updated:,} updated",
        f"{report.unchanged:,} unchanged",
        f"{report.skipped:,} skipped",
        report.missing and f"{report.missing:,} missing",
        report.captions and counted(report.captions, "new caption"),
        report.read and f"writing read in {counted(report.read, 'picture')}",
        report.videos and f"{counted(report.videos, 'video')} not indexed",
    ]
    say(", ".join(part for part in parts if part) + f" ({report.embedded:,} embedded).")
    if report.skipped > len(report.problems[:_PROBLEMS_SHOWN]):
        note("`searchlite status --skipped` lists the skipped files.")


def models(as_json: JsonOption = False, library: LibraryOption = None) -> None:
    """List some good models. A * marks the library's.

    \b
    Examples:
      searchlite models
      searchlite ingest --model google/siglip2-base-patch16-384
    """
    with opened(library) as photos:
        choices = photos.models()
    if as_json:
        print_json(map(vars, choices))
        return
    say(f"  {'model':34}{'size':8}Korean")
    for choice in choices:
        korean = {True: "yes", False: "no", None: ""}[choice.korean]
        row = f"{choice.name:34}{choice.size:8}{korean:8}{choice.remark}"
        say(f"{'*' if choice.in_use else ' '} {row}".rstrip())
