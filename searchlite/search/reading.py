"""Turns what was asked into what to search for, and says what was understood."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from typing import Literal

from searchlite.language.kinds import Kind
from searchlite.language.periods import Period
from searchlite.language.question import Question, read
from searchlite.search.query import Term
from searchlite.search.words import Vocabulary
from searchlite.store import files, places
from searchlite.store.database import Connection
from searchlite.store.selection import EVERYTHING, Selection

Empty = Literal["time", "place", "both"]


@dataclass(frozen=True)
class Plan:
    """One reading of a query, ready to run."""

    terms: list[Term]  # none where only a time or a place is asked for
    selection: Selection
    without: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)  # of the texts that are wanted
    filters: Selection = EVERYTHING  # the part of `selection` that no text has given

    @property
    def texts(self) -> list[str]:
        return [t.subject for t in self.terms if isinstance(t.subject, str) and t.weight > 0]

    @property
    def text(self) -> str:
        """The words to look up. A query of several terms goes by meaning alone."""
        return self.texts[0] if len(self.terms) == len(self.texts) == 1 else ""


@dataclass(frozen=True)
class Part:
    role: Literal["what", "when", "where", "kind", "without"]
    text: str
    rest: str  # the query without it


@dataclass(frozen=True)
class Reading:
    """What was understood of a query."""

    what: list[str]  # the texts that are looked for
    without: list[str]
    periods: list[Period]  # any of them
    places: list[str]
    or_thing: bool  # a place may be a thing instead, and both are searched
    empty: Empty | None  # which of them leaves no photo
    changed: bool  # it differs from the plain text
    kind: Kind | None = None
    parts: list[Part] = field(default_factory=list)  # of a query that has one text

    def __str__(self) -> str:
        first, last = self.periods[:1], self.periods[-1:]
        times = f"{first[0]}, and so on to {last[0]}" if len(self.periods) > 3 else None
        parts = [
            " + ".join(f"“{text}”" for text in self.what),
            self.kind and f"{self.kind}s only",
            self.without and f"without {', '.join(self.without)}",
            times or ", ".join(map(str, self.periods)),
            self.places and f"{'or ' if self.or_thing else ''}in {', '.join(self.places)}",
        ]
        return " · ".join(part for part in parts if part) or "every photo"


def plans(terms: Sequence[Term], wanted: Selection, known: Vocabulary | None) -> list[Plan]:
    """With no vocabulary, texts are taken literally. A place that is also a thing gives two."""
    if known is None:
        return [Plan(list(terms), wanted, filters=wanted)]
    readings = [
        read(term.subject, known, date.today()) if isinstance(term.subject, str) else []
        for term in terms
    ]
    sides = (0, -1) if any(len(own) > 1 for own in readings) else (0,)
    return [
        _plan(terms, [own[side] if own else None for own in readings], wanted, known)
        for side in sides
    ]


def understood(
    connection: Connection, terms: Sequence[Term], wanted: Selection, known: Vocabulary
) -> Reading:
    every = plans(terms, wanted, known)
    plain, fullest = every[0], every[-1]
    named = [name for question in fullest.questions for name in question.places]
    left_out = [out for question in plain.questions for out in question.without]
    return Reading(
        plain.texts,
        list({" ".join([*map(str, q.periods), *q.places, q.what]).strip(): 0 for q in left_out}),
        [period for question in plain.questions for period in question.periods],
        places.titles(connection, known.there(named).place_ids),
        or_thing=len(every) > 1,
        empty=_empty(connection, plain.selection),
        changed=len(every) > 1
        or plain.selection != wanted
        or Plan(list(terms), wanted).texts != plain.texts,
        kind=next((question.kind for question in plain.questions if question.kind), None),
        parts=_parts(fullest.questions[0]) if len(fullest.questions) == 1 else [],
    )


def _parts(asked: Question) -> list[Part]:
    parts = [
        Part("when", asked.when, replace(asked, when="").spelled()),
        Part("where", ", ".join(asked.places), replace(asked, where="").spelled()),
        Part("what", asked.what, replace(asked, what="").spelled()),
        Part("kind", asked.kind or "", replace(asked, kind=None).spelled()),
    ]
    for left_out in asked.without:
        others = tuple(other for other in asked.without if other != left_out)
        parts.append(Part("without", left_out.spelled(), replace(asked, without=others).spelled()))
    return [part for part in parts if part.text]


def _plan(
    terms: Sequence[Term], read: Sequence[Question | None], wanted: Selection, known: Vocabulary
) -> Plan:
    kept, asked, unwanted = [], [], list[Question]()
    for term, question in zip(terms, read, strict=True):
        if question is None or question.what:
            kept.append(replace(term, subject=question.what) if question else term)
        if question and term.weight > 0:
            asked.append(question)
            unwanted += question.without
        elif question and not question.what:
            unwanted.append(question)
    selection = _narrowed(wanted, asked, known)
    # What a caption or a name says is there is left out for certain, and the rest by its looks.
    excluded = [
        *(_narrowed(EVERYTHING, [q], known) for q in unwanted if q.periods or q.places),
        *(Selection(holding=held) for q in unwanted for held in known.all_words(q.what)),
    ]
    without = [question.what for question in unwanted if question.what]
    return Plan(kept, replace(selection, excluding=tuple(excluded)), without, asked, wanted)


def _narrowed(wanted: Selection, asked: Sequence[Question], known: Vocabulary) -> Selection:
    def midnight(day: date | None) -> datetime | None:
        return datetime(day.year, day.month, day.day) if day else None

    named = [name for question in asked for name in question.places]
    return replace(
        wanted,
        kinds=(*wanted.kinds, *(question.kind for question in asked if question.kind)),
        periods=tuple((midnight(a), midnight(b)) for q in asked for a, b in q.periods),
        holding=(*wanted.holding, *([known.there(named)] if named else [])),
    )


def _empty(connection: Connection, wanted: Selection) -> Empty | None:
    times = Selection(after=wanted.after, before=wanted.before, periods=wanted.periods)
    there = Selection(circle=wanted.circle, holding=wanted.holding)
    both = replace(times, circle=wanted.circle, holding=wanted.holding)
    if both == EVERYTHING or files.count_eligible(connection, both, 1):
        return None
    if not files.count_eligible(connection, there, 1):
        return "place" if there != EVERYTHING else None
    return "both" if files.count_eligible(connection, times, 1) else "time"
