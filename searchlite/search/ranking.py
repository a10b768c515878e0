"""The best photos for a query vector, among those that a filter lets through."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from searchlite.index.vectors import Index
from searchlite.model.heads import project
from searchlite.store import eligibility, files, vectors
from searchlite.store.database import Connection
from searchlite.store.selection import EVERYTHING, Selection
from searchlite.store.settings import StoredModel
from searchlite.vectors import Floats, Ids

# The index names this many as quickly as it names ten.
_NEAREST = 4000
_BLOCK = 2000
# A filter needs fewer candidates: among fewer photos, fewer can push a true one out.
_SPARED = 110
# A filter that passes less than this is worth listing, once it has been used twice.
_NARROW = 0.3
# Past the last exact match, the compact index still holds a few. They thin out to this share.
_STRAGGLERS = 0.005


class Scored(NamedTuple):
    photo_id: int
    score: float
    match: bool
    at: float | None = None


@dataclass(frozen=True)
class Ranked:
    """Each photo once, by its best part."""

    ids: Ids
    scores: Floats
    at: Floats  # where that part is; not a number for the whole

    def __getitem__(self, rows: np.ndarray | slice) -> "Ranked":
        return Ranked(self.ids[rows], self.scores[rows], self.at[rows])

    def __len__(self) -> int:
        return len(self.ids)

    def rows(self, match: bool = True) -> list[Scored]:
        columns = zip(self.ids.tolist(), self.scores.tolist(), self.at.tolist(), strict=True)
        return [
            Scored(id, score, match, None if math.isnan(at) else at) for id, score, at in columns
        ]


@dataclass(frozen=True)
class Ranker:
    connection: Connection
    model: StoredModel
    index: Index
    query: Floats
    left_out: list[int]
    # The line and the results ask about much the same photos.
    _nearest: dict[int, Ids] = field(default_factory=dict)
    _scored: list[Ranked] = field(default_factory=list)

    def best(self, count: int, wanted: Selection) -> Ranked:
        """As many as `count`, unless fewer are eligible."""
        if wanted == EVERYTHING and count < _BLOCK:  # nearly always, the best are all still there
            depth = self.index.depth(count + len(self.left_out))
            best = self.scored(self._nearest_for(depth)[:depth].tolist())[:count]
            there = files.eligible_among(self.connection, best.ids.tolist())
            if len(set(there)) == count:
                return best
        return self.scored(self._candidates(count, wanted))[:count]

    def above(self, line: float, wanted: Selection, most: int) -> Ranked:
        """Only as many vectors are read as that takes, a block at a time."""
        if line == np.inf:
            return self.scored([])
        first = self.best(count := min(most, _BLOCK // 10), wanted)
        if len(first) < count or count == most or first.scores[-1] <= line:
            return first[first.scores > line]
        found, seen = [first], first.ids
        while len(seen) >= count and sum(map(len, found)) < 3 * most:
            candidates = np.array(self._candidates(count := 8 * count, wanted, in_order=True))
            new, seen = candidates[~np.isin(candidates, seen)], candidates
            for start in range(0, len(new), _BLOCK):
                block = self.scored(new[start : start + _BLOCK].tolist())
                found.append(block[block.scores > line])
                if len(found[-1]) < _STRAGGLERS * len(block):
                    return _sorted(found)[:most]
        return _sorted(found)[:most]

    def scored(self, photo_ids: list[int]) -> Ranked:
        wanted = {*photo_ids} - {*self.left_out}
        found = [known[np.isin(known.ids, list(wanted))] for known in self._scored]
        new = sorted(wanted.difference(*(known.ids.tolist() for known in found)))
        for start in range(0, len(new) or not found, _BLOCK):
            parts = vectors.parts_of(self.connection, self.model, new[start : start + _BLOCK])
            scores = (project(self.index.head, parts.vectors) @ self.query).clip(-1, 1)
            found.append(Ranked(parts.photo_ids, scores, np.array(parts.at, float)))
        ranked = _sorted(found)
        if len(ranked) and not self._scored:
            self._scored.append(ranked)
        return ranked

    def _candidates(self, count: int, wanted: Selection, in_order: bool = False) -> list[int]:
        """Enough eligible photos to hold the best `count`; `in_order`, about the best first."""
        count += len(self.left_out)
        depth, is_filtered = self.index.depth(count), wanted != EVERYTHING
        enough = max(count, depth - min(depth // 2, _SPARED)) if is_filtered else depth
        flags = eligibility.known(self.connection, wanted, enough) if is_filtered else None
        unordered = min(enough, _BLOCK) if in_order else enough
        if flags is not None and np.count_nonzero(flags) <= unordered:
            return list(np.flatnonzero(flags).tolist())
        nearest = self._nearest_for(depth)
        are_all = len(nearest) < max(_NEAREST, 2 * depth)
        if flags is None:
            # Most filters pass enough of the nearest, which saves listing all that they pass.
            passed = self._passing(nearest, wanted, enough)
            if passed is not None and (len(passed) >= enough or are_all):
                return passed[:enough]
            flags = eligibility.listed(self.connection, wanted)
        inside = nearest[nearest < len(flags)]
        if len(found := inside[flags[inside]]) < enough and not are_all:
            found = self.index.nearest(self.query, enough, only=flags)
        return list(found[:enough].tolist())

    def _nearest_for(self, depth: int) -> Ids:
        if (asked := max(_NEAREST, 2 * depth)) not in self._nearest:
            self._nearest[asked] = self.index.nearest(self.query, asked)
        return self._nearest[asked]

    def _passing(self, nearest: Ids, wanted: Selection, enough: int) -> list[int] | None:
        """None as soon as it shows that listing is the better way."""
        passed, block, checked = list[int](), list[int](), 0
        while len(passed) < enough and checked < len(nearest):
            share = len(passed) / checked if checked else 1
            if checked and share < 2 * enough / len(nearest):
                return None
            if (
                share < _NARROW
                and checked == len(block)
                and eligibility.recurs(self.connection, wanted)
            ):
                return None
            block = nearest[checked : checked + int((enough - len(passed)) / share) + 20].tolist()
            eligible = set(files.eligible_among(self.connection, block, wanted))
            passed += (photo_id for photo_id in block if photo_id in eligible)
            checked += len(block)
        return passed


def _sorted(pieces: list[Ranked]) -> Ranked:
    columns = zip(*((piece.ids, piece.scores, piece.at) for piece in pieces), strict=True)
    ids, scores, at = map(np.concatenate, columns)
    order = np.lexsort((ids, -scores))
    return Ranked(ids, scores, at)[order[np.sort(np.unique(ids[order], return_index=True)[1])]]
