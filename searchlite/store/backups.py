"""Copies of the database, made before a prune or a migration."""

import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

from sqlalchemy import Connection

_KEPT = 3


def save(connection: Connection, library: Path) -> Path:
    folder = library / "backups"
    folder.mkdir(0o700, exist_ok=True)
    draft = folder / "unfinished"
    draft.unlink(missing_ok=True)
    draft.touch(0o600)
    source = connection.connection.driver_connection
    assert source
    try:
        with closing(sqlite3.connect(draft)) as copy:
            source.backup(copy)
        backup = draft.replace(folder / f"library-{datetime.now():%Y%m%d-%H%M%S-%f}.db")
    finally:
        draft.unlink(missing_ok=True)
    for old in sorted(set(folder.glob("library-*.db")) - {backup})[: 1 - _KEPT]:
        old.unlink()
    return backup
