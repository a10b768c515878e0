"""Results to page through. They are fixed when asked for, whatever the library does afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from searchlite.collection.photos import describe
from searchlite.context import Context
from searchlite.search.filters import selection
from searchlite.search.order import Row
from searchlite.search.query import Query
from searchlite.search.run import Hit, Options, as_hit, rows_for
from searchlite.store import files
from searchlite.store.database import Database
from searchlite.store.selection import Selection
from searchlite.vectors import Ids

_NEAREST_OTHERS = 120


@dataclass(frozen=True)
class Listing:
    ids: Ids  # the matches, and then any of the nearest others
    matches: int
    complete: bool  # no match was left out for `k`
    months: list[tuple[str | None, int]]  # where the matches go by date: how many each month has
    _database: Database = field(repr=False)
    _wanted: Selection = field(repr=False)
    _rows: Sequence[Row] = field(default=(), repr=False)

    def page(self, start: int, stop: int) -> list[Hit | None]:
        """None in the place of a photo that has left the library since."""
        ids = self.ids[start:stop].tolist()
        rows = self._rows[start:stop] or [Row(id, 0.0, True, None, "filter") for id in ids]
        with self._database.reading() as connection:
            photos = describe(connection, ids, self._wanted)
        return [as_hit(photos[r.photo_id], r) if r.photo_id in photos else None for r in rows]


def browse(context: Context, query: "Query | None", options: Options) -> Listing:
    if query is None:
        with context.database.reading() as connection:
            wanted = selection(connection, options.where)
            ids, months = files.timeline(connection, wanted, options.k)
        complete = options.k is None or len(ids) < options.k
        return Listing(ids, len(ids), complete, _runs(months), context.database, wanted)

    def rows(k: int | None, matches: bool) -> tuple[list[Row], Selection]:
        asked = Options(k, options.where, matches, "score", False, options.literal, options.width)
        return rows_for(context, [query], asked)[0]

    found, wanted = rows(options.k or 2 * _NEAREST_OTHERS, matches=False)
    complete = len(found) < (options.k or 2 * _NEAREST_OTHERS) or not found[-1].match
    if not complete and (options.k is None or options.sort == "date"):
        (found, wanted), complete = rows(None, matches=True), True
    matches, months = [row for row in found if row.match], np.zeros(0, np.int64)
    if options.sort == "date" or not any(row.score for row in matches):
        with context.database.reading() as connection:
            taken = files.times_of(connection, (row.photo_id for row in matches), wanted)
        matches.sort(key=lambda row: taken.get(row.photo_id, ""), reverse=True)
        months = np.array(
            [int(taken.get(r.photo_id, "")[:7].replace("-", "") or 0) for r in matches]
        )
    found = matches + [row for row in found if not row.match][:_NEAREST_OTHERS]
    ids = np.array([row.photo_id for row in found], np.int64)
    return Listing(ids, len(matches), complete, _runs(months), context.database, wanted, found)


def _runs(months: Ids) -> list[tuple[str | None, int]]:
    """They are numbers such as 202405, from the latest down, and 0 for no date."""
    distinct, counts = (array[::-1].tolist() for array in np.unique(months, return_counts=True))
    titles = (f"{month // 100}-{month % 100:02}" if month else None for month in distinct)
    return list(zip(titles, counts, strict=True))
