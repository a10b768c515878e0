"""Conditions that several queries share."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, Text, and_, bindparam, text

from searchlite import paths
from searchlite.store.schema import files

PRESENT = files.c.state == "present"

_PARAMETERS = 900  # before 3.32, SQLite takes 999


def among(column: ColumnElement[Any], values: Iterable[int] | Iterable[str]) -> ColumnElement[bool]:
    """IN with one parameter, so that SQLite's limit on their number does not apply."""
    listed = bindparam("listed", json.dumps(list(values)), Text, unique=True)
    # As text, since building the subquery takes longer than running it.
    return column.bool_op("IN")(text("(SELECT value FROM json_each(:listed))").bindparams(listed))


def having_any(
    connection: Connection,
    query: Select[*tuple[Any, ...]],
    column: ColumnElement[Any],
    values: Sequence[bytes],
) -> Iterator[Any]:
    """For bytes, which JSON cannot carry."""
    for start in range(0, len(values), _PARAMETERS):
        yield from connection.execute(query.where(column.in_(values[start : start + _PARAMETERS])))


def beneath(column: ColumnElement[Any], folder: bytes) -> ColumnElement[bool]:
    """A range and not LIKE, to which % and _ in a name would be wildcards."""
    low, high = paths.bounds(folder)
    return and_(column >= low, column < high)


def starting(column: ColumnElement[Any], start: str) -> ColumnElement[bool]:
    return and_(column >= start, column < start + "\U0010ffff")


def angle_between(*degrees: float | None) -> float | None:
    """Between two latitude and longitude pairs, in radians. SQLite may lack trigonometry."""
    if None in degrees:
        return None
    a, x, b, y = (math.radians(value or 0) for value in degrees)
    half = math.sin((a - b) / 2) ** 2 + math.cos(a) * math.cos(b) * math.sin((x - y) / 2) ** 2
    return 2 * math.asin(min(1, math.sqrt(half)))
