"""Each act of teaching on the page, kept so that it can be undone, also after a reload."""

import threading
from collections.abc import Collection
from itertools import count
from typing import Literal

from pydantic import BaseModel, Field

from searchlite.errors import SearchliteError
from searchlite.formats.text import tidy
from searchlite.library import Library
from searchlite.progress import OnProgress
from searchlite.web.jobs import Job, Jobs
from searchlite.web.schemas import Id

_KEPT = 20

Verdict = Literal["yes", "no"]


class Teaching(BaseModel):
    text: str = Field(default="", description="With no photos, it only trains.")
    photos: list[Id] = []
    verdict: Verdict = Field(default="yes", description='"no" rejects them.')
    train: bool = True


class Lesson(BaseModel):
    id: int
    text: str
    verdict: Verdict
    photos: list[int] = Field(description="Those for which it was news.")
    job: Job | None = None
    previous: int = Field(default=0, description="The version that was on before its training.")
    version: int | None = Field(default=None, description="The one that its training switched on.")


class Lessons:
    def __init__(self, library: Library, jobs: Jobs) -> None:
        self.kept: dict[int, Lesson] = {}
        self._library = library
        self._jobs = jobs
        self._ids = count(1)
        self._undone: set[int] = set()
        self._changing = threading.Lock()

    def teach(self, asked: Teaching) -> Lesson:
        record = (
            self._library.add_caption if asked.verdict == "yes" else self._library.reject_caption
        )
        with self._changing:
            news = [id for id in dict.fromkeys(asked.photos) if record(asked.text, id)]
            lesson = Lesson(id=next(self._ids), text=asked.text, verdict=asked.verdict, photos=news)
            if asked.train:
                self._start(lesson)
            if news or asked.train:
                self.kept = dict([*self.kept.items(), (lesson.id, lesson)][-_KEPT:])
        return lesson

    def train_again(self, lesson_id: int) -> Lesson:
        with self._changing:
            self._start(lesson := self._find(lesson_id))
        return lesson

    def undo(self, lesson_id: int) -> None:
        with self._changing:
            lesson = self._find(lesson_id)
            if lesson.photos:
                self._library.remove_captions(*lesson.photos, text=lesson.text)
            self._undone.add(self.kept.pop(lesson_id).id)
            self._switch_back(lesson)

    def dismiss(self, lesson_id: int) -> None:
        with self._changing:
            self.kept.pop(lesson_id, None)

    def renamed(self, old: str, new: str) -> None:
        with self._changing:
            for lesson in self.kept.values():
                lesson.text = new if tidy(lesson.text) == tidy(old) else lesson.text

    def removed(self, text: str, photos: Collection[int] | None = None) -> None:
        """With no photos, from all. A lesson that has nothing left to undo goes."""
        with self._changing:
            for lesson in [one for one in self.kept.values() if tidy(one.text) == tidy(text)]:
                lesson.photos = [id for id in lesson.photos if photos and id not in photos]
                if not lesson.photos:
                    del self.kept[lesson.id]

    def _find(self, lesson_id: int) -> Lesson:
        if lesson_id not in self.kept:
            raise SearchliteError("That can no longer be undone.", code="expired")
        return self.kept[lesson_id]

    def _start(self, lesson: Lesson) -> None:
        def train(progress: OnProgress) -> None:
            if lesson.id in self._undone:
                return
            previous = self._active()
            report = self._library.train(progress=progress)
            with self._changing:
                lesson.previous = previous
                lesson.version = report.version if report.switched_on else None
                if lesson.id in self._undone:
                    self._switch_back(lesson)

        lesson.job = self._jobs.start("train", train)

    def _switch_back(self, lesson: Lesson) -> None:
        """A later training, from here or from a terminal, is left on."""
        if lesson.version == self._active():
            self._library.use_heads(lesson.previous)

    def _active(self) -> int:
        return next((head.version for head in self._library.heads() if head.active), 0)
