"""Keeps the captions that come from files and folders in step with them."""

import os
from collections.abc import Sequence

from sqlalchemy import Connection

from searchlite import paths
from searchlite.captions.locate import Located
from searchlite.captions.rows import Row, is_unicode, tidy
from searchlite.ingest.succession import is_edit
from searchlite.photos.scan import with_sidecars
from searchlite.store import captions, files, folders, schema, sidecars
from searchlite.store.captions import Pair
from searchlite.store.clauses import PRESENT, beneath
from searchlite.store.sidecars import Claim


def sync_sidecars(
    connection: Connection, found: Sequence[tuple[bytes, int, frozenset[str]]]
) -> int:
    """`found` holds a file, its photo, and the texts beside it now."""
    read = {path for path, _, _ in found}
    stored = sidecars.concerning(connection, list(read), {photo_id for _, photo_id, _ in found})
    said = {Claim(path, photo_id, text) for path, photo_id, texts in found for text in texts}
    # A sidecar that has moved takes over from its old place, which may only look unplugged.
    arrived = {(claim.photo_id, claim.text) for claim in said - stored}
    moved = {c for c in stored if (c.photo_id, c.text) in arrived and not os.path.exists(c.path)}
    files.read_again(connection, {claim.path for claim in moved})
    added = captions.add(connection, sorted(Pair(c.photo_id, c.text) for c in said), "sidecar")
    sidecars.add(connection, said)
    sidecars.withdraw(connection, ({c for c in stored if c.path in read} | moved) - said)
    return added


def drop_deleted_sidecars(connection: Connection) -> None:
    """A photo that moved without its sidecar keeps what that says, for as long as it is there."""
    claims = sidecars.left_behind(connection)
    kept = with_sidecars({claim.path for claim in claims})
    sidecars.withdraw(connection, [claim for claim in claims if claim.path not in kept])


def sync_folder_labels(connection: Connection) -> int:
    wanted: set[Pair] = set()
    for root in folders.labelled(connection):
        inside = files.photos_where(connection, PRESENT & beneath(schema.files.c.path, root))
        parents = {path: os.path.dirname(path) for path in inside}
        # Photos lying loose beside the named folders have no label.
        unnamed = root if set(parents.values()) != {root} else None
        wanted |= {
            Pair(inside[path], tidy(paths.as_path(folder).name))
            for path, folder in parents.items()
            if folder != unnamed and is_unicode(paths.legible(paths.as_path(folder).name))
        }
    labels = captions.where(connection, schema.captions.c.origin == "folder")
    stored = {Pair(row.photo_id, row.text) for row in labels}
    captions.remove_labels(connection, stored - wanted)
    return captions.add(connection, sorted(pair for pair in wanted - stored if pair.text), "folder")


def import_rows(connection: Connection, located: Located) -> int:
    """Rows that name no photo move to `located`'s problems."""
    known = files.by_path(connection, [path for _, path in located.rows])
    named = list({row.digest for row, _ in located.rows if row.digest})
    digests = {digest: row.id for digest, row in files.photos_by_digest(connection, named).items()}
    last_held = (file.photo_id for file in known.values() if file.photo_id)
    present = set(files.eligible_among(connection, {*digests.values(), *last_held}))

    def photo_for(row: Row, path: bytes) -> int | str:
        """Or why there is none."""
        file, exported = known.get(path), digests.get(row.digest or b"", 0)
        if file and file.state == "present":
            if exported not in present or is_edit(connection, exported, file.photo_id):
                return int(file.photo_id)
            return (
                f"its sha256 is that of {files.last_paths(connection, [exported])[exported]}. "
                "Mend the name, or clear the sha256"
            )
        if exported in present:
            return int(exported)
        if os.path.exists(path):
            return file.problem if file and file.problem else "not a photo, or excluded"
        return int(file.photo_id) if file and file.photo_id in present else "no such file"

    pairs, rows, located.rows = [], located.rows, []
    for row, path in rows:
        if isinstance(found := photo_for(row, path), str):
            located.reject(row, found)
        else:
            pairs.append(Pair(found, row.text))
            located.rows.append((row, path))
    return captions.add(connection, pairs, "typed")
