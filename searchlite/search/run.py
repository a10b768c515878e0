"""Ranks a library's photos for a query."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice, zip_longest
from typing import Literal, get_args

from searchlite.collection.photos import Gallery, Photo, describe
from searchlite.context import Context
from searchlite.errors import UsageError
from searchlite.model.heads import Heads
from searchlite.search.embedding import Embedded, embed_terms
from searchlite.search.filters import Filter, selection
from searchlite.search.matches import Width
from searchlite.search.meaning import NO_LIMIT, Meaning
from searchlite.search.order import Order, Reason, Row, plan_terms
from searchlite.search.query import Query, Term, terms_of
from searchlite.search.reading import Plan, Reading, plans, understood
from searchlite.search.threads import one_thread
from searchlite.search.words import Vocabulary
from searchlite.store import files, settings
from searchlite.store.database import Connection
from searchlite.store.selection import EVERYTHING, Selection

Sort = Literal["score", "date"]
Answer = tuple[list[Row], Selection]  # and which of a photo's files were wanted


@dataclass(frozen=True)
class Hit(Photo):
    score: float  # a cosine; 0 where there is nothing to look for
    match: bool  # False: only among the nearest
    reason: Reason
    at: float | None  # a video's best moment, in seconds
    line: str | None  # of the picture's writing, where that put it here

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

    @property
    def count(self) -> int:
        # All the matches are needed to find the newest of them.
        return NO_LIMIT if self.matches and self.sort == "date" else self.k or NO_LIMIT


def search_many(context: Context, queries: Iterable[Query], options: Options) -> list[Gallery[Hit]]:
    if isinstance(queries, str) or not isinstance(queries, Iterable):
        raise UsageError("`search_many` takes a list of queries. For one, use `search`.")
    answers = rows_for(context, queries, options)
    with context.database.reading() as connection:
        return [_hits(connection, *answer, options) for answer in answers]


@one_thread()
def rows_for(context: Context, queries: Iterable[Query], options: Options) -> list[Answer]:
    with context.database.reading() as connection:
        wanted = selection(connection, options.where)
        asked = [terms_of(query, may_be_empty=wanted != EVERYTHING) for query in queries]
        model = settings.model(connection)
        if model is None or not files.any_present(connection):
            return [([], wanted) for _ in asked]
        heads = Heads() if options.base else context.heads(connection, model)
        reads = not (options.base or options.literal)
        vocabulary = Vocabulary(connection, names=reads)
        planned = [plans(terms, wanted, vocabulary if reads else None) for terms in asked]
        parted = [[plan_terms(plan, heads, reads) for plan in own] for own in planned]
        terms = [term for own in parted for terms in own for term in terms]
        if any(isinstance(term.subject, str) for term in terms):
            context.indexes.preload(model, heads)
        embedded = iter(embed_terms(context, model, terms, heads, options.base))
        meaning = Meaning(context, connection, model, heads, options.width)
        order = Order(connection, meaning, vocabulary, options.count, options.matches, options.base)
        return [
            _merged(
                order,
                _typed(typed),
                [(plan, list(islice(embedded, len(own)))) for plan, own in zip(*pair, strict=True)],
            )
            for typed, *pair in zip(asked, planned, parted, strict=True)
        ]


def understand(context: Context, query: Query, where: Filter | None) -> Reading:
    with context.database.reading() as connection:
        wanted = selection(connection, where)
        terms = terms_of(query, may_be_empty=wanted != EVERYTHING)
        return understood(connection, terms, wanted, Vocabulary(connection, names=True))


def _typed(terms: Sequence[Term]) -> str:
    """The text, if that is the whole query."""
    lone = terms[0] if len(terms) == 1 and terms[0].weight > 0 else None
    return lone.subject if lone and isinstance(lone.subject, str) else ""


def _merged(order: Order, typed: str, readings: Sequence[tuple[Plan, list[Embedded]]]) -> Answer:
    rows = [list(order.rows(typed, *reading)) for reading in readings]
    if len(rows) > 1:  # in turns, so that both readings show among the first few
        turns = (row for pair in zip_longest(*rows) for row in pair if row)
        rows = [sorted(turns, key=lambda row: not row.match)]
    firsts: dict[int, Row] = {}
    for row in rows[0]:
        firsts.setdefault(row.photo_id, row)
    return list(firsts.values())[: order.count], readings[0][0].selection


def _hits(
    connection: Connection, rows: list[Row], wanted: Selection, options: Options
) -> Gallery[Hit]:
    if options.sort == "date" and len(rows) > (options.k or NO_LIMIT):
        taken = files.times_of(connection, (row.photo_id for row in rows), wanted)
        rows = sorted(rows, key=lambda row: taken.get(row.photo_id, ""), reverse=True)[: options.k]
    photos = describe(connection, (row.photo_id for row in rows), wanted)
    hits = Gallery(as_hit(photos[row.photo_id], row) for row in rows if row.photo_id in photos)
    if options.sort == "date":
        hits.sort(key=lambda hit: hit.taken or datetime.min, reverse=True)
    return hits


def as_hit(photo: Photo, row: Row) -> Hit:
    at = (row.at or 0.0) if photo.kind == "video" else None
    return Hit(
        **vars(photo), score=row.score, match=row.match, reason=row.reason, at=at, line=row.line
    )
