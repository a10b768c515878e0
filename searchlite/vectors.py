"""The array types that the parts exchange."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float32]
Ids = NDArray[np.int64]
Pixels = NDArray[np.uint8]


def unit(vectors: ArrayLike) -> Floats:
    """Each row at length one; a zero row stays zero."""
    rows = np.asarray(vectors, np.float32)
    lengths = np.sqrt(np.einsum("...i,...i->...", rows, rows))[..., None]
    return np.asarray(rows / np.maximum(lengths, np.float32(1e-12)))
