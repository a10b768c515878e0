"""Ranks a library's photos for a query."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain, islice, zip_longest
from typing import Literal, NamedTuple, get_args

from searchlite.collection.photos import Gallery, Photo, describe
from searchlite.context import Context
from searchlite.errors import UsageError
from searchlite.model.heads import Heads
from searchlite.search.embedding import Embedded, combined, embed_terms
from searchlite.search.filters import Filter, selection
from searchlite.search.matches import MANY_ANSWERS, MANY_PHOTOS, Cutoff, all_matches
from searchlite.search.query import Query, Term, terms_of
from searchlite.search.ranking import Ranker
from searchlite.search.reading import Plan, Reading, plans, understood
from searchlite.search.words import Vocabulary
from searchlite.store import files, settings
from searchlite.store.database import Connection
from searchlite.store.selection import EVERYTHING, Holding, Selection
from searchlite.store.settings import StoredModel

Sort = Literal["score", "date"]
Reason = Literal["meaning", "caption", "name", "place", "date", "filter"]

_EVERYTHING = 2**31
_WITHOUT_WEIGHT = -0.5


@dataclass(frozen=True)
class Hit(Photo):
    score: float  # a cosine; 0 where there is nothing to look for
    match: bool  # False: only among the nearest
    reason: Reason

    @property
    def label(self) -> str:
        if not self.score:
            return super().label
        return f"{self.score:.3f}" + ("" if self.match else "  weak")


@dataclass(frozen=True)
class Options:
    k: int | None
    where: Filter | None
    matches: bool
    sort: Sort
    base: bool
    literal: bool

    def __post_init__(self) -> None:
        if self.k is not None and self.k < 1:
            raise UsageError(f"k is {self.k}. Ask for at least one result.")
        if self.sort not in get_args(Sort):
            raise UsageError(f"There is no order {self.sort!r}. Use 'score' or 'date'.")


class _Row(NamedTuple):
    photo_id: int
    score: float
    match: bool
    reason: Reason


def search_many(context: Context, queries: Iterable[Query], options: Options) -> list[Gallery[Hit]]:
    if isinstance(queries, str) or not isinstance(queries, Iterable):
        raise UsageError("`search_many` takes a list of queries. For one, use `search`.")
    with context.database.reading() as connection:
        wanted = selection(connection, options.where)
        asked = [terms_of(query, may_be_empty=wanted != EVERYTHING) for query in queries]
        model = settings.model(connection)
        if model is None or not files.any_present(connection):
            return [Gallery() for _ in asked]
        heads = Heads() if options.base else context.heads(connection, model)
        reads = not (options.base or options.literal)
        vocabulary = Vocabulary(connection, names=reads)
        planned = [plans(terms, wanted, vocabulary if reads else None) for terms in asked]
        terms = [term for own in planned for plan in own for term in _all_terms(plan)]
        if any(isinstance(term.subject, str) for term in terms):
            context.indexes.preload(model, heads)
        embedded = iter(embed_terms(context, model, terms, heads, options.base))
        search = _Search(context, connection, model, heads, vocabulary, options)
        return [
            search.hits([(plan, list(islice(embedded, len(_all_terms(plan))))) for plan in own])
            for own in planned
        ]


def understand(context: Context, query: Query, where: Filter | None) -> Reading:
    with context.database.reading() as connection:
        wanted = selection(connection, where)
        terms = terms_of(query, may_be_empty=wanted != EVERYTHING)
        return understood(connection, terms, wanted, Vocabulary(connection, names=True))


def _all_terms(plan: Plan) -> list[Term]:
    weight = _WITHOUT_WEIGHT * max((term.weight for term in plan.terms), default=1)
    return [*plan.terms, *(Term(text, weight / len(plan.without)) for text in plan.without)]


@dataclass(frozen=True)
class _Search:
    context: Context
    connection: Connection
    model: StoredModel
    heads: Heads
    vocabulary: Vocabulary
    options: Options

    @property
    def _count(self) -> int:
        # All the matches are needed to find the newest of them.
        newest_matches = self.options.matches and self.options.sort == "date"
        return _EVERYTHING if newest_matches else self.options.k or _EVERYTHING

    def hits(self, readings: Sequence[tuple[Plan, list[Embedded]]]) -> Gallery[Hit]:
        rows = [list(self._rows(*reading)) for reading in readings]
        if len(rows) > 1:  # in turns, so that both readings show among the first few
            turns = (row for pair in zip_longest(*rows) for row in pair if row)
            rows = [sorted(turns, key=lambda row: not row.match)]
        firsts: dict[int, _Row] = {}
        for row in rows[0]:
            firsts.setdefault(row.photo_id, row)
        chosen = list(firsts.values())[: self._count]
        photos = describe(self.connection, (r.photo_id for r in chosen), readings[0][0].selection)
        hits = Gallery(
            Hit(**vars(photos[row.photo_id]), score=row.score, match=row.match, reason=row.reason)
            for row in chosen
        )
        if self.options.sort == "date":
            hits.sort(key=lambda hit: hit.taken or datetime.min, reverse=True)
        return hits[: self.options.k]

    def _rows(self, plan: Plan, terms: list[Embedded]) -> Iterator[_Row]:
        """The best first. A photo may come again further down."""
        wanted = plan.selection
        there = any(question.places for question in plan.questions)
        because: Reason = "place" if there else "date" if wanted.periods else "meaning"
        if not terms:
            newest = files.newest(self.connection, wanted, self.options.k)
            reason = "filter" if because == "meaning" else because
            return (_Row(photo_id, 0.0, True, reason) for photo_id in newest)
        by_meaning = (
            row._replace(reason=because) if row.match else row
            for row in self._by_meaning(terms, wanted, self.options.matches)
        )
        by_words = () if self.options.base else self._by_words(plan, terms)
        return chain(by_words, by_meaning)

    def _by_words(self, plan: Plan, terms: list[Embedded]) -> Iterator[_Row]:
        ranker, wanted = self._ranker(terms), plan.selection
        whole = [(plan.text, wanted)]
        if plan.text and plan.questions and (phrase := plan.questions[0].phrase) != plan.text:
            # A folder called "2019 졸업식" is meant, whatever dates its scans carry.
            whole.insert(0, (phrase, replace(wanted, periods=(), excluding=())))
        for text, among in whole:
            for held in self.vocabulary.all_words(text):
                rows = ranker.best(self._count, _having(among, held)).items()
                yield from self._credited([_Row(*row, True, "name") for row in rows], held)
        for held, rest in self.vocabulary.splits(plan.text):
            if files.count_eligible(self.connection, among := _having(wanted, held), 1):
                seen = embed_terms(self.context, self.model, [Term(rest)], self.heads, False)
                rows_seen = self._by_meaning([*seen, *terms[1:]], among, only_matches=True)
                yield from self._credited([row._replace(reason="name") for row in rows_seen], held)

    def _credited(self, rows: list[_Row], held: tuple[Holding, ...]) -> list[_Row]:
        """Those with a caption that holds one of the words say so."""
        phrases = Holding(tuple(phrase for one in held for phrase in one.captions))
        ids = [row.photo_id for row in rows]
        captioned = set(files.eligible_among(self.connection, ids, Selection(holding=(phrases,))))
        return [
            row._replace(reason="caption") if row.photo_id in captioned else row for row in rows
        ]

    def _ranker(self, terms: Sequence[Embedded]) -> Ranker:
        by_photo = all(term.kind == "photo" for term in terms)
        index = self.context.indexes.get(self.model, self.heads, by_photo)
        left_out = [term.photo_id for term in terms if term.photo_id]
        query = combined(terms, self.heads, index.head)
        return Ranker(self.connection, self.model, index, query, left_out)

    def _by_meaning(
        self, terms: Sequence[Embedded], wanted: Selection, only_matches: bool
    ) -> list[_Row]:
        by_photo, k = all(term.kind == "photo" for term in terms), self._count
        references = None if by_photo else self.context.encoder(self.model).references
        ranker, cutoff = self._ranker(terms), Cutoff(terms, self.heads, references)
        ranked = ranker.best(MANY_ANSWERS if only_matches else max(k, MANY_ANSWERS), wanted)
        margins = cutoff.margins(ranked.vectors)
        line = cutoff.line(margins, files.count_eligible(self.connection, wanted, MANY_PHOTOS))
        if only_matches:
            ranked = all_matches(ranker, cutoff, line, wanted)
        verdicts = [True] * len(ranked) if only_matches else (margins > line).tolist()
        rows = zip(ranked.items(), verdicts, strict=True)
        return [_Row(*row, match, "meaning") for row, match in islice(rows, k)]


def _having(wanted: Selection, held: tuple[Holding, ...]) -> Selection:
    return replace(wanted, holding=(*wanted.holding, *held))
