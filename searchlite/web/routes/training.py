"""Training, and the choice among its versions."""

import threading

from fastapi import APIRouter
from pydantic import BaseModel, Field

from searchlite.errors import SearchliteError
from searchlite.library import Library
from searchlite.progress import Progress
from searchlite.web.schemas import Id, displayable


class HeadsChoice(BaseModel):
    version: Id = Field(description="0 is the base model.")


class Training(BaseModel):
    running: bool = False
    done: int = 0
    total: int | None = None
    previous: int = Field(default=0, description="The version that was on before, for undoing.")
    switched_on: bool = False
    error: str | None = None


def routes(library: Library) -> APIRouter:
    router, state, starting = APIRouter(), Training(), threading.Lock()

    def follow(event: Progress) -> None:
        state.done, state.total = event.done, event.total

    def train() -> None:
        state.error = "Training failed. The terminal that runs `searchlite serve` says why."
        try:
            state.switched_on, state.error = library.train(progress=follow).switched_on, None
        except SearchliteError as error:
            state.error = displayable(error)
        finally:
            state.running = False

    @router.post("/training")
    def start_training() -> Training:
        nonlocal state
        with starting:
            if state.running:
                raise SearchliteError("Training is running already. Wait for it to finish.")
            previous = next((head.version for head in library.heads() if head.active), 0)
            state = Training(running=True, previous=previous)
        threading.Thread(target=train, daemon=True).start()
        return state

    @router.get("/training")
    def training() -> Training:
        return state

    @router.put("/heads", status_code=204)
    def use_heads(choice: HeadsChoice) -> None:
        library.use_heads(choice.version)

    return router
