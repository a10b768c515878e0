"""Ranks photos by what is in them, with the matches first."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from searchlite.context import Context
from searchlite.index.vectors import Index
from searchlite.language import dictionary
from searchlite.model.heads import Heads
from searchlite.search import matches
from searchlite.search.embedding import Embedded, combined
from searchlite.search.matches import Kind, Width
from searchlite.search.ranking import Ranked, Ranker, Scored
from searchlite.store.database import Connection
from searchlite.store.selection import Selection
from searchlite.store.settings import StoredModel

_FIRST_PAGE = 200
NO_LIMIT = 2**31


@dataclass(frozen=True)
class Meaning:
    context: Context
    connection: Connection
    model: StoredModel
    heads: Heads
    width: Width
    indexes: dict[bool, Index] = field(default_factory=dict)  # refreshed once for each search

    def ranker(self, terms: Sequence[Embedded], among: Sequence[Embedded] = ()) -> Ranker:
        """`among` is the whole query, where `terms` are part of it."""
        whole = among or terms
        by_photo = all(term.kind == "photo" for term in whole)
        if not (index := self.indexes.get(by_photo)):
            index = self.context.indexes.get(self.model, self.heads, by_photo)
            self.indexes[by_photo] = index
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
                ranker.above(line, wanted, count) if only_matches else ranker.best(count, wanted)
            )
            return [row._replace(match=row.score > line) for row in ranked.rows()]

        usual = replace(self, width="normal")  # or a wider album would lose photos
        vetoes = [usual._veto(term, every) for term in without]

        def passing(ranked: Ranked) -> Ranked:
            ids = ranked.ids.tolist()
            wrong = [id for veto in vetoes for id in _above(*veto, ids)]
            right = [id for test in tests for id in _above(*test, ids)]
            return ranked[np.isin(ranked.ids, right) & ~np.isin(ranked.ids, wrong)]

        # Where the best are mostly matches, a first page need not wait for all the rest.
        ranked = passing(
            ranker.best(2 * count, wanted) if count <= _FIRST_PAGE else ranker.scored([])
        )
        if len(ranked) < count:
            every_match = (judge.above(line, wanted, NO_LIMIT) for judge, line in tests)
            ranked = ranker.scored([id for found in every_match for id in found.ids.tolist()])
            for veto in vetoes:
                ranked = ranked[~np.isin(ranked.ids, _above(*veto, ranked.ids.tolist()))]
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

    def _veto(self, term: Embedded, among: Sequence[Embedded]) -> tuple[Ranker, float]:
        ((judge, line),) = self._tests([replace(term, weight=1)], among)
        if line == np.inf:
            line = matches.faint_line(judge, self.context.encoder(self.model).references)
        return judge, line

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


def _above(judge: Ranker, line: float, photo_ids: list[int]) -> list[int]:
    scored = judge.scored(photo_ids)
    return list(scored.ids[scored.scores > line].tolist())
