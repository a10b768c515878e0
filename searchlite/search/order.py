"""Puts one reading's results in order: by words, by writing, and by what the pictures show."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from searchlite.language import dictionary
from searchlite.language.kinds import names_a_screenshot
from searchlite.language.words import stems_of
from searchlite.model.heads import Heads, name_key
from searchlite.search.embedding import Embedded, embed_terms
from searchlite.search.meaning import Meaning
from searchlite.search.names import split_names
from searchlite.search.query import Term
from searchlite.search.ranking import Scored
from searchlite.search.reading import Plan
from searchlite.search.words import Vocabulary
from searchlite.search.writing import line_with
from searchlite.store import files, rejections, vectors, writing
from searchlite.store.database import Connection
from searchlite.store.selection import Holding, Selection

Reason = Literal["meaning", "caption", "name", "writing", "place", "date", "filter"]

_WITHOUT_WEIGHT = -0.5
# A name decides which photos match, so the rest of the phrase may decide their order.
_BESIDE_A_NAME = 2


class Row(NamedTuple):
    photo_id: int
    score: float
    match: bool
    at: float | None
    reason: Reason
    line: str | None = None


def plan_terms(plan: Plan, heads: Heads, reads: bool) -> list[Term]:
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
class Order:
    connection: Connection
    meaning: Meaning
    vocabulary: Vocabulary
    count: int
    only_matches: bool
    base: bool

    def rows(self, typed: str, plan: Plan, terms: list[Embedded]) -> Iterator[Row]:
        """The best first. A photo may come again further down."""
        said = [*plan.texts, *(term.text for term in terms if term.weight > 0)]
        keys = {name_key(stem) for text in said for stem in stems_of(text) if stem}
        rejected = [] if self.base else rejections.photos_for(self.connection, keys)
        wanted = replace(plan.selection, left_out=tuple(rejected))
        there = any(question.places for question in plan.questions)
        because: Reason = "place" if there else "date" if wanted.periods else "meaning"
        cut = len(terms) - len(plan.without)
        sought, without = terms[:cut], terms[cut:]
        if not sought:
            unwanted = (id for term in without for id in self.meaning.showing(term, wanted))
            wanted = replace(wanted, left_out=(*rejected, *unwanted))
            yield from self._newest(plan, wanted, "filter" if because == "meaning" else because)
            if because != "meaning":
                yield from self._by_writing(typed, plan, [])
            return
        plan = replace(plan, selection=wanted)
        ranked = self.meaning.rank(sought, without, wanted, self.count, self.only_matches)
        if not self.base:
            yield from self._by_words(plan, sought, without)
            if written := list(self._by_writing(typed, plan, terms)):
                if not names_a_screenshot(plan.text):
                    yield from _because(because, self._before_writing(sought, without, wanted))
                yield from written
                if not any(map(dictionary.names_a_thing, said)):
                    # To the model, any screenshot looks a little like any words.
                    ranked = [row._replace(match=False) for row in ranked if not self.only_matches]
        yield from (Row(*row, because if row.match else "meaning") for row in ranked)

    def _newest(self, plan: Plan, wanted: Selection, reason: Reason) -> Iterator[Row]:
        # 부산 가족여행 is read as a place and 2014년 여름 as a time, but a folder may be called so.
        for asked in plan.questions:
            if (asked.places or asked.periods) and len(asked.phrase.split()) > max(
                1, len(asked.places)
            ):
                for held in self.vocabulary.all_words(asked.phrase):
                    among = _having(replace(wanted, periods=()), held)
                    yield from self._credited(self._best([], among), held)
        yield from _because(reason, self._best([], wanted))

    def _by_words(
        self, plan: Plan, sought: list[Embedded], without: list[Embedded]
    ) -> Iterator[Row]:
        meaning, wanted = self.meaning, plan.selection
        whole = [(plan.text, wanted)]
        if plan.text and plan.questions and (phrase := plan.questions[0].phrase) != plan.text:
            # A folder called "2019 졸업식" is meant, whatever dates its scans carry.
            whole.insert(0, (phrase, replace(wanted, periods=(), excluding=())))
        for text, among in whole:
            for held in self.vocabulary.all_words(text):
                yield from self._credited(
                    self._best([*sought, *without], _having(among, held)), held
                )
        for held, rest in self.vocabulary.splits(plan.text):
            if files.count_eligible(self.connection, among := _having(wanted, held), 1):
                terms = plan_terms(Plan([Term(rest)], among), meaning.heads, reads=True)
                seen = embed_terms(meaning.context, meaning.model, terms, meaning.heads, False)
                rows = meaning.rank(seen, without, among, self.count, only_matches=True)
                yield from self._credited(rows, held)

    def _by_writing(self, typed: str, plan: Plan, terms: list[Embedded]) -> Iterator[Row]:
        """What reads as a date, a place or a negation may be printed just so."""
        as_typed = replace(plan.filters, left_out=plan.selection.left_out)
        for text, among in {typed: as_typed, plan.text: plan.selection}.items():
            for held in self.vocabulary.written(text, loosely=text == plan.text):
                found = self._best(terms, _having(among, held))
                lines = writing.of_photos(self.connection, (row.photo_id for row in found))
                yield from (Row(*r, "writing", line_with(lines[r.photo_id], held)) for r in found)

    def _before_writing(
        self, sought: list[Embedded], without: list[Embedded], wanted: Selection
    ) -> list[Scored]:
        """A chat that mentions a cat comes after the cats, if they are cats beyond doubt."""
        real = replace(wanted, excluding=(*wanted.excluding, Selection(written=True)))
        shown = self.meaning.rank(sought, without, real, self.count, only_matches=True)
        return shown if shown and self.meaning.is_sure(sought, shown[0].score) else []

    def _best(self, terms: list[Embedded], wanted: Selection) -> list[Scored]:
        """With nothing to look for, the newest."""
        if terms:
            return self.meaning.ranker(terms).best(self.count, wanted).rows()
        ids = files.newest(self.connection, wanted, self.count)
        starts = vectors.first_moments(self.connection, self.meaning.model, ids)
        return [Scored(id, 0.0, True, starts.get(id)) for id in ids]

    def _credited(self, rows: list[Scored], held: tuple[Holding, ...]) -> list[Row]:
        """Those with a caption that holds one of the words say so."""
        phrases = Holding(tuple(phrase for one in held for phrase in one.captions))
        ids = [row.photo_id for row in rows]
        captioned = set(files.eligible_among(self.connection, ids, Selection(holding=(phrases,))))
        return [Row(*row, "caption" if row.photo_id in captioned else "name") for row in rows]


def _because(reason: Reason, rows: Iterable[Scored]) -> list[Row]:
    return [Row(*row, reason) for row in rows]


def _having(wanted: Selection, held: tuple[Holding, ...]) -> Selection:
    return replace(wanted, holding=(*wanted.holding, *held))
