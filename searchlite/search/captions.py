"""The other direction: ranks captions for a photo or a text."""

from collections.abc import Iterable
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
from searchlite.store.database import Connection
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
        ranked = _ranked(context, connection, terms, photo_of, k, base)
        places = files.last_paths(connection, [photo_of[text] for text, _, _ in ranked])
    return [
        CaptionHit(text, places[photo_of[text]], score, match)
        for text, score, match in ranked
        if match or not matches
    ]


def suggest_captions(context: Context, photo: Photo, k: int) -> list[str]:
    """In a library with many, only those of the photos most like this one are weighed."""
    terms = terms_of(photo)
    with context.database.reading() as connection:
        own = {caption.text for caption in captions.of_photos(connection, [photo.id])}
        texts = captions.some_texts(connection, _ALL_WEIGHED)
        if len(texts) == _ALL_WEIGHED and (model := settings.model(connection)):
            heads = context.heads(connection, model)
            meaning = Meaning(context, connection, model, heads, "normal")
            ranker = meaning.ranker(embed_terms(context, model, terms, heads, plain=False))
            alike = ranker.best(_NEIGHBOURS, Selection(captioned=True)).ids.tolist()
            texts = [caption.text for caption in captions.of_photos(connection, alike)]
        ranked = _ranked(context, connection, terms, {*texts} - own, k, base=False)
    return [text for text, _, _ in ranked]


def _ranked(
    context: Context,
    connection: Connection,
    terms: list[Term],
    among: Iterable[str],
    k: int | None,
    base: bool,
) -> list[tuple[str, float, bool]]:
    """Each text with its score, and whether it matches."""
    if not (texts := sorted(among)) or not (model := settings.model(connection)):
        return []
    heads = Heads() if base else context.heads(connection, model)
    embedded = embed_terms(context, model, terms, heads, base)
    rows = text_vectors(context, model, texts, heads, context.progress, base, stored=True)
    rows = heads.texts(rows, texts)
    scores = (rows @ combined(embedded, heads, heads.image)).clip(-1, 1)
    references = context.encoder(model).references

    def is_match(row: int) -> bool:
        if embedded[0].is_text(references):
            return bool(scores[row] > _SAME_SENSE)
        return describes(rows[row], embedded[0].tuned(heads, heads.image), references)

    best = np.argsort(-scores, kind="stable")[:k].tolist()
    return [(texts[row], float(scores[row]), is_match(row)) for row in best]
