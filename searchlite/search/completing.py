"""Completes what is being typed, from a library's own names, places and folders."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from searchlite import paths
from searchlite.context import Context
from searchlite.formats.text import tidy
from searchlite.language.places import folded
from searchlite.model.heads import LONGEST_NAME
from searchlite.store import captions, folders, places
from searchlite.store.database import Connection

_EACH_KIND = 4
_LONGEST_START = 3  # in words

Kind = Literal["name", "place", "folder"]


@dataclass(frozen=True)
class Completion:
    kind: Kind
    text: str  # the name, or the folder's path
    query: str  # what was typed, with this in place of its last words; for a folder, without them


def complete(context: Context, typed: str) -> list[Completion]:
    words = tidy(typed).split()
    with context.database.reading() as connection:
        for start in range(max(0, len(words) - _LONGEST_START), len(words)):
            before = words[:start]
            if found := [
                Completion(kind, text, " ".join(before if kind == "folder" else [*before, text]))
                for kind, text in _starting(connection, " ".join(words[start:]))
            ]:
                return found
    return []


def _starting(connection: Connection, start: str) -> Iterator[tuple[Kind, str]]:
    texts = captions.starting_with(connection, {start, start.lower(), start.title()})
    named = (text for text in texts if len(text.split()) <= LONGEST_NAME // 2)
    yield from (("name", text) for text in islice(named, _EACH_KIND))
    spellings = places.starting_with(connection, folded(start)) if folded(start) else []
    visited = (name for name in spellings if places.called(connection, name))
    yield from (("place", name) for name in islice(visited, _EACH_KIND))
    wanted = paths.folded(start)
    known = (os.fsdecode(folder) for folder in folders.with_photos(connection))
    fitting = (path for path in known if wanted in paths.folded(os.path.basename(path)))
    yield from (("folder", path) for path in islice(fitting, _EACH_KIND))
