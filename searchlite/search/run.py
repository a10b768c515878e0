"""Ranks a library's photos for a query."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain, islice, zip_longest
from typing import Literal, NamedTuple, get_args

from searchlite.collection.photos import Gallery, Photo, describe
from searchlite.context import Context
from searchlite.errors import UsageError
from searchlite.language.words import stems_of
from searchlite.model.heads import Heads, name_key
from searchlite.search.embedding import Embedded, embed_terms
from searchlite.search.filters import Filter, selection
from searchlite.search.matches import Width
from searchlite.search.meaning import NO_LIMIT, Meaning
from searchlite.search.names import split_names
from searchlite.search.query import Query, Term, terms_of
from searchlite.search.reading import Plan, Reading, plans, understood
from searchlite.search.words import Vocabulary
from searchlite.store import files, rejections, settings
from searchlite.store.database import Connection
from searchlite.store.selection import EVERYTHING, Holding, Selection

Sort = Literal["score", "date"]
Reason = Literal["meaning", "caption", "name", "place", "date", "filter"]

_WITHOUT_WEIGHT = -0.5
# A name decides which photos match, so the rest of the phrase may decide their order.
_BESIDE_A_NAME = 2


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
    width: Width

    def __post_init__(self) -> None:
        if self.k is not None and self.k < 1:
            raise UsageError(f"k is {self.k}. Ask for at least one result.")
        if self.sort not in get_args(Sort):
            raise UsageError(f"There is no order {self.sort!r}. Use 'score' or 'date'.")
        if self.width not in get_args(Width):
            raise UsageError(f"There is no width {self.width!r}. Use 'tight', 'normal' or 'wide'.")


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
        parted = [[_terms(plan, heads, reads) for plan in own] for own in planned]
        terms = [term for own in parted for terms in own for term in terms]
        if any(isinstance(term.subject, str) for term in terms):
            context.indexes.preload(model, heads)
        embedded = iter(embed_terms(context, model, terms, heads, options.base))
        meaning = Meaning(context, connection, model, heads, options.width)
        search = _Search(connection, meaning, vocabulary, options)
        return [
            search.hits(
                [
                    (plan, list(islice(embedded, len(terms))))
                    for plan, terms in zip(*own, strict=True)
                ]
            )
            for own in zip(planned, parted, strict=True)
        ]


def understand(context: Context, query: Query, where: Filter | None) -> Reading:
    with context.database.reading() as connection:
        wanted = selection(connection, where)
        terms = terms_of(query, may_be_empty=wanted != EVERYTHING)
        return understood(connection, terms, wanted, Vocabulary(connection, names=True))


def _terms(plan: Plan, heads: Heads, reads: bool) -> list[Term]:
    """With each taught name a term of its own, and what is left out last."""
    terms = []
    for term in plan.terms:
        text = term.subject if reads and isinstance(term.subject, str) else ""
        names, rest = split_names(text, heads)
        terms += [Term(name, term.weight) for name in names] or [term]
        terms += [Term(rest, _BESIDE_A_NAME * term.weight)] if names and rest else []
    weight = _WITHOUT_WEIGHT * max((abs(term.weight) for term in plan.terms), default=1)
    return [*terms, *(Term(text, weight / len(plan.without)) for text in plan.without)]


@dataclass(frozen=True)
class _Search:
    connection: Connection
    meaning: Meaning
    vocabulary: Vocabulary
    options: Options

    @property
    def _count(self) -> int:
        # All the matches are needed to find the newest of them.
        newest_matches = self.options.matches and self.options.sort == "date"
        return NO_LIMIT if newest_matches else self.options.k or NO_LIMIT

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
        said = [*plan.texts, *(term.text for term in terms if term.weight > 0)]
        keys = {name_key(stem) for text in said for stem in stems_of(text) if stem}
        rejected = [] if self.options.base else rejections.photos_for(self.connection, keys)
        wanted = replace(plan.selection, left_out=tuple(rejected))
        there = any(question.places for question in plan.questions)
        because: Reason = "place" if there else "date" if wanted.periods else "meaning"
        cut = len(terms) - len(plan.without)
        sought, without = terms[:cut], terms[cut:]
        if not sought:
            unwanted = (id for term in without for id in self.meaning.showing(term, wanted))
            wanted = replace(wanted, left_out=(*rejected, *unwanted))
            return self._newest(plan, wanted, "filter" if because == "meaning" else because)
        ranked = self.meaning.rank(sought, without, wanted, self._count, self.options.matches)
        by_meaning = (_Row(*row, because if row[2] else "meaning") for row in ranked)
        if self.options.base:
            return by_meaning
        return chain(self._by_words(replace(plan, selection=wanted), sought, without), by_meaning)

    def _newest(self, plan: Plan, wanted: Selection, reason: Reason) -> Iterator[_Row]:
        # 부산 가족여행 is read as a place, but a folder may be called just that.
        phrases = [q.phrase for q in plan.questions if 0 < len(q.places) < len(q.phrase.split())]
        for held in (held for text in phrases for held in self.vocabulary.all_words(text)):
            named = files.newest(self.connection, _having(wanted, held), self.options.k)
            yield from self._credited([_Row(id, 0.0, True, "name") for id in named], held)
        for photo_id in files.newest(self.connection, wanted, self.options.k):
            yield _Row(photo_id, 0.0, True, reason)

    def _by_words(
        self, plan: Plan, sought: list[Embedded], without: list[Embedded]
    ) -> Iterator[_Row]:
        meaning, wanted = self.meaning, plan.selection
        whole = [(plan.text, wanted)]
        if plan.text and plan.questions and (phrase := plan.questions[0].phrase) != plan.text:
            # A folder called "2019 졸업식" is meant, whatever dates its scans carry.
            whole.insert(0, (phrase, replace(wanted, periods=(), excluding=())))
        for text, among in whole:
            for held in self.vocabulary.all_words(text):
                best = meaning.ranker([*sought, *without]).best(self._count, _having(among, held))
                yield from self._credited([_Row(*row, True, "name") for row in best.items()], held)
        for held, rest in self.vocabulary.splits(plan.text):
            if files.count_eligible(self.connection, among := _having(wanted, held), 1):
                terms = _terms(Plan([Term(rest)], among), meaning.heads, reads=True)
                seen = embed_terms(meaning.context, meaning.model, terms, meaning.heads, False)
                rows = meaning.rank(seen, without, among, self._count, only_matches=True)
                yield from self._credited([_Row(*row, "name") for row in rows], held)

    def _credited(self, rows: list[_Row], held: tuple[Holding, ...]) -> list[_Row]:
        """Those with a caption that holds one of the words say so."""
        phrases = Holding(tuple(phrase for one in held for phrase in one.captions))
        ids = [row.photo_id for row in rows]
        captioned = set(files.eligible_among(self.connection, ids, Selection(holding=(phrases,))))
        return [
            row._replace(reason="caption") if row.photo_id in captioned else row for row in rows
        ]


def _having(wanted: Selection, held: tuple[Holding, ...]) -> Selection:
    return replace(wanted, holding=(*wanted.holding, *held))
