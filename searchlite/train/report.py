"""What training tells its caller."""

from dataclasses import dataclass, field

from searchlite.train.metrics import Quality
from searchlite.vectors import Floats


@dataclass(frozen=True)
class TrainReport:
    version: int
    refusal: str | None  # why the new heads were not switched on
    pairs: int
    held_out: int  # pairs that `before` and `after` were measured on; 0: on those trained on
    before: Quality
    after: Quality
    temperature: float
    losses: list[float] = field(repr=False)
    # Cosines between some photos (rows) and what they were paired with, before and after.
    similarities: tuple[Floats, Floats] = field(repr=False)
    problems: list[str] = field(default_factory=list)  # rows of the caption file left out

    @property
    def switched_on(self) -> bool:
        return self.refusal is None
