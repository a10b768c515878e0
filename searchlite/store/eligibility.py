"""Which photos a selection lets through, remembered for as long as the database stays the same."""

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from searchlite.store import files
from searchlite.store.selection import Selection

_KEPT = 8

Flags = NDArray[np.bool_]  # by photo id; those past its end are not eligible


def known(connection: Connection, wanted: Selection, most: int) -> Flags | None:
    """If they are remembered, or are fewer than `most` and so quick to list."""
    if (flags := _memory(connection).get(wanted)) is not None:
        return flags
    few = files.few_eligible(connection, wanted, most)
    return None if few is None else _remember(connection, wanted, few)


def listed(connection: Connection, wanted: Selection) -> Flags:
    return _remember(connection, wanted, files.eligible(connection, wanted))


def recurs(connection: Connection, wanted: Selection) -> bool:
    """Whether it was also the last to be asked about here."""
    last, connection.info["asked"] = connection.info.get("asked"), wanted
    return bool(last == wanted)


def _remember(connection: Connection, wanted: Selection, photo_ids: list[int]) -> Flags:
    flags, memory = np.zeros(max(photo_ids, default=0) + 1, bool), _memory(connection)
    flags[photo_ids] = True
    if len(memory) == _KEPT:
        del memory[next(iter(memory))]
    memory[wanted] = flags
    return flags


def _memory(connection: Connection) -> dict[Selection, Flags]:
    """Each connection has its own, since SQLite counts changes for each apart."""
    query = "SELECT data_version, total_changes() FROM pragma_data_version"
    state = tuple(connection.exec_driver_sql(query).one())
    if connection.info.get("state") != state:
        connection.info.update(state=state, eligible={})
    memory: dict[Selection, Flags] = connection.info["eligible"]
    return memory
