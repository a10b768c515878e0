"""The command line: a thin layer over Library."""

import gc
import sys
from typing import Annotated

import typer

from searchlite import __version__
from searchlite.cli import caption, collection, duplicates, ingest, query, serve, train
from searchlite.cli.options import Commands
from searchlite.cli.output import note, prepared
from searchlite.errors import SearchliteError, UsageError

app = typer.Typer(
    name="searchlite",
    cls=Commands,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(ingest.ingest)
app.command()(query.query)
app.command()(serve.serve)
app.command()(train.train)
app.command("eval")(train.evaluate)
app.command()(query.classify)
app.command()(duplicates.duplicates)
app.command()(ingest.models)
app.command()(collection.status)
app.command()(collection.prune)
app.add_typer(caption.app, name="caption")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"searchlite {__version__}")
        raise typer.Exit


@app.callback()
def _overview(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Search your photos by meaning, on your own machine.

    \b
    Examples:
      searchlite ingest ./photos
      searchlite query "고양이"
    """


def main() -> None:
    # Start-up is most of a query's time. These skip collecting garbage among the imports, and
    # OpenVINO's converter, which only the conversion process needs.
    gc.set_threshold(100_000)
    sys.setswitchinterval(0.001)  # the thread that loads the model needs the GIL often, and briefly
    if sys.argv[1:2] == ["query"]:  # Typer would build every command
        app.registered_commands = [c for c in app.registered_commands if c.callback is query.query]
        app.registered_groups = []
    sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
    sys.stdout, sys.stderr = prepared(sys.stdout), prepared(sys.stderr)
    try:
        try:
            app(prog_name="searchlite", windows_expand_args=False)
        finally:
            gc.freeze()
            sys.stdout.flush()
    except SearchliteError as error:
        note(*str(error).split("\n"))
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        note(f"{error}. Put that right, and try again.")
        sys.exit(1)
