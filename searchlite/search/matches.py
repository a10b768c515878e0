"""Decides which of the nearest photos really match: those that score above one line.

The line is drawn from the whole library, so that neither a filter nor k changes a verdict. It lies
between the library's usual score for the query and its best ones.
"""

from typing import Literal

import numpy as np

from searchlite.model.references import References
from searchlite.search.ranking import Ranker
from searchlite.store.selection import EVERYTHING
from searchlite.vectors import Floats

Width = Literal["tight", "normal", "wide"]
Kind = Literal["text", "name", "photo"]

# How far each width moves the line, as a share of the way from the usual score to the best.
_SHIFTS = {"tight": 0.12, "normal": 0, "wide": -0.15}
_BEST = 5

# For a text. Everyday phrases reach some score on any photo: the level. The best photo has to
# clear that by a margin. Where most photos are right, the usual score is taken from the level.
_MARGIN, _USUAL_OF_LEVEL = 0.05, 0.7
_SURE_MARGIN = 0.06
# A general text with many good photos is an album. A specific one, far from the average phrase,
# has an answer or two and many near misses. Each pair runs from the first to the second.
_SHARES = (0.65, 0.97)
_SPECIFICITY = (0.032, 0.052)
_GOOD_PHOTOS_WEIGHT = 3.25
# A faint thing, such as a chair, has its album far below its best photos, and a plain one close by.
_SPREAD = 0.27
# How much wider the gap below them must be, for each further answer to a specific text.
_GAP_GROWTH = 1.3

# Training sets a name's photos well apart, and its own above the rest of them.
_NAME_SHARE = 0.55

# Photos are all much closer to each other than to any text, and a copy is closer than any like one.
_PHOTO_SHARE, _PHOTO_USUAL, _PHOTO_BEST, _PHOTO_MARGIN = 0.7, 0.6, 0.9, 0.1


def line(ranker: Ranker, kind: Kind, references: References | None, width: Width) -> float:
    """`references` is needed for a text."""
    best, sample = ranker.best(_BEST, EVERYTHING).scores, ranker.index.sample()
    if not len(best):
        return np.inf
    usual = float(np.median(sample @ ranker.query))
    if kind == "photo":
        usual, top = min(usual, _PHOTO_USUAL), min(float(best[0]), _PHOTO_BEST)
        found, needed = usual + _PHOTO_SHARE * (top - usual), usual + _PHOTO_MARGIN
    else:
        assert references
        level = ranker.index.level(references.usual_score)
        usual, top = min(usual, _USUAL_OF_LEVEL * level), float(best[0])
        if kind == "name":
            found, needed = usual + _NAME_SHARE * (top - usual), level
        else:
            found = _text_line(ranker.query, best, usual, level, references)
            needed = level + _MARGIN
    shift = _SHIFTS[width] * (top - usual)
    # Never above the best photo, so that a tighter album is not an empty one.
    return min(found + shift, top - 1e-6) if top > needed + min(shift, 0) else np.inf


def faint_line(ranker: Ranker, references: References) -> float:
    """For leaving out a thing that is nowhere the subject, as the people on a beach are not."""
    return ranker.index.level(references.usual_score) + _MARGIN / 2


def sure_line(ranker: Ranker, references: References) -> float:
    """For putting a photo before a picture in which the very words are written."""
    return ranker.index.level(references.usual_score) + _SURE_MARGIN


def describes(text: Floats, photo: Floats, references: References) -> bool:
    """For one photo alone, with no library to draw a line from."""
    return bool(text @ photo > references.usual_score(photo[None]) + _MARGIN)


def _text_line(
    query: Floats, best: Floats, usual: float, level: float, references: References
) -> float:
    distance = np.square(query - references.phrases("en").mean(0)).sum()
    last = best[-1] if len(best) == _BEST else usual
    specific = np.interp(distance - _GOOD_PHOTOS_WEIGHT * (last - level), _SPECIFICITY, (0, 1))
    album, answer = usual + np.multiply(_SHARES, (best.mean() - usual, best[0] - usual))
    if len(best) > 1:  # two or three photos may stand apart from the rest together
        gaps = -np.diff(best) / _GAP_GROWTH ** np.arange(len(best) - 1)
        answer = min(answer, best[gaps.argmax()] - 1e-6)
    album += _SPREAD * (album - level - _MARGIN)
    return float(album + specific * (answer - album))
