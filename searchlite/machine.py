"""The cores, memory and cache folder that a process may use. A container has less than it sees."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import platformdirs

_GROUPS = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")


def cores() -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    shares = [float(count or 1)]
    for group in _groups("cpu"):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError):  # no such file, or "max"
                quota, period = map(int, "".join((group / n).read_text() for n in names).split())
                shares += [quota / period] if quota > 0 else []
    return math.ceil(min(shares))


def free_memory() -> int:
    """In bytes."""
    import psutil

    amounts = [psutil.virtual_memory().available]
    for group in _groups("memory"):
        for limit, used in (("memory.max", "anon"), ("memory.limit_in_bytes", "total_rss")):
            with suppress(OSError, ValueError, KeyError):
                # Not the group's whole usage, which counts cached files that it would give up.
                usage = dict(map(str.split, (group / "memory.stat").read_text().splitlines()))
                amounts.append(int((group / limit).read_text()) - int(usage[used]))
    return max(0, min(amounts))


def _groups(controller: str) -> Iterator[Path]:
    """The folders of this process's control group and of those above it, in either version."""
    with suppress(OSError):
        for line in _MEMBERSHIP.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                own = Path(name.lstrip("/"))
                yield from (_GROUPS / controllers / group for group in (own, *own.parents))


def cache_folder() -> Path:
    chosen = os.environ.get("SEARCHLITE_CACHE")
    return Path(chosen or platformdirs.user_cache_dir("searchlite", False)).expanduser().absolute()
