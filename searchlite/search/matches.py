"""Decides which of the nearest photos really match.

No one score will do: some photos score high for any text, a specific text scores higher on its
photo than a general one does, and each language has a level of its own.
"""

from collections.abc import Sequence

import numpy as np

from searchlite.language.correction import language_of
from searchlite.model.heads import Heads, project
from searchlite.model.references import References
from searchlite.search.embedding import Embedded
from searchlite.search.ranking import Ranked, Ranker
from searchlite.store.selection import Selection
from searchlite.vectors import Floats, unit

# A text has to beat the photo's usual score by this, plus a share of its squared distance from
# the average phrase.
_MARGIN = 0.03
_SPECIFICITY = 0.1
# Photos are all much closer to each other than to any text, and their cosines spread wider.
_ALIKE = 0.78
_PHOTO_SPREAD = 5

# Above that line there are still near misses, such as a toad for a frog. Among many photos, a
# query that only a few answer is held to more: its best photo has to clear the line by a further
# margin, and the others have to be close behind. Each pair runs from lenient to strict.
_FURTHER_MARGIN = (0, 0.025)
_GAP = (0.035, 0.012)
_FEW_PHOTOS, MANY_PHOTOS = 25, 250
_FEW_ANSWERS, MANY_ANSWERS = 3, 43
# For a taught text, the share of the best photo's margin that the others need.
_TAUGHT_SHARE = 0.4
# Usual scores differ by about this between photos, so a lower-ranked photo can still match.
_SCORE_SLACK = 0.02


class Cutoff:
    def __init__(
        self, terms: Sequence[Embedded], heads: Heads, references: References | None
    ) -> None:
        """`references` may be None where all the terms are photos."""
        self._wanted = [term for term in terms if term.weight > 0]
        self._heads = heads
        self._references = references

    def line(self, margins: Floats, eligible: int) -> float:
        """What a match's margin exceeds, given the best of `eligible` photos' margins in order."""
        if not len(margins):
            return 0
        texts = [term.vector for term in self._wanted if term.is_text(self._references)]
        if not texts:
            return 0
        # Training has set what it taught well apart, and raised near misses a little with it.
        untaught = 1 - float(self._heads.familiarity(np.array(texts)).max())
        strictness = (
            untaught
            * np.interp(np.log(eligible), np.log([_FEW_PHOTOS, MANY_PHOTOS]), (0, 1))
            * np.interp((margins[:MANY_ANSWERS] > 0).sum(), (_FEW_ANSWERS, MANY_ANSWERS), (1, 0))
        )
        further, gap = (np.interp(strictness, (0, 1), ends) for ends in (_FURTHER_MARGIN, _GAP))
        if margins[0] <= further:
            return np.inf
        best = float(margins[0])
        return float(np.interp(untaught, (0, 1), (_TAUGHT_SHARE * best, max(0, best - gap))))

    def margins(self, photos: Floats) -> Floats:
        """How far above the line each photo is, on average over the positive terms."""
        if not self._wanted:
            return np.asarray(np.full(len(photos), -1), np.float32)
        each = [self._margin(term, unit(photos)) for term in self._wanted]
        return np.asarray(np.average(each, 0, [term.weight for term in self._wanted]), np.float32)

    def _margin(self, term: Embedded, photos: Floats) -> Floats:
        if not term.is_text(self._references):
            return np.asarray((photos @ term.vector - _ALIKE) / _PHOTO_SPREAD, np.float32)
        assert self._references
        language = language_of(term.text)[0]
        distance = np.square(term.vector - self._references.phrases(language).mean(0)).sum()
        line = self._references.usual_scores(photos, language) + _MARGIN + _SPECIFICITY * distance
        scores = project(self._heads.image, photos) @ term.tuned(self._heads, None)
        return np.asarray(scores - line, np.float32)


def all_matches(ranker: Ranker, cutoff: Cutoff, line: float, wanted: Selection) -> Ranked:
    count = 200
    while True:
        ranked = ranker.best(count, wanted)
        matches = ranked[cutoff.margins(ranked.vectors) > line]
        if (
            len(ranked) < count
            or not len(matches)
            or ranked.scores[-1] < matches.scores[-1] - _SCORE_SLACK
        ):
            return matches
        count *= 4
