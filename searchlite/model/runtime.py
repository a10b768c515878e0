"""Runs a converted tower with OpenVINO."""

import io
import threading
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
import openvino
from numpy.typing import NDArray

from searchlite import machine
from searchlite.vectors import Floats, unit

VERSION: str = openvino.__version__
CORES = machine.cores()

# OpenVINO's bindings let go of the GIL inside C++ static initialisers, so two threads that make
# their first calls together can deadlock. Inference itself runs outside this lock.
_BINDINGS = threading.Lock()


Floating = Literal["f32", "bf16", "f16"]

_ONE_INPUT_A_CORE = {"NUM_STREAMS": CORES, "INFERENCE_NUM_THREADS": CORES}


def processor() -> str:
    """What is compiled for one processor may not run on another."""
    return str(_core().get_property("CPU", "FULL_DEVICE_NAME"))


def half_precisions() -> list[Floating]:
    """Those that this processor has instructions for."""
    able = _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    halves: dict[str, Floating] = {"BF16": "bf16", "FP16": "f16"}
    return [halves[name] for name in halves if name in able]


@cache
def _core() -> Any:
    return openvino.Core()


def _options(floating: Floating) -> dict[str, object]:
    return {
        # The cache may have been made on another processor.
        "INFERENCE_PRECISION_HINT": floating if floating in half_precisions() else "f32",
        "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0,
        "ENABLE_CPU_PINNING": False,
    }


def compile_tower(path: Path, floating: Floating) -> tuple[bytearray, range]:
    """The tower as a blob for this processor, and where its table of words lies in that."""
    core, stream = openvino.Core(), io.BytesIO()
    model = core.read_model(str(path))
    core.compile_model(model, "CPU", _options(floating)).export_model(stream)
    blob = bytearray(stream.getbuffer())
    constants = (node for node in model.get_ops() if node.get_type_name() == "Constant")
    largest = max(constants, key=lambda node: node.get_byte_size())
    # Nothing but a table of words is as large as the rest of a tower.
    start = blob.find(largest.data.tobytes()) if 2 * largest.get_byte_size() > len(blob) else -1
    return blob, range(start, start + largest.get_byte_size()) if start >= 0 else range(0)


class Tower:
    """Safe to call from many threads."""

    def __init__(self, blob: Path | bytearray, floating: Floating, many: bool = False) -> None:
        """With `many`, each core takes an input of its own; otherwise all share one input."""
        # OpenVINO reads its weights from here for as long as it runs, but holds no reference.
        self._blob = (
            np.memmap(blob, np.uint8, "c")
            if isinstance(blob, Path)
            else np.frombuffer(blob, np.uint8)
        )
        self._compiled = _core().import_model(
            openvino.Tensor(self._blob, shared_memory=True),
            "CPU",
            _options(floating) | (_ONE_INPUT_A_CORE if many else {}),
        )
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
