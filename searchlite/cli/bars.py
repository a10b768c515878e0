"""Progress, drawn on standard error."""

import sys
import threading
from typing import Any

from searchlite.cli.output import note
from searchlite.progress import Progress

# In a log, each redraw is a line of its own.
_LOG_SECONDS = 10


class Bars:
    def __init__(self) -> None:
        self._bar: Any = None
        self._stage: tuple[str, int] | None = None
        self._drawing = threading.Lock()  # a server's requests report side by side

    def __call__(self, event: Progress) -> None:
        with self._drawing:
            self._draw(event)

    def _draw(self, event: Progress) -> None:
        if event.total is None:
            self.close()
            note(event.stage)
            return
        if self._stage != (event.stage, event.total):
            self.close()
            if event.done >= event.total:
                return
            from tqdm import tqdm

            self._stage = (event.stage, event.total)
            self._bar = tqdm(
                desc=event.stage,
                initial=event.done,
                total=event.total,
                unit=event.unit,
                unit_scale=event.unit == "B",
                smoothing=0.05,
                mininterval=0.1 if sys.stderr.isatty() else _LOG_SECONDS,
                dynamic_ncols=True,
            )
        self._bar.update(event.done - self._bar.n)
        if event.done >= event.total:
            self.close()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = self._stage = None
