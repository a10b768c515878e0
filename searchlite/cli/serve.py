"""searchlite serve"""

import webbrowser
from threading import Thread
from typing import Annotated

import typer

from searchlite.cli.options import LibraryOption, opened
from searchlite.cli.output import note


def serve(
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="Default: any that is free.")
    ] = 0,
    open_browser: Annotated[bool, typer.Option("--open/--no-open", help="Open the page.")] = True,
    watch: Annotated[bool, typer.Option(help="Ingest what changes in the known folders.")] = True,
    library: LibraryOption = None,
) -> None:
    """Search in your browser. The page is served to this computer only.

    \b
    Examples:
      searchlite serve
      searchlite serve --port 8000 --no-open
    """

    def announce(address: str) -> None:
        print(address, flush=True)
        note("Whoever has this address on this computer can see your photos. Ctrl-C stops it.")
        if open_browser:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()

    with opened(library) as photos:
        photos.serve(announce, port, watch=watch)
