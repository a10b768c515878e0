"""Draws a training run."""

from pathlib import Path
from typing import TYPE_CHECKING

from searchlite.errors import UsageError

if TYPE_CHECKING:
    from searchlite.train.report import TrainReport


def check_plot(file: Path) -> None:
    if file.suffix.lower() not in (".png", ".svg", ".pdf") or not file.parent.is_dir():
        raise UsageError(
            f"Cannot draw into {file}. Name a .png, .svg or .pdf in an existing folder."
        )


def draw(report: "TrainReport", file: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(13, 4), layout="constrained")
    curve, *panels = figure.subplots(1, 3)
    curve.plot(report.losses)
    curve.set(title="Loss", xlabel="step")
    low = min(float(matrix.min()) for matrix in report.similarities)
    high = max(float(matrix.max()) for matrix in report.similarities)
    for panel, title, matrix in zip(panels, ("Before", "After"), report.similarities, strict=True):
        drawn = panel.imshow(matrix, vmin=low, vmax=high)
        panel.set(title=title, xlabel="its partner", ylabel="photo")
    figure.colorbar(drawn, ax=panels, label="cosine")
    figure.savefig(file)
