"""Runs functions in a child process.

Native decoders can crash, and torch cannot share a process with FAISS on macOS. multiprocessing
would not do: it forks, or runs the user's script again.
"""

import importlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from functools import cache
from typing import IO, NamedTuple, Self, TypeVar, cast

from searchlite.errors import SearchliteError
from searchlite.progress import OnProgress, Progress, silent

NO_TELEMETRY = {"OPENVINO_TELEMETRY_OPTOUT": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}

Result = TypeVar("Result")


class WorkerDied(SearchliteError):
    """The child crashed, was killed, or ran out of time."""


class WorkerStalled(WorkerDied):
    """The child was silent for too long, and was killed."""


class WorkerFailed(RuntimeError):
    """The function raised something unexpected. The message is its traceback."""

    def __init__(self, trace: str, cause: str = "") -> None:
        super().__init__(trace)
        self.cause = cause


class _Yielded(NamedTuple):
    value: object


class Worker:
    """One child, for one caller at a time."""

    def __init__(self, quiet: bool = False) -> None:
        self.is_idle = True
        self._child = subprocess.Popen(
            # -P: a stray numpy.py in the current folder must not be imported.
            [sys.executable, "-P", "-m", "searchlite.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if quiet else None,
            env=os.environ | NO_TELEMETRY,
            # Ctrl-C is the parent's to handle; here it would look like a crash.
            start_new_session=True,
        )

    def call(
        self,
        job: Callable[[], Result],
        progress: OnProgress = silent,
        patience: float | None = None,
    ) -> Result:
        """Runs `job`, a partial of a module's function. `progress` hears what goes `to_parent`.

        A child that says nothing for `patience` seconds is killed.
        """
        *_, result = self._replies(job, progress, patience)
        return cast(Result, result)

    def stream(self, job: Callable[[], Iterator[Result]], patience: float) -> Iterator[Result]:
        """For a generator. The child stays no further ahead than the pipe allows."""
        replies = self._replies(job, silent, patience)
        return (cast(Result, reply.value) for reply in replies if isinstance(reply, _Yielded))

    def _replies(
        self, job: Callable[[], object], progress: OnProgress, patience: float | None
    ) -> Iterator[object]:
        assert self._child.stdin and self._child.stdout
        self.is_idle = False
        with suppress(OSError, ValueError):  # a dead child shows when its reply is read
            _send(self._child.stdin, job)
        while isinstance(reply := self._receive(self._child.stdout, patience), Progress | _Yielded):
            if isinstance(reply, Progress):
                progress(reply)
            else:
                yield reply
        self.is_idle = True
        if isinstance(reply, Exception):
            raise reply
        yield reply

    def _receive(self, stream: IO[bytes], patience: float | None) -> object:
        stalled = threading.Event()

        def give_up() -> None:
            stalled.set()
            self.kill()

        watchdog = threading.Timer(patience or 0, give_up)
        watchdog.daemon = True
        if patience:
            watchdog.start()
        try:
            return pickle.load(stream)
        except (EOFError, pickle.UnpicklingError):
            self.kill()
            if stalled.is_set():
                raise WorkerStalled(f"No answer for {patience:g} seconds.") from None
            raise WorkerDied(
                f"A helper process stopped with status {self._child.returncode}. "
                "Check that there is free memory, and try again."
            ) from None
        finally:
            watchdog.cancel()

    def kill(self) -> None:
        self._child.kill()
        self._child.wait()

    def close(self) -> None:
        self.kill()
        with suppress(OSError):  # unsent bytes cannot be flushed to a dead child
            self._child.__exit__(None, None, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def first_line(error: Exception) -> str:
    """What went wrong, without the advice that libraries put after it."""
    cause = error.cause if isinstance(error, WorkerFailed) else str(error)
    return cause.strip().partition("\n")[0].rstrip(".") or type(error).__name__


def _send(stream: IO[bytes], message: object) -> None:
    pickle.dump(message, stream, pickle.HIGHEST_PROTOCOL)
    stream.flush()


def to_parent(event: Progress) -> None:
    """The progress callback of a job that runs in a worker."""
    _send(_replies(), event)


@cache
def _replies() -> IO[bytes]:
    stream = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must stay out of the replies
    return stream


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    orders, replies = os.fdopen(os.dup(0), "rb"), _replies()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    jobs: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                jobs.put(pickle.load(orders))
        finally:
            os._exit(0)  # the parent is gone, so stop even in the middle of a job

    threading.Thread(target=listen, daemon=True).start()
    while True:
        _send(replies, _answer(jobs.get()))


def _answer(job: Callable[[], object]) -> object:
    try:
        if not isinstance(result := job(), Generator):
            return result
        for value in result:
            _send(_replies(), _Yielded(value))
        return None
    except SearchliteError as error:
        return error
    except OSError as error:
        return SearchliteError(f"{error}. Put that right, and try again.")
    except Exception as error:
        # As text: unpickling a library's exception would import that library in the parent.
        return WorkerFailed(traceback.format_exc(), first_line(error))


if __name__ == "__main__":
    # Under its real name, or the parent could not unpickle the errors that are defined here.
    importlib.import_module("searchlite.worker")._serve()
