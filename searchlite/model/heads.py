"""The trained maps that sit on the frozen towers."""

from dataclasses import dataclass

import numpy as np

from searchlite.vectors import Floats, unit

# Cosines with the nearest taught text, about the average text, over which the text head fades in.
_UNRELATED, _RELATED = 0.4, 0.8


@dataclass(frozen=True)
class Heads:
    """Each map is a square matrix that rows are multiplied by; None is the identity."""

    version: int = 0
    image: Floats | None = None
    text: Floats | None = None
    photo: Floats | None = None  # for photo-to-photo search alone
    # The average text, then the taught ones. None: the text head is for every text.
    scope: Floats | None = None

    @property
    def for_photo_queries(self) -> Floats | None:
        return self.image if self.photo is None else self.photo

    def texts(self, vectors: Floats) -> Floats:
        """A text that is like nothing taught passes unchanged, so its search cannot suffer."""
        return unit(vectors + self.familiarity(vectors) * (project(self.text, vectors) - vectors))

    def familiarity(self, vectors: Floats) -> Floats:
        """[texts, 1]: from 0 for a text that is like nothing taught, to 1."""
        if self.scope is None:
            return np.full((*vectors.shape[:-1], 1), self.text is not None, np.float32)
        average, taught = self.scope[0], self.scope[1:]
        nearest = (unit(vectors - average) @ unit(taught - average).T).max(-1, keepdims=True)
        return np.asarray(np.interp(nearest, (_UNRELATED, _RELATED), (0, 1)), np.float32)


def project(head: Floats | None, vectors: Floats) -> Floats:
    return unit(vectors if head is None else vectors @ head)
