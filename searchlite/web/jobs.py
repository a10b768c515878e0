"""What the server is doing in the background, as the page shows it."""

import threading
import traceback
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import Literal, get_args

from pydantic import BaseModel

from searchlite.errors import SearchliteError
from searchlite.ingest.report import IngestReport
from searchlite.library import Library
from searchlite.progress import OnProgress, Progress
from searchlite.web.schemas import Failure, displayable

_KEPT = 50
_UNEXPECTED = "That failed. The terminal that runs `searchlite serve` says why."

Kind = Literal["ingest", "watch", "train"]


class Job(BaseModel):
    id: int
    kind: Kind
    subject: str = ""  # the folder
    state: Literal["waiting", "running", "done", "failed"] = "waiting"
    stage: str = ""
    done: int = 0
    total: int | None = None
    unit: str = ""
    failure: Failure | None = None
    counts: dict[str, int] = {}  # of an ingest that is done
    unreadable: list[str] = []  # the names of its first few such files

    @property
    def is_over(self) -> bool:
        return self.state in ("done", "failed")

    def finish(self, outcome: object) -> None:
        if isinstance(outcome, IngestReport):
            self.counts = {key: n for key, n in vars(outcome).items() if isinstance(n, int)}
            self.unreadable = [displayable(path.name) for path, _ in outcome.problems[:3]]
        if isinstance(outcome, SearchliteError):
            self.failure = Failure.of(outcome)
        self.state = "failed" if self.failure else "done"


class Jobs:
    """Those of one kind run in turn, so a training need not wait for a long ingest."""

    def __init__(self) -> None:
        self._stopping = threading.Event()
        self._recent: deque[Job] = deque(maxlen=_KEPT)
        self._ids = count(1)
        self._lanes = {kind: ThreadPoolExecutor(1) for kind in get_args(Kind)}
        self._watching: Job | None = None

    def start(self, kind: Kind, work: Callable[[OnProgress], object], subject: str = "") -> Job:
        self._recent.append(job := Job(id=next(self._ids), kind=kind, subject=subject))
        self._lanes[kind].submit(self._run, job, work)
        return job

    def listed(self) -> list[Job]:
        return [*self._recent, *filter(None, [self._watching])]

    def dismiss(self, job_id: int) -> None:
        for job in [job for job in self.listed() if job.id == job_id and job.is_over]:
            if job is self._watching:
                self._watching = None
            else:
                self._recent.remove(job)

    def watch(self, library: Library) -> None:
        """Its ingests start by themselves, and show only while they work, or if they fail."""

        told: set[str] = set()

        def follow(event: Progress) -> None:
            self._follow(self._watchers_job(), event)

        def heard(outcome: IngestReport | SearchliteError) -> None:
            job, self._watching = self._watchers_job(), None
            job.finish(outcome)
            if job.failure:
                self._watching = job  # until the next try
            elif not told.issuperset(job.unreadable):
                told.update(job.unreadable)
                self._recent.append(job)

        self._lanes["watch"].submit(library.watch, heard, self._stopping, progress=follow)

    def close(self) -> None:
        self._stopping.set()
        for lane in self._lanes.values():
            lane.shutdown(cancel_futures=True)

    def _watchers_job(self) -> Job:
        if not self._watching or self._watching.is_over:
            self._watching = Job(id=next(self._ids), kind="watch")
        return self._watching

    def _run(self, job: Job, work: Callable[[OnProgress], object]) -> None:
        job.state = "running"
        try:
            job.finish(work(lambda event: self._follow(job, event)))
        except SearchliteError as error:
            job.finish(error)
        except Exception:
            if not self._stopping.is_set():
                traceback.print_exc()
            job.finish(SearchliteError(_UNEXPECTED))

    def _follow(self, job: Job, event: Progress) -> None:
        if self._stopping.is_set():
            raise InterruptedError
        job.stage, job.done, job.total, job.unit = event.stage, event.done, event.total, event.unit
        job.state = "running"
