"""Keeps the captions that come from files and folders in step with them."""

import os
from collections.abc import Sequence

from searchlite import paths
from searchlite.captions.inherit import is_edit
from searchlite.captions.locate import Located, nothing_found
from searchlite.context import Context
from searchlite.disk.companions import with_sidecars
from searchlite.formats.captions.rows import Row
from searchlite.formats.text import is_unicode, tidy
from searchlite.language.correction import english_for
from searchlite.model.heads import name_key
from searchlite.progress import OnProgress, Progress
from searchlite.store import captions, files, folders, photos, rejections, settings, sidecars
from searchlite.store.captions import Pair
from searchlite.store.database import Connection
from searchlite.store.sidecars import Claim

_CAPTIONS_PER_COMMIT = 128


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
        inside = files.photos_beneath(connection, root)
        parents = {path: os.path.dirname(path) for path in inside}
        # Photos lying loose beside the named folders have no label.
        unnamed = root if set(parents.values()) != {root} else None
        wanted |= {
            Pair(inside[path], tidy(paths.as_path(folder).name))
            for path, folder in parents.items()
            if folder != unnamed and is_unicode(paths.legible(paths.as_path(folder).name))
        }
    stored = {Pair(row.photo_id, row.text) for row in captions.labels(connection)}
    captions.withdraw(connection, stored - wanted)
    return captions.add(connection, sorted(pair for pair in wanted - stored if pair.text), "folder")


def import_rows(connection: Connection, located: Located) -> tuple[int, list[str]]:
    """How many captions were new, and the rows that were left out."""
    known = files.by_path(connection, located.paths)
    named = list({row.digest for row, _ in located.rows if row.digest})
    digests = {digest: row.id for digest, row in photos.by_digest(connection, named).items()}
    last_held = (file.photo_id for file in known.values() if file.photo_id)
    present = set(files.eligible_among(connection, {*digests.values(), *last_held}))

    def photo_for(row: Row, path: bytes) -> int | str:
        """Or why there is none."""
        file, exported = known.get(path), digests.get(row.digest or b"", 0)
        if file and file.photo_id and file.state == "present":
            if exported not in present or is_edit(connection, exported, file.photo_id):
                return file.photo_id
            return (
                f"its sha256 is that of {files.last_paths(connection, [exported])[exported]}. "
                "Mend the name, or clear the sha256"
            )
        if exported in present:
            return exported
        if os.path.exists(path):
            return file.problem if file and file.problem else "not a photo, or excluded"
        moved = file.photo_id if file else None
        return moved if moved and moved in present else "no such file"

    pairs, problems = located.resolve(photo_for)
    if not pairs:
        raise nothing_found(problems)
    imported = [Pair(*pair) for pair in pairs]
    overruled = rejections.everything(connection) & {Pair(id, name_key(t)) for id, t in imported}
    for photo_id, key in overruled:
        rejections.withdraw(connection, key, [photo_id])
    return captions.add(connection, imported, "typed"), problems


def embed_captions(context: Context, progress: OnProgress) -> None:
    """Gives a vector to each caption that has none yet."""
    with context.database.reading() as connection:
        model = settings.model(connection)
        texts = captions.unembedded(connection, model) if model else []
    # With the English that each will need, so that training on Korean does not embed it each time.
    texts = list(dict.fromkeys([*texts, *(sense for text in texts for sense in english_for(text))]))
    if not model or not texts or context.database.read_only:
        return
    encoder = context.encoder(model, progress)
    # Stored vectors last, so they get the tower's full check, which a query's do not.
    encoder.tower("text", many=True)
    for start in range(0, len(texts), _CAPTIONS_PER_COMMIT):
        part = texts[start : start + _CAPTIONS_PER_COMMIT]
        progress(Progress("Embedding captions", start, len(texts), "caption"))
        rows = encoder.embed_texts(part)
        with context.database.writing() as connection:
            captions.add_vectors(connection, model, part, rows)
    progress(Progress("Embedding captions", len(texts), len(texts), "caption"))
