"""What a search is asked: its terms, each a text, a photo or a vector."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from searchlite.collection.photos import Photo
from searchlite.disk.spelling import Speller
from searchlite.errors import SearchliteError, UsageError
from searchlite.vectors import Floats

if TYPE_CHECKING:
    from PIL.Image import Image

Picture: TypeAlias = "os.PathLike[str] | Image | Photo"
Subject: TypeAlias = "str | Picture | Floats"

# The model reads only the first few dozen words.
MAX_TEXT = 10_000
MAX_TERMS = 100
# At equal weight a photo drowns the words, since photos are far closer to each other than to text.
_PHOTO_BESIDE_TEXT = 0.25


@dataclass(frozen=True)
class Term:
    """Part of a query. A negative weight means "less like this"."""

    subject: Subject
    weight: float = 1


Query: TypeAlias = "Subject | Term | Sequence[Subject | Term]"


def blend(
    text: str = "", like: Sequence[Picture] = (), unlike: Sequence[Picture] = ()
) -> list[Term]:
    """Words with some photos to go toward and some to leave, weighted so that each counts."""
    words = [Term(text)] if text.strip() else []
    weight = _PHOTO_BESIDE_TEXT if words else 1
    toward = [Term(photo, weight / len(like)) for photo in like]
    return words + toward + [Term(photo, -weight / 2 / len(unlike)) for photo in unlike]


def terms_of(query: Query, may_be_empty: bool = False) -> list[Term]:
    """Raises the faults that show before any model is loaded."""
    if isinstance(query, list | tuple) and query and all(isinstance(n, float) for n in query):
        query = np.array(query, np.float32)  # a vector that has been through JSON
    parts = query if isinstance(query, Sequence) and not isinstance(query, str) else [query]
    terms = [part if isinstance(part, Term) else Term(part) for part in parts]
    if may_be_empty and all(isinstance(t.subject, str) and not t.subject.strip() for t in terms):
        return []
    if not terms:
        raise _empty()
    if len(terms) > MAX_TERMS:
        raise _too_long()
    if not all(abs(term.weight) < math.inf for term in terms) or not any(t.weight for t in terms):
        raise UsageError("The weights must be finite, and not all 0.")
    for term in terms:
        check_subject(term.subject)
    return terms


def check_subject(subject: object) -> None:
    if isinstance(subject, str):
        if not subject.strip():
            raise _empty()
        if len(subject) > MAX_TEXT:
            raise _too_long()
    elif isinstance(subject, os.PathLike):
        if not os.path.isfile(Speller().real(subject)):
            raise SearchliteError(f"There is no file {os.fspath(subject)}. Check the path.")
    elif not isinstance(subject, Photo | np.ndarray):
        from PIL.Image import Image

        if not isinstance(subject, Image):
            raise UsageError(
                f"Cannot search by a {type(subject).__name__}. "
                "Give a text, a Path, a PIL image, a hit or a vector."
            )


def _empty() -> UsageError:
    return UsageError('The query is empty. Say what to look for, such as "고양이".')


def _too_long() -> UsageError:
    return UsageError(
        f"A query may have {MAX_TERMS} terms of {MAX_TEXT:,} characters. Shorten this one.",
        code="too_long",
    )
