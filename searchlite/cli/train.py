"""searchlite train and searchlite eval"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from searchlite.cli.options import EncodingOption, JsonOption, LibraryOption, opened
from searchlite.cli.output import command, counted, note, note_problems, print_json, say
from searchlite.errors import UsageError

if TYPE_CHECKING:
    from searchlite.library import Library
    from searchlite.train.metrics import Quality
    from searchlite.train.report import TrainReport

_ENOUGH_PHOTOS = 3


def train(
    captions: Annotated[
        Path | None, typer.Argument(metavar="CAPTIONS", help="A caption file to import first.")
    ] = None,
    encoding: EncodingOption = None,
    loss: Annotated[
        Literal["infonce", "sigmoid"], typer.Option(help="CLIP's loss, or SigLIP's.")
    ] = "infonce",
    self_supervised: Annotated[
        bool, typer.Option("--self-supervised", help="Tune search by photo, with no captions.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="For the random choices.")] = 0,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the loss and the similarities.")
    ] = None,
    details: Annotated[bool, typer.Option("--details", help="Also print recall figures.")] = False,
    list_versions: Annotated[bool, typer.Option("--list", help="List the versions.")] = False,
    use: Annotated[int | None, typer.Option(metavar="N", help="Switch to version N.")] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Go back to the base model.")] = False,
    library: LibraryOption = None,
) -> None:
    """Teach it your words, from all the library's captions.

    \b
    Examples:
      searchlite train captions.csv
      searchlite train --list
      searchlite train --use 1
    """
    if sum((bool(captions), self_supervised, list_versions, use is not None, reset)) > 1:
        raise UsageError("Give only one of CAPTIONS, --self-supervised, --list, --use and --reset.")
    if plot:
        from searchlite.train.report import check_plot

        check_plot(plot)  # now, and not after the training
    with opened(library) as photos:
        if list_versions:
            _list(photos)
            return
        if reset or use is not None:
            photos.use_heads(use or 0)
            say(f"Version {use} is on." if use else "The base model is on.")
            return
        report = photos.train(
            captions, encoding=encoding, loss=loss, self_supervised=self_supervised, seed=seed
        )
    note_problems(report.problems)
    _explain(report)
    if details or self_supervised:
        judged = f"{report.held_out:,} held out" if report.held_out else "them all, which flatters"
        say(f"Trained on {counted(report.pairs, 'pair')}. Measured on {judged}:")
        _table({"before": report.before, "after": report.after}, self_supervised)
    if report.switched_on:
        say(f"Version {report.version} is on.")
    else:
        say(f"The new heads were not switched on: {report.refusal}.")
        note(f"To use them all the same: searchlite train --use {report.version}")
    if plot:
        report.plot(plot)


def evaluate(
    captions: Annotated[Path, typer.Argument(metavar="CAPTIONS", help="A caption file.")],
    encoding: EncodingOption = None,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Measure recall on a caption file, base model beside tuned. Stores no captions.

    \b
    Examples:
      searchlite eval test.csv
    """
    with opened(library) as photos:
        result = photos.evaluate(captions, encoding=encoding)
    note_problems(result.problems)
    if result.trained_on:
        note(
            f"Warning: {counted(result.trained_on, 'photo')} here were trained on, which flatters."
        )
    if as_json:
        print_json([vars(result)])
    else:
        say(f"{counted(result.photos, 'photo')}, {counted(result.texts, 'text')}")
        _table({"base": result.base} | ({"tuned": result.tuned} if result.tuned else {}))


def _explain(report: "TrainReport") -> None:
    checked = [name for name in report.names if name.others is not None]
    for name in checked:
        own, others = counted(name.photos, "photo"), counted(name.others or 0, "other photo")
        if name.outcome == "unclear":
            say(f"{name.text}: not learned. Its {own} look too unlike, or like another name's.")
            say("  Remove the wrong captions, and train again.")
            continue
        how = f"learned from {own}" if name.outcome == "learned" else "already known, so unchanged"
        say(f"{name.text}: {how}. It now matches {others}.")
        if name.outcome == "known":
            say("  If you mean one in particular, reject a photo of another, and train again.")
        elif name.photos < _ENOUGH_PHOTOS or not name.others:
            say("  If it misses some, caption a few more photos from other days and places.")
    if more := len(report.names) - len(checked):
        say(f"And {counted(more, 'more name')}.")
    if report.descriptions:
        effect = "helped a little" if report.descriptions_helped else "changed nothing"
        why = "" if report.descriptions_helped else ": too few to improve on the model"
        descriptions = counted(report.descriptions, "description")
        say(f"{descriptions} {effect}{why}. Their words are searched.")
    if checked:
        first = checked[0].text
        say(f"Check with: {command('query', first, '--matches')}")
        say(f"If a photo is wrong: {command('caption', 'reject', first)} PHOTO, and train again.")


def _list(library: "Library") -> None:
    versions = library.heads()
    say(f"{' ' if any(v.active for v in versions) else '*'}   0  the base model")
    for v in versions:
        say(f"{'*' if v.active else ' '} {v.version:3}  {v.created:%Y-%m-%d %H:%M}  {v.summary}")


def _table(columns: dict[str, "Quality"], copies: bool = False) -> None:
    say(f"{'':22}{'R@1':>7}{'R@5':>7}{'R@10':>7}{'mAP':>7}")
    rows = [
        ("copy to photo" if copies else "text to photo", n, q.text_to_photo)
        for n, q in columns.items()
    ]
    rows += [("photo to text", name, q.photo_to_text) for name, q in columns.items() if not copies]
    for direction, name, recall in rows:
        say(
            f"{direction:15}{name:7}"
            + "".join(f"{figure:7.1f}" for figure in vars(recall).values())
        )
