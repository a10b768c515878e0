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
from searchlite.search.query import Query, terms_of
from searchlite.store import captions, files, settings

# Texts lie close together; above this, two say much the same.
_SAME_SENSE = 0.9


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
        wanted = selection(connection, where)
        model, photo_of = settings.model(connection), captions.texts_with_photo(connection, wanted)
        if model is None or not photo_of:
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

    hits = (
        CaptionHit(texts[row], places[photo_of[texts[row]]], float(scores[row]), is_match(row))
        for row in best
    )
    return [hit for hit in hits if hit.match or not matches]


def suggest_captions(context: Context, photo: Photo, k: int) -> list[str]:
    with context.database.reading() as connection:
        own = {caption.text for caption in captions.of_photos(connection, [photo.id])}
    nearest = search_captions(context, photo, len(own) + k, None, matches=False, base=False)
    return [hit.text for hit in nearest if hit.text not in own][:k]
