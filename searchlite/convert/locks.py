"""Lets one process at a time download or convert a model."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from searchlite.progress import OnProgress, Progress


@contextmanager
def taking_turns(path: Path, progress: OnProgress) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        progress(Progress("Waiting for another process that is preparing the model."))
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
