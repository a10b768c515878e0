"""A query's terms, text or photos, as vectors."""

import hashlib
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from sqlalchemy import Connection

from searchlite import paths
from searchlite.errors import SearchliteError, UnreadablePhoto, UsageError
from searchlite.resources import Resources
from searchlite.search.hits import Photo
from searchlite.store import vectors
from searchlite.store.settings import StoredModel
from searchlite.vectors import Floats, unit

if TYPE_CHECKING:
    from PIL.Image import Image

Subject: TypeAlias = "str | os.PathLike[str] | Image | Photo"

# The model reads only the first few dozen words.
MAX_TEXT = 10_000
MAX_TERMS = 100


@dataclass(frozen=True)
class Term:
    """Part of a query. A negative weight means "less like this"."""

    subject: Subject
    weight: float = 1


Query: TypeAlias = "Subject | Term | Sequence[Subject | Term]"


@dataclass(frozen=True)
class Embedded:
    weight: float
    vector: Floats  # from the tower, and corrected for its language unless the search is plain
    text: str | None = None  # None for a photo
    photo_id: int | None = None  # where the library has this very photo


def terms_of(query: Query) -> list[Term]:
    """Raises the faults that show before any model is loaded."""
    parts = query if isinstance(query, Sequence) and not isinstance(query, str) else [query]
    terms = [part if isinstance(part, Term) else Term(part) for part in parts]
    texts = [term.subject for term in terms if isinstance(term.subject, str)]
    if not terms or not all(map(str.strip, texts)):
        raise UsageError('The query is empty. Say what to look for, such as "고양이".')
    if len(terms) > MAX_TERMS or any(len(text) > MAX_TEXT for text in texts):
        raise UsageError(
            f"A query may have {MAX_TERMS} terms of {MAX_TEXT:,} characters. Shorten this one."
        )
    if not all(abs(term.weight) < math.inf for term in terms) or not any(t.weight for t in terms):
        raise UsageError("The weights must be finite, and not all 0.")
    for term in terms:
        if isinstance(term.subject, os.PathLike) and not os.path.isfile(_located(term.subject)):
            raise SearchliteError(f"There is no file {os.fspath(term.subject)}. Check the path.")
    return terms


def embed(
    resources: Resources,
    connection: Connection,
    model: StoredModel,
    term: Term,
    plain: bool = False,
) -> Embedded:
    subject = term.subject
    if isinstance(subject, Photo):
        return _stored(connection, model, subject.id, term.weight)
    if isinstance(subject, os.PathLike):
        try:
            with resources.decoders.reading(_located(subject)) as data:
                if photo_id := vectors.photo_with(
                    connection, model.id, hashlib.sha256(data).digest()
                ):
                    return _stored(connection, model, photo_id, term.weight)
                encoder = resources.encoder(model)
                pixels = resources.decoders.for_model(data, encoder.manifest.framing).pixels
        except (UnreadablePhoto, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            message = f"Cannot read {os.fspath(subject)}: {cause}. Try another photo."
            raise UnreadablePhoto(message) from None
        return Embedded(term.weight, encoder.embed_photo(pixels))

    encoder = resources.encoder(model)
    if isinstance(subject, str):
        vector = encoder.embed_text(subject)
        if not plain:
            (vector,) = encoder.references.correct([subject], vector[None])
        return Embedded(term.weight, vector, subject)

    from searchlite.photos.appearance import as_seen, orientation_of

    subject.load()
    framing = encoder.manifest.framing
    picture = as_seen(subject, framing.side, orientation_of(subject))
    return Embedded(term.weight, encoder.embed_photo(framing.pixels(picture)))


def _stored(connection: Connection, model: StoredModel, photo_id: int, weight: float) -> Embedded:
    for vector in unit(vectors.of_photos(connection, model, [photo_id])[1]):
        return Embedded(weight, vector, photo_id=photo_id)
    raise SearchliteError("That photo is no longer in the library. Search by its file instead.")


def _located(path: os.PathLike[str]) -> bytes:
    return paths.existing(paths.real(path))
