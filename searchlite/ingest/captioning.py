"""Keeps the captions that come from files and folders in step with them."""

import os
from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection

from searchlite import paths
from searchlite.captions.locate import Located
from searchlite.captions.rows import tidy
from searchlite.store import captions, files, schema, settings
from searchlite.store.captions import Pair
from searchlite.store.clauses import PRESENT, beneath


def sync_sidecars(
    connection: Connection, found: Sequence[tuple[bytes, int, frozenset[str]]]
) -> int:
    """`found` holds a file, its photo, and the texts beside it now."""
    stored = defaultdict(list)
    for row in captions.of_photos(connection, [photo_id for _, photo_id, _ in found]):
        if row.origin == "sidecar":
            stored[row.photo_id].append(row)
    added = 0
    for path, photo_id, texts in found:
        # A photo that moved without its sidecar keeps what that said; with one, that takes over.
        own = [
            row
            for row in stored[photo_id]
            if row.via == path or (texts and not os.path.exists(row.via))
        ]
        captions.remove(
            connection, [Pair(photo_id, row.text) for row in own if row.text not in texts]
        )
        added += captions.add(
            connection, [Pair(photo_id, t) for t in sorted(texts)], "sidecar", path
        )
    return added


def sync_folder_labels(connection: Connection) -> int:
    wanted: set[Pair] = set()
    for root in settings.roots(connection, labelled=True):
        inside = files.photos_where(connection, PRESENT & beneath(schema.files.c.path, root))
        folders = {path: os.path.dirname(path) for path in inside}
        # Photos lying loose beside the named folders have no label.
        unnamed = root if set(folders.values()) != {root} else None
        wanted |= {
            Pair(inside[path], tidy(paths.as_path(folder).name))
            for path, folder in folders.items()
            if folder != unnamed
        }
    labels = captions.where(connection, schema.captions.c.origin == "folder")
    stored = {Pair(row.photo_id, row.text) for row in labels}
    captions.remove(connection, stored - wanted)
    return captions.add(connection, sorted(pair for pair in wanted - stored if pair.text), "folder")


def import_rows(connection: Connection, located: Located) -> int:
    """Rows that name no photo move to `located`'s problems."""
    known = files.by_path(connection, [path for _, path in located.rows])
    pairs, rows, located.rows = [], located.rows, []
    for row, path in rows:
        if (file := known.get(path)) and file.state == "present":
            pairs.append(Pair(file.photo_id, row.text))
            located.rows.append((row, path))
        elif file and file.problem:
            located.reject(row, file.problem)
        else:
            located.reject(
                row, "not a photo, or excluded" if os.path.exists(path) else "no such file"
            )
    return captions.add(connection, pairs, "typed")
