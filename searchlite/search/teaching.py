"""The names that a library's captions hold, and the photos that may deserve one next."""

from dataclasses import dataclass

from searchlite.captions.edit import caption_text
from searchlite.collection.photos import Gallery, Photo, describe
from searchlite.context import Context
from searchlite.model.heads import LONGEST_NAME, name_key
from searchlite.search.embedding import Embedded, embed_terms
from searchlite.search.meaning import Meaning
from searchlite.search.query import Term
from searchlite.store import captions, rejections, settings, vectors
from searchlite.store.selection import Selection
from searchlite.vectors import unit

_MOST_NAMES = 1000
_EXAMPLES = 50


@dataclass(frozen=True)
class Name:
    text: str
    photos: int  # that have it as a caption
    photo_id: int  # one of them
    learned: bool


@dataclass(frozen=True)
class Review:
    photos: list[Photo]  # that have the name, the last to get it first
    candidates: list[Photo]  # the likeliest of those that have neither it nor a rejection
    rejected: list[Photo]


def names(context: Context) -> list[Name]:
    with context.database.reading() as connection:
        model = settings.model(connection)
        learned = context.heads(connection, model).names if model else {}
        return [
            Name(text, count, photo_id, name_key(text) in learned)
            for text, count, photo_id in captions.commonest(connection, _MOST_NAMES)
            if len(text.split()) <= LONGEST_NAME
        ]


def review(context: Context, text: str, k: int) -> Review:
    text = caption_text(text)
    with context.database.reading() as connection:
        rejected = rejections.photos_for(connection, [name_key(text)])
        having = [caption.photo_id for caption in captions.with_text(connection, text, True)]
        own, likely = [id for id in reversed(having) if id not in set(rejected)], []
        if own and (model := settings.model(connection)):
            heads = context.heads(connection, model)
            if heads.name(text):
                terms = embed_terms(context, model, [Term(text)], heads, plain=False)
            else:  # until it is learned, by the look of its photos
                examples = vectors.of_photos(connection, model, own[:_EXAMPLES])[1]
                terms = [Embedded("photo", unit(row)) for row in examples]
            if terms:
                ranker = Meaning(context, connection, model, heads, "normal").ranker(terms)
                likely = ranker.best(k, Selection(left_out=(*own, *rejected))).ids.tolist()
        lists = own[: 10 * k], likely, rejected[: 10 * k]
        photos = describe(connection, (id for ids in lists for id in ids))
    return Review(*(Gallery(photos[id] for id in ids if id in photos) for ids in lists))
