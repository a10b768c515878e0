"""Advice for a folder whose photos have turned up elsewhere."""

import os
import shlex
import subprocess
from collections.abc import Iterable
from typing import TYPE_CHECKING

from searchlite.cli.output import counted, note

if TYPE_CHECKING:
    from searchlite.offline import Moved


def note_moves(moves: Iterable["Moved"]) -> None:
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    for move in moves:
        rest = move.files - move.found
        share = f"{move.found:,} of its {move.files:,} files" if rest else "all its files"
        cost = f", and with it {counted(rest, 'file')} found nowhere else" if rest else ""
        note(
            f"{move.folder} is offline, and {share} have turned up elsewhere.",
            f"If it has moved for good, this forgets the old place{cost}:",
            "  " + join(["searchlite", "prune", str(move.folder)]),
        )
