"""What is going on: running jobs, recent teaching, and whether the library has changed."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from searchlite.library import Library
from searchlite.web.jobs import Job, Jobs
from searchlite.web.lessons import Lesson, Lessons
from searchlite.web.schemas import Id


class Activity(BaseModel):
    revision: str = Field(description="Changes when the library does, by any process.")
    ingests: list[Job]
    lessons: list[Lesson]


def routes(library: Library, jobs: Jobs, lessons: Lessons) -> APIRouter:
    router = APIRouter()

    @router.get("/activity")
    def activity() -> Activity:
        ingests = [job for job in jobs.listed() if job.kind != "train"]
        return Activity(
            revision=library.revision(), ingests=ingests, lessons=[*lessons.kept.values()]
        )

    @router.delete("/jobs/{id}", status_code=204)
    def dismiss(id: Id) -> None:
        """Forgets one that is over."""
        jobs.dismiss(id)

    return router
