"""Texts and photos as the vectors that searches compare."""

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Literal, cast

import numpy as np

from searchlite import machine
from searchlite.captions.references import id_or_path
from searchlite.collection.photos import Photo
from searchlite.context import Context
from searchlite.disk.spelling import Speller
from searchlite.errors import UnreadablePhoto, UsageError
from searchlite.formats.framing import View
from searchlite.language.correction import english_for, language_of, with_english
from searchlite.model.heads import Heads, project
from searchlite.model.references import References
from searchlite.progress import OnProgress, Progress
from searchlite.search.query import Picture, Subject, Term, check_subject
from searchlite.store import captions, photos, vectors
from searchlite.store.settings import StoredModel
from searchlite.vectors import Floats, unit

if TYPE_CHECKING:
    from searchlite.model.encoder import Encoder

# From here on, the copy of the image tower that takes one photo a core repays its loading.
_MANY_PHOTOS = 16


@dataclass(frozen=True)
class Embedded:
    kind: Literal["text", "photo", "vector"]
    vector: Floats  # before any head, unless it was given as a vector
    weight: float = 1
    text: str = ""
    photo_id: int | None = None  # where the library has this very photo

    def is_text(self, references: References | None) -> bool:
        if self.kind == "vector" and references:
            return references.is_text(self.vector)
        return self.kind == "text"

    def tuned(self, heads: Heads, photo_head: Floats | None) -> Floats:
        if self.kind == "text":
            return cast(Floats, heads.texts(self.vector[None], [self.text])[0])
        return project(photo_head if self.kind == "photo" else None, self.vector)


def text_vectors(
    context: Context,
    model: StoredModel,
    texts: Sequence[str],
    heads: Heads,
    progress: OnProgress,
    plain: bool = False,
    stored: bool = False,
) -> Floats:
    """Corrected for their languages unless `plain`. `stored`: they may be embedded captions.

    Korean gets its English blended in, except where it is a name that `heads` were taught.
    """
    encoder, known = context.encoder(model, progress), {}
    if "ko" not in encoder.references.languages and any(language_of(t)[0] == "ko" for t in texts):
        warning = f"{model.name} does not read Korean. `searchlite models` lists some that do."
        progress(Progress(warning))
    english = [[] if plain or heads.name(text) else english_for(text) for text in texts]
    if stored:
        with context.database.reading() as connection:
            found, rows = captions.vectors_of(connection, model, chain(texts, *english))
        known = dict(zip(found, unit(rows), strict=True))
    new = [text for text in dict.fromkeys(chain(texts, *english)) if text not in known]
    known.update(zip(new, encoder.embed_texts(new, progress), strict=True))
    rows = np.array([known[text] for text in texts])
    if plain:
        return rows
    rows = encoder.references.correct(texts, rows)
    for row, (text, senses) in enumerate(zip(texts, english, strict=True)):
        if senses:
            share = 1 - heads.in_scope(rows[row]).item()
            rows[row] = with_english(text, rows[row], np.array([known[s] for s in senses]), share)
    return rows


def embed_terms(
    context: Context, model: StoredModel, terms: Sequence[Term], heads: Heads, plain: bool
) -> list[Embedded]:
    texts = [term.subject for term in terms if isinstance(term.subject, str)]
    rows = iter(
        text_vectors(context, model, texts, heads, context.progress, plain) if texts else ()
    )
    pictures = [t.subject for t in terms if not isinstance(t.subject, str | np.ndarray)]
    seen = iter(_pictures(context, model, pictures))

    def embedded(subject: Subject, weight: float) -> Embedded:
        if isinstance(subject, str):
            return Embedded("text", next(rows), weight, subject)
        if isinstance(subject, np.ndarray):
            return Embedded("vector", _checked(subject, model), weight)
        vector, photo_id = next(seen)
        return Embedded("photo", vector, weight, photo_id=photo_id)

    return [embedded(term.subject, term.weight) for term in terms]


