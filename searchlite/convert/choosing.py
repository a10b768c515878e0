"""Picks the fastest way to run a tower on this processor, among those that give right vectors."""

import platform
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import openvino
from numpy.typing import NDArray

from searchlite.errors import SearchliteError
from searchlite.model import runtime
from searchlite.model.probes import agree
from searchlite.model.runtime import Floating, Tower
from searchlite.vectors import Floats

# A later way is a little less exact, so it has to be faster by more than timing's noise.
_WORTH_IT = 0.95
_ROUNDS = 3
_FLOAT_RECIPES = {"f32": "float32", "bf16": "bfloat16", "f16": "float16"}


class Way(NamedTuple):
    recipe: str
    floating: Floating  # the type of whatever is not an integer
    build: Callable[[], Any]


def plain_way(exported: Callable[[], Any], floating: Floating = "f32") -> Way:
    return Way(_FLOAT_RECIPES[floating], floating, exported)


def quick_ways(
    quantised: Callable[[], Any], exported: Callable[[], Any], mixed: bool
) -> Iterator[Way]:
    """`mixed`: int8 may have half precision around it."""
    quantised, halves = cache(quantised), runtime.half_precisions()
    yield Way("int8", "f32", quantised)
    yield from (Way(f"int8-{half}", half, quantised) for half in halves if mixed)
    # On x86 an integer product is always the quicker, and exporting takes half a minute.
    if platform.machine().lower() not in ("x86_64", "amd64"):
        yield from (plain_way(exported, half) for half in halves)


def fastest(ways: Sequence[Way], path: Path, probes: NDArray[Any], expected: Floats) -> Way | None:
    """`path` is written to along the way."""
    towers = {}
    for way in ways:
        try:
            save(way, path)
            tower = Tower(runtime.compile_tower(path, way.floating)[0], way.floating)
            if agree(np.array(list(map(tower, probes))), expected):
                towers[way] = tower
        except (RuntimeError, SearchliteError):  # no kernel for some part of it, or no export
            continue
    # In turns, so that a busy spell falls on all alike.
    turns = [[_seconds(t, one) for t in towers.values()] for one in [*probes] * _ROUNDS]
    best, least = None, np.inf
    for way, seconds in zip(towers, np.min(turns, 0), strict=True):
        if seconds < _WORTH_IT * least:
            best, least = way, seconds
    return best


def save(way: Way, path: Path) -> None:
    openvino.save_model(way.build(), path, compress_to_fp16=False)


def _seconds(tower: Tower, one: NDArray[Any]) -> float:
    start = time.perf_counter()
    tower(one)
    return time.perf_counter() - start
