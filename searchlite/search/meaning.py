"""Ranks photos by what is in them, with the matches first."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from searchlite.context import Context
from searchlite.language import dictionary
from searchlite.model.heads import Heads
from searchlite.search import matches
from searchlite.search.embedding import Embedded, combined
from searchlite.search.matches import Kind, Width
from searchlite.search.ranking import Ranked, Ranker, Scored
from searchlite.store.database import Connection
from searchlite.store.selection import Selection
from searchlite.store.settings import StoredModel

_FIRST_BATCH = 200
NO_LIMIT = 2**31


@dataclass(frozen=True)
class Meaning:
    context: Context
    connection: Connection
    model: StoredModel
    heads: Heads
    width: Width

    def ranker(self, terms: Sequence[Embedded], among: Sequence[Embedded] = ()) -> Ranker:
        """`among` is the whole query, where `terms` are part of it."""
        whole = among or terms
        index = self.context.indexes.get(
            self.model, self.heads, by_photo=all(term.kind == "photo" for term in whole)
        )
        left_out = [term.photo_id for term in whole if term.photo_id]
        query = combined(terms, self.heads, index.head)
        return Ranker(self.connection, self.model, index, query, left_out)

    def rank(
        self,
        terms: Sequence[Embedded],
        without: Sequence[Embedded],
        wanted: Selection,
        count: int,
        only_matches: bool,
    ) -> list[Scored]:
        """A subtracted term only lowers a photo. One in `without` also stops it from matching."""
        every = [*terms, *without]
        ranker, tests = self.ranker(every), self._tests(terms, every)
        if len(tests) == 1 and np.array_equal(tests[0][0].query, ranker.query):
            ranker, line = tests[0]  # the matches are the best, so they need not all be found
            ranked = (
                _above(ranker, line, wanted, count) if only_matches else ranker.best(count, wanted)
            )
            return [row._replace(match=row.score > line) for row in ranked.rows()]

        found = {id for judge, line in tests for id in _above(judge, line, wanted).ids.tolist()}
        ranked = ranker.scored(list(found))
        for term in without:
            usual = replace(self, width="normal")  # or a wider album would lose photos
            ((judge, line),) = usual._tests([replace(term, weight=1)], every)
            if line == np.inf:
                line = matches.faint_line(judge, self.context.encoder(self.model).references)
            unwanted = judge.scored(ranked.ids.tolist())
            ranked = ranked[~np.isin(ranked.ids, unwanted.ids[unwanted.scores > line])]
        rows = ranked[:count].rows()
        if len(rows) < count and not only_matches:
            nearest = ranker.best(count + len(rows), wanted)
            weak = nearest[~np.isin(nearest.ids, ranked.ids)][: count - len(rows)]
            rows += weak.rows(match=False)
        return rows

    def showing(self, term: Embedded, wanted: Selection) -> list[int]:
        """The matches of `term` alone, whatever its weight."""
        return [row[0] for row in self.rank([replace(term, weight=1)], [], wanted, NO_LIMIT, True)]

    def is_sure(self, terms: Sequence[Embedded], score: float) -> bool:
        """Whether a match with this score leaves no doubt. Words for no thing match by chance."""
        if any(map(self._is_taught, terms)):
            return True
        words = (word for term in terms for word in (term.text, *term.text.split()))
        references = self.context.encoder(self.model).references
        seen = any(
            dictionary.names_a_thing(w) for word in words for w in {word, word.removesuffix("s")}
        )
        return seen and score > matches.sure_line(self.ranker(terms), references)

    def _tests(
        self, terms: Sequence[Embedded], among: Sequence[Embedded]
    ) -> list[tuple[Ranker, float]]:
        """A photo matches if it is above any of these lines. Names decide it, if there are any."""
        positive = [term for term in terms if term.weight > 0]
        names = [[term] for term in positive if term.kind == "text" and self._is_taught(term)]
        tests = []
        for group in names or ([positive] if positive else []):
            by_photo = any(term.kind == "photo" for term in group)
            references = None if by_photo else self.context.encoder(self.model).references
            is_text = all(term.is_text(references) for term in group)
            kind: Kind = "name" if names else "text" if is_text else "photo"
            judge = self.ranker(group, among)
            tests.append((judge, matches.line(judge, kind, references, self.width)))
        return tests

    def _is_taught(self, term: Embedded) -> bool:
        return (
            self.heads.name(term.text) is not None or self.heads.in_scope(term.vector).item() > 0.5
        )


def _above(ranker: Ranker, line: float, wanted: Selection, most: int = NO_LIMIT) -> Ranked:
    if line == np.inf:
        return ranker.scored([])
    count = min(_FIRST_BATCH, most)
    while True:
        ranked = ranker.best(count, wanted)
        if len(ranked) < count or count == most or ranked.scores[-1] <= line:
            return ranked[ranked.scores > line]
        count = min(4 * count, most)
