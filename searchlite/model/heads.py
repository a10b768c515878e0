"""What training puts on the frozen towers: two maps, and a vector for each name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from searchlite.formats.text import tidy
from searchlite.vectors import Floats, unit

# Cosines with the nearest text in scope, about the average text, over which the text head fades in.
_UNRELATED, _RELATED = 0.4, 0.8

LONGEST_NAME = 8  # in words


@dataclass(frozen=True)
class Name:
    caption: str  # as it was written
    vector: Floats  # in place of the text tower's
    in_phrases: bool  # a folder's name, such as 바다, is too often just a word


@dataclass(frozen=True)
class Heads:
    """Each map is a square matrix that rows are multiplied by; None is the identity."""

    version: int = 0
    image: Floats | None = None
    text: Floats | None = None
    photo: Floats | None = None  # for photo-to-photo search alone
    # Heads from format 1 keep their names in the text head, which is then only for texts like
    # these: the average text, and the taught ones.
    scope: Floats | None = None
    names: Mapping[str, Name] = field(default_factory=dict)  # by `name_key`

    @property
    def for_photo_queries(self) -> Floats | None:
        return self.image if self.photo is None else self.photo

    def name(self, text: str) -> Name | None:
        return self.names.get(name_key(text)) if self.names else None

    def texts(self, vectors: Floats, texts: Sequence[str] = ()) -> Floats:
        """Each of `texts` that is a name gets that name's vector."""
        share = 1 if self.scope is None else self.in_scope(vectors)
        tuned = unit(vectors + share * (project(self.text, vectors) - vectors))
        for row, text in enumerate(texts):
            if name := self.name(text):
                tuned[row] = name.vector
        return tuned

    def in_scope(self, vectors: Floats) -> Floats:
        """[texts, 1]: from 0 for a text that is like none in the scope, to 1."""
        if self.scope is None:
            return np.zeros((*vectors.shape[:-1], 1), np.float32)
        average, taught = self.scope[0], self.scope[1:]
        nearest = (unit(vectors - average) @ unit(taught - average).T).max(-1, keepdims=True)
        return np.asarray(np.interp(nearest, (_UNRELATED, _RELATED), (0, 1)), np.float32)


def name_key(text: str) -> str:
    return tidy(text).casefold()


def project(head: Floats | None, vectors: Floats) -> Floats:
    return unit(vectors if head is None else vectors @ head)
