"""What training tells its caller."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from searchlite.errors import UsageError
from searchlite.paths import StrPath
from searchlite.train.metrics import Quality
from searchlite.vectors import Floats


@dataclass(frozen=True)
class Taught:
    text: str
    photos: int  # that have it as a caption
    # known: the model finds them by itself. unclear: most of them still do not match it.
    outcome: Literal["learned", "known", "unclear"]
    others: int | None = None  # further photos that match it now; counted for the first names only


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
    names: list[Taught] = field(default_factory=list)
    descriptions: int = 0  # captions that are no names
    descriptions_helped: bool = False  # on photos that were held out; if not, they changed nothing

    @property
    def switched_on(self) -> bool:
        return self.refusal is None

    def plot(self, file: StrPath) -> None:
        """Draws the loss, and the similarities before and after, as .png, .svg or .pdf."""
        check_plot(file := Path(file).expanduser())
        from matplotlib.figure import Figure

        figure = Figure(figsize=(13, 4), layout="constrained")
        curve, *panels = figure.subplots(1, 3)
        curve.plot(self.losses)
        curve.set(title="Loss", xlabel="step")
        low = min(float(matrix.min()) for matrix in self.similarities)
        high = max(float(matrix.max()) for matrix in self.similarities)
        for panel, title, matrix in zip(
            panels, ("Before", "After"), self.similarities, strict=True
        ):
            drawn = panel.imshow(matrix, vmin=low, vmax=high)
            panel.set(title=title, xlabel="its partner", ylabel="photo")
        figure.colorbar(drawn, ax=panels, label="cosine")
        figure.savefig(file)


def check_plot(file: Path) -> None:
    if file.suffix.lower() not in (".png", ".svg", ".pdf") or not file.parent.is_dir():
        raise UsageError(
            f"Cannot draw into {file}. Name a .png, .svg or .pdf in an existing folder."
        )
