"""Keeps a library in step with its folders as they change. It holds no lock while it waits."""

import os
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress

import watchfiles

from searchlite import paths
from searchlite.context import Context
from searchlite.disk.presence import Identity, identity_of
from searchlite.errors import SearchliteError
from searchlite.formats.kinds import IGNORED_SUFFIXES, is_housekeeping, suffix
from searchlite.ingest.report import IngestReport
from searchlite.ingest.run import Request, ingest
from searchlite.progress import OnProgress, Progress
from searchlite.store import folders

_TICK_SECONDS = 0.5
# An ingest follows a pause in the changes or, during a long copy, this much of them.
_QUIET_SECONDS, _LONGEST_WAIT_SECONDS = 1, 15
_RETRY_SECONDS = 60
_UNWATCHED_SECONDS = 300  # between looks, where the system gives no events

OnIngest = Callable[[IngestReport | SearchliteError], object]


def watch(context: Context, heard: OnIngest, stop: threading.Event, progress: OnProgress) -> None:
    def until_stopped(event: Progress) -> None:
        if stop.is_set():
            raise InterruptedError
        progress(event)

    changed: set[bytes] = set()
    due = latest = 0.0
    with closing(_changes(context, stop)) as ticks, suppress(InterruptedError):
        for roots in ticks:
            now = time.monotonic()
            if roots:
                latest = latest if changed else now + _LONGEST_WAIT_SECONDS
                changed, due = changed | roots, min(now + _QUIET_SECONDS, latest)
            if not changed or now < due:
                continue
            try:
                report = ingest(context, Request(watched=frozenset(changed)), until_stopped)
            except SearchliteError as error:
                if error.code != "busy":
                    heard(error)
                pause = _QUIET_SECONDS if error.code == "busy" else _RETRY_SECONDS
                due = latest = time.monotonic() + pause
            else:
                changed = changed if report.copying else set()
                due = latest = time.monotonic() + _QUIET_SECONDS
                heard(report)


def _changes(context: Context, stop: threading.Event) -> Generator[set[bytes], None, None]:
    """At each tick, the known folders in which something has changed, or that have come online."""

    def online() -> dict[bytes, Identity]:
        """A drive that is plugged in gives no event, but puts another folder at the path."""
        with suppress(SearchliteError, OSError), context.database.reading() as connection:
            return {r: identity_of(r) for r in folders.roots(connection) if os.path.isdir(r)}
        return {}

    watched: dict[bytes, Identity] = {}
    while not stop.is_set():
        roots = online()
        arrived, watched = {root for root, _ in roots.items() - watched.items()}, roots
        for changed in _events(list(roots), paths.real(context.database.folder), stop):
            yield changed | arrived
            arrived = set()
            if online() != roots:
                break


def _events(roots: list[bytes], library: bytes, stop: threading.Event) -> Iterator[set[bytes]]:
    def matters(_: object, path: str) -> bool:
        name = os.path.basename(path)
        ignored = is_housekeeping(name) or suffix(name) in IGNORED_SUFFIXES
        return not ignored and not paths.is_within(os.fsencode(path), library)

    # Too many folders for the system to watch, one that has just gone, or a name that is no text.
    with suppress(OSError, RuntimeError, UnicodeError):
        for batch in (
            watchfiles.watch(
                *map(os.fsdecode, roots),
                watch_filter=matters,
                stop_event=stop,
                rust_timeout=int(1000 * _TICK_SECONDS),
                yield_on_timeout=True,
                ignore_permission_denied=True,
            )
            if roots
            else ()
        ):
            yield {
                root for _, p in batch for root in roots if paths.is_within(os.fsencode(p), root)
            }
    ticks = 0
    while not stop.wait(_TICK_SECONDS):
        yield set(roots) if ticks % int(_UNWATCHED_SECONDS / _TICK_SECONDS) == 0 else set()
        ticks += 1
