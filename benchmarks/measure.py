"""Times a whole process, and watches the memory of it and its children."""

import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

SEARCHLITE = [sys.executable, "-m", "searchlite"]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # the peak of the summed resident sizes


def measure(*command: object) -> Cost:
    peak, finished = 0, threading.Event()
    start = time.perf_counter()
    process = psutil.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )

    def watch() -> None:
        nonlocal peak
        family, tick = [process], 0
        while not finished.wait(0.02):
            with suppress(psutil.Error):
                if (tick := tick + 1) % 10 == 0:  # listing children is too slow for every tick
                    family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))

    threading.Thread(target=watch, daemon=True).start()
    errors = process.communicate()[1]
    seconds = time.perf_counter() - start
    finished.set()
    if process.returncode:
        sys.exit(f"{command} failed:\n{errors.decode(errors='replace')}")
    return Cost(seconds, peak / 1e6)
