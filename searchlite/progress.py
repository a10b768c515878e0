"""How long jobs report to whoever started them."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """`done` of `total` units of a stage or, with no total, a note on what is starting."""

    stage: str
    done: int = 0
    total: int | None = None
    unit: str = "photo"


OnProgress = Callable[[Progress], None]


def silent(_: Progress) -> None:
    """The callback for callers who gave none."""
