"""Teaching and its undoing, and the choice among the versions of training."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from searchlite.library import Library
from searchlite.web.lessons import Lesson, Lessons, Teaching
from searchlite.web.schemas import Id


class HeadsChoice(BaseModel):
    version: Id = Field(description="0 is the base model.")


class Training(BaseModel):
    running: bool = False
    done: int = 0
    total: int | None = None
    previous: int = Field(default=0, description="The version that was on before, for undoing.")
    switched_on: bool = False
    error: str | None = None


def routes(library: Library, lessons: Lessons) -> APIRouter:
    router = APIRouter()

    @router.post("/lessons")
    def teach(asked: Teaching) -> Lesson:
        """Captions or rejects photos, and trains. /api/activity tells how it goes."""
        return lessons.teach(asked)

    @router.post("/lessons/{id}/training")
    def train_again(id: Id) -> Lesson:
        return lessons.train_again(id)

    @router.post("/lessons/{id}/undo", status_code=204)
    def undo(id: Id) -> None:
        lessons.undo(id)

    @router.delete("/lessons/{id}", status_code=204)
    def dismiss(id: Id) -> None:
        """What was taught stays."""
        lessons.dismiss(id)

    @router.post("/training")
    def start_training() -> Training:
        lessons.teach(Teaching())
        return training()

    @router.get("/training")
    def training() -> Training:
        """The latest."""
        for lesson in reversed(lessons.kept.values()):
            if job := lesson.job:
                return Training(
                    running=not job.is_over,
                    done=job.done,
                    total=job.total,
                    previous=lesson.previous,
                    switched_on=lesson.version is not None,
                    error=job.failure.detail if job.failure else None,
                )
        return Training()

    @router.put("/heads", status_code=204)
    def use_heads(choice: HeadsChoice) -> None:
        library.use_heads(choice.version)

    return router
