"""Lets one long job at a time change a library's files and vectors."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from filelock import FileLock, Timeout

from searchlite.errors import SearchliteError
from searchlite.store.database import Database


@contextmanager
def writer_lock(database: Database, job: str) -> Iterator[None]:
    """The system releases it when its holder dies, so it is never stale."""
    database.prepare_to_write()
    # A file apart, because Windows lets nobody read a locked one.
    holder = database.folder / "writer.txt"
    lock = FileLock(database.folder / "writer.lock", mode=0o600)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        raise SearchliteError(
            f"The library is in use by {holder.read_text('utf-8')}. "
            "Wait for that to finish, or stop it. Searching works meanwhile."
        ) from None
    try:
        since = f"{datetime.now():%Y-%m-%d %H:%M}"
        holder.touch(0o600)
        holder.write_text(f"`{job}` (process {os.getpid()}, since {since})", "utf-8")
        yield
    finally:
        lock.release()
