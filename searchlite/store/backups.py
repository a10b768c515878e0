"""Copies of the database, made before a prune or a migration."""

import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

from sqlalchemy import Connection

from searchlite.disk import atomic

_KEPT = 3


def kept(library: Path) -> list[Path]:
    return list((library / "backups").glob("library-*.db"))


def save(connection: Connection, library: Path) -> Path:
    folder = library / "backups"
    folder.mkdir(0o700, exist_ok=True)
    backup = folder / f"library-{datetime.now():%Y%m%d-%H%M%S-%f}.db"
    source = connection.connection.driver_connection
    assert source
    atomic.sweep(folder)
    with atomic.replacing(backup) as draft, closing(sqlite3.connect(draft)) as copy:
        source.backup(copy)
    for old in sorted(set(kept(library)) - {backup})[: 1 - _KEPT]:
        old.unlink()
    return backup
