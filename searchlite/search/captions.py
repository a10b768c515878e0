"""The other direction: ranks captions for a photo or a text."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from searchlite.captions.sync import embed_captions
from searchlite.collection.photos import Photo
from searchlite.context import Context
from searchlite.model.heads import Heads
from searchlite.search.embedding import combined, embed_terms, text_vectors
from searchlite.search.filters import Filter, selection
from searchlite.search.matches import describes
from searchlite.search.meaning import Meaning
from searchlite.search.query import Query, Term, terms_of
from searchlite.store import captions, files, settings
from searchlite.store.selection import Selection

# Texts lie close together; above this, two say much the same.
_SAME_SENSE = 0.9
_ALL_WEIGHED, _NEIGHBOURS = 200, 30


@dataclass(frozen=True)
class CaptionHit:
    text: str
    path: Path  # a photo that has this caption
    score: float
    match: bool


def search_captions(
    context: Context, query: Query, k: int | None, where: Filter | None, matches: bool, base: bool
) -> list[CaptionHit]:
    terms = terms_of(query)
    embed_captions(context, context.progress)
    with context.database.reading() as connection:
        photo_of = captions.texts_with_photo(connection, selection(connection, where))
    return [hit for hit in _ranked(context, terms, photo_of, k, base) if hit.match or not matches]


def suggest_captions(context: Context, photo: Photo, k: int) -> list[str]:
    """In a library with many, only those of the photos most like this one are weighed."""
    terms = terms_of(photo)
    with context.database.reading() as connection:
        own = {caption.text for caption in captions.of_photos(connection, [photo.id])}
        others = captions.first(connection, _ALL_WEIGHED)
        if len(others) == _ALL_WEIGHED and (model := settings.model(connection)):
            heads = context.heads(connection, model)
            meaning = Meaning(context, connection, model, heads, "normal")
            ranker = meaning.ranker(embed_terms(context, model, terms, heads, plain=False))
            alike = ranker.best(_NEIGHBOURS, Selection(captioned=True)).ids.tolist()
            others = captions.of_photos(connection, alike)
    photo_of = {caption.text: caption.photo_id for caption in others if caption.text not in own}
    return [hit.text for hit in _ranked(context, terms, photo_of, k, base=False)]


def _ranked(
    context: Context, terms: list[Term], photo_of: dict[str, int], k: int | None, base: bool
) -> list[CaptionHit]:
    with context.database.reading() as connection:
        if not photo_of or not (model := settings.model(connection)):
            return []
        heads = Heads() if base else context.heads(connection, model)
        embedded, texts = embed_terms(context, model, terms, heads, base), sorted(photo_of)
        rows = text_vectors(context, model, texts, heads, context.progress, base, stored=True)
        rows = heads.texts(rows, texts)
        scores = (rows @ combined(embedded, heads, heads.image)).clip(-1, 1)
        best = np.argsort(-scores, kind="stable")[:k].tolist()
        places = files.last_paths(connection, [photo_of[texts[row]] for row in best])
    references = context.encoder(model).references

    def is_match(row: int) -> bool:
        if embedded[0].is_text(references):
            return bool(scores[row] > _SAME_SENSE)
        return describes(rows[row], embedded[0].tuned(heads, heads.image), references)

    return [
        CaptionHit(texts[row], places[photo_of[texts[row]]], float(scores[row]), is_match(row))
        for row in best
    ]
