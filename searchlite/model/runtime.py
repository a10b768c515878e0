"""Runs a converted tower with OpenVINO."""

import os
import queue
from pathlib import Path
from typing import Any

import numpy as np
import openvino
from numpy.typing import NDArray

from searchlite.vectors import Floats, unit

VERSION: str = openvino.__version__
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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
        self._idle: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def __call__(self, one: NDArray[Any]) -> Floats:
        """The unit vector for one input."""
        try:
            request = self._idle.get_nowait()
        except queue.Empty:
            request = self._compiled.create_infer_request()
        request.start_async(np.array(one[None]))
        request.wait()
        vector = unit(request.get_output_tensor().data[0])
        self._idle.put(request)
        return vector
