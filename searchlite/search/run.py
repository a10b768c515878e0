"""Ranks a library's photos for a query."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice
from typing import Literal, get_args

from searchlite.collection.photos import Gallery, Photo, describe
from searchlite.context import Context
from searchlite.errors import UsageError
from searchlite.model.heads import Heads
from searchlite.search.embedding import Embedded, combined, embed_terms
from searchlite.search.filters import Filter, selection
from searchlite.search.matches import MANY_ANSWERS, MANY_PHOTOS, Cutoff, all_matches
from searchlite.search.query import Query, terms_of
from searchlite.search.ranking import Ranker
from searchlite.search.words import photos_with_words
from searchlite.store import files, settings
from searchlite.store.database import Connection
from searchlite.store.selection import Selection
from searchlite.store.settings import StoredModel

Sort = Literal["score", "date"]
Reason = Literal["meaning", "caption"]

_EVERYTHING = 2**31


@dataclass(frozen=True)
class Hit(Photo):
    score: float  # a cosine
    match: bool  # False: only among the nearest
    reason: Reason

    @property
    def label(self) -> str:
        return f"{self.score:.3f}" + ("" if self.match else "  weak")


@dataclass(frozen=True)
class Options:
    k: int | None
    where: Filter | None
    matches: bool
    sort: Sort
    base: bool

    def __post_init__(self) -> None:
        if self.k is not None and self.k < 1:
            raise UsageError(f"k is {self.k}. Ask for at least one result.")
        if self.sort not in get_args(Sort):
            raise UsageError(f"There is no order {self.sort!r}. Use 'score' or 'date'.")


def search_many(context: Context, queries: Iterable[Query], options: Options) -> list[Gallery[Hit]]:
    if isinstance(queries, str) or not isinstance(queries, Iterable):
        raise UsageError("`search_many` takes a list of queries. For one, use `search`.")
    asked, wanted = [terms_of(query) for query in queries], selection(options.where)
    with context.database.reading() as connection:
        model = settings.model(connection)
        if model is None or not files.any_present(connection):
            return [Gallery() for _ in asked]
        heads = Heads() if options.base else context.heads(connection, model)
        terms = [term for own in asked for term in own]
        if any(isinstance(term.subject, str) for term in terms):
            context.indexes.preload(model, heads)
        embedded = iter(embed_terms(context, model, terms, options.base))
        search = _Search(context, connection, model, heads, wanted, options)
        return [search.hits(list(islice(embedded, len(own)))) for own in asked]


@dataclass(frozen=True)
class _Search:
    context: Context
    connection: Connection
    model: StoredModel
    heads: Heads
    wanted: Selection
    options: Options

    def hits(self, terms: Sequence[Embedded]) -> Gallery[Hit]:
        options, ranker = self.options, self._ranker(terms)
        # All the matches are needed to find the newest of them.
        k = _EVERYTHING if options.matches and options.sort == "date" else options.k or _EVERYTHING
        rows: dict[int, tuple[float, bool, Reason]] = {}
        # A query of several terms goes by meaning alone.
        if not options.base and len(terms) == 1 and terms[0].weight > 0:
            worded = photos_with_words(self.connection, terms[0].text)
            first = ranker.best(k, replace(self.wanted, photo_ids=worded)).items() if worded else []
            rows = {id: (score, True, "caption") for id, score in first}
        for id, score, match in self._by_meaning(terms, ranker, k):
            rows.setdefault(id, (score, match, "meaning"))

        chosen = list(rows)[:k]
        photos = describe(self.connection, chosen, self.wanted)
        hits = Gallery(_hit(photos[id], *rows[id]) for id in chosen)
        if options.sort == "date":
            hits.sort(key=lambda hit: hit.taken or datetime.min, reverse=True)
        return hits[: options.k]

    def _ranker(self, terms: Sequence[Embedded]) -> Ranker:
        by_photo = all(term.kind == "photo" for term in terms)
        index = self.context.indexes.get(self.model, self.heads, by_photo)
        left_out = [term.photo_id for term in terms if term.photo_id]
        query = combined(terms, self.heads, index.head)
        return Ranker(self.connection, self.model, index, query, left_out)

    def _by_meaning(
        self, terms: Sequence[Embedded], ranker: Ranker, k: int
    ) -> list[tuple[int, float, bool]]:
        by_photo = all(term.kind == "photo" for term in terms)
        references = None if by_photo else self.context.encoder(self.model).references
        cutoff, only_matches = Cutoff(terms, self.heads, references), self.options.matches
        ranked = ranker.best(MANY_ANSWERS if only_matches else max(k, MANY_ANSWERS), self.wanted)
        margins = cutoff.margins(ranked.vectors)
        line = cutoff.line(margins, files.count_eligible(self.connection, self.wanted, MANY_PHOTOS))
        if only_matches:
            return [
                (*row, True) for row in all_matches(ranker, cutoff, line, self.wanted)[:k].items()
            ]
        verdicts = (margins[:k] > line).tolist()
        return [(*row, match) for row, match in zip(ranked[:k].items(), verdicts, strict=True)]


def _hit(photo: Photo, score: float, match: bool, reason: Reason) -> Hit:
    return Hit(**vars(photo), score=score, match=match, reason=reason)