def embed(context: Context, subjects: "Subject | Sequence[Subject]", base: bool) -> Floats:
    many = isinstance(subjects, Sequence) and not isinstance(subjects, str)
    listed = cast("Sequence[Subject]", subjects if many else [subjects])
    for subject in listed:
        check_subject(subject)
    model = context.model(context.progress)
    with context.database.reading() as connection:
        heads = Heads() if base else context.heads(connection, model)
    terms = embed_terms(context, model, [Term(subject) for subject in listed], heads, base)
    rows = np.array([term.tuned(heads, heads.image) for term in terms], np.float32)
    return rows.reshape((len(listed), model.width) if many else model.width)


def combined(terms: Sequence[Embedded], heads: Heads, photo_head: Floats | None) -> Floats:
    weights = np.array([term.weight for term in terms], float)
    total = (weights / np.abs(weights).max()) @ np.array(
        [t.tuned(heads, photo_head) for t in terms]
    )
    if np.linalg.norm(total) < 1e-4:
        raise UsageError("The terms cancel each other out. Change a weight.")
    return unit(total)


def _checked(vector: np.ndarray, model: StoredModel) -> Floats:
    if vector.shape not in ((model.width,), (1, model.width)):
        raise UsageError(
            f"This vector has the shape {vector.shape}, and the library's have {model.width} "
            "numbers. Make one with `embed`, or give several to `search_many`."
        )
    if vector.dtype.kind not in "fiu" or not np.isfinite(vector).all() or not vector.any():
        raise UsageError("A vector's numbers must be finite, and not all 0.")
    return unit(vector.ravel() / np.abs(vector).max())


def _pictures(
    context: Context, model: StoredModel, pictures: Sequence[Picture]
) -> list[tuple[Floats, int | None]]:
    if len(pictures) < _MANY_PHOTOS:
        return [_picture(context, model, picture, many=False) for picture in pictures]
    with ThreadPoolExecutor(machine.cores() + 1) as pool:
        return list(pool.map(lambda one: _picture(context, model, one, many=True), pictures))


def _picture(
    context: Context, model: StoredModel, picture: Picture, many: bool
) -> tuple[Floats, int | None]:
    """Its vector, and its id if the library has it."""
    if isinstance(picture, Photo):
        with context.database.reading() as connection:
            ours = id_or_path(connection, picture) == picture.id
        if ours and (vector := _stored(context, model, picture.id)) is not None:
            return vector, picture.id
        picture = picture.path
    from searchlite.formats.appearance import orientation_of, upright
    from searchlite.formats.decode import views_of
    from searchlite.formats.original import Original

    if isinstance(picture, os.PathLike):
        try:
            original = Original.at(Speller().real(picture))
            digest = original.digest()
            with context.database.reading() as connection:
                known = photos.by_digest(connection, [digest])
            for photo in known.values():
                if (vector := _stored(context, model, photo.id)) is not None:
                    return vector, photo.id
            framing = context.encoder(model).manifest.framing
            if original.is_video:
                views: Iterable[View] = context.decoders.frames(original, framing)
            else:
                views = context.decoders.for_model(original, framing).views
            return _mean(context.encoder(model), views, many), None
        except UnreadablePhoto as error:
            message = f"Cannot read {os.fspath(picture)}: {error}. Try another photo."
            raise UnreadablePhoto(message) from None
    picture.load()
    framing = context.encoder(model).manifest.framing
    views = views_of(upright(picture, framing.side, orientation_of(picture)), framing)
    return _mean(context.encoder(model), views, many), None


def _mean(encoder: "Encoder", views: Iterable[View], many: bool) -> Floats:
    return unit(np.sum([encoder.embed_photo(view.pixels, many) for view in views], 0))


def _stored(context: Context, model: StoredModel, photo_id: int) -> Floats | None:
    with context.database.reading() as connection:
        return next(iter(unit(vectors.of_photos(connection, model, [photo_id])[1])), None)
