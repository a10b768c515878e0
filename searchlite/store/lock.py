"""Lets one long job at a time change a library's files and vectors."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count

from filelock import FileLock, Timeout

from searchlite.errors import SearchliteError
from searchlite.progress import OnProgress, Progress, silent
from searchlite.store.database import Database

WATCHER = "ingest --watch"


@contextmanager
def writer_lock(database: Database, job: str, progress: OnProgress = silent) -> Iterator[None]:
    """The system releases it when its holder dies, so it is never stale.

    A watcher is waited for, since nobody can tell when it will be at work.
    """
    database.prepare_to_write()
    # A file apart, because Windows lets nobody read a locked one.
    holder = database.folder / "writer.txt"
    lock = FileLock(database.folder / "writer.lock", mode=0o600)
    for attempt in count():
        with suppress(Timeout):
            lock.acquire(timeout=1)
            break
        if job == WATCHER or WATCHER not in (user := holder.read_text("utf-8")):
            raise SearchliteError(
                f"The library is in use by {holder.read_text('utf-8')}. "
                "Wait for that to finish, or stop it. Searching works meanwhile.",
                code="busy",
            )
        if not attempt:
            progress(Progress(f"Waiting for {user} to finish."))
    try:
        since = f"{datetime.now():%Y-%m-%d %H:%M}"
        holder.touch(0o600)
        holder.write_text(f"`{job}` (process {os.getpid()}, since {since})", "utf-8")
        yield
    finally:
        lock.release()
