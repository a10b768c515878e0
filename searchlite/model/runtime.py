"""Runs a converted tower with OpenVINO."""

import os
import threading
from pathlib import Path
from typing import Any

import numpy as np
import openvino
from numpy.typing import NDArray

from searchlite.vectors import Floats, unit

VERSION: str = openvino.__version__
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

# OpenVINO's bindings let go of the GIL inside C++ static initialisers, so two threads that make
# their first calls together can deadlock. Inference itself runs outside this lock.
_BINDINGS = threading.Lock()


class Tower:
    """Safe to call from many threads."""

    def __init__(self, path: Path, many: bool = False) -> None:
        """With `many`, each core takes an input of its own; otherwise all share one input."""
        options: dict[str, Any] = {
            "INFERENCE_PRECISION_HINT": "f32",
            "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0,
            "ENABLE_CPU_PINNING": False,
            "CACHE_DIR": str(path.parent / "compiled"),
        }
        if many:
            options |= {"NUM_STREAMS": CORES, "INFERENCE_NUM_THREADS": CORES}
        self._compiled = openvino.Core().compile_model(str(path), "CPU", options)
        self._idle: list[Any] = []

    def __call__(self, one: NDArray[Any]) -> Floats:
        """The unit vector for one input."""
        with _BINDINGS:
            request = self._idle.pop() if self._idle else self._compiled.create_infer_request()
            request.start_async(np.array(one[None]))
        request.wait()
        with _BINDINGS:
            vector = unit(request.get_output_tensor().data[0])
            self._idle.append(request)
        return vector
