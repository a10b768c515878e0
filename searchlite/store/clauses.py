"""Conditions that several queries share."""

import json
from collections.abc import Iterable
from typing import Any

from sqlalchemy import ColumnElement, and_, func, select

from searchlite import paths
from searchlite.store.schema import files

PRESENT = files.c.state == "present"


def among(column: ColumnElement[Any], values: Iterable[int] | Iterable[str]) -> ColumnElement[bool]:
    """IN with one parameter, so that SQLite's limit on their number does not apply."""
    listed = func.json_each(json.dumps(list(values))).table_valued("value")
    return column.in_(select(listed.c.value))


def beneath(column: ColumnElement[Any], folder: bytes) -> ColumnElement[bool]:
    """A range and not LIKE, to which % and _ in a name would be wildcards."""
    low, high = paths.bounds(folder)
    return and_(column >= low, column < high)
