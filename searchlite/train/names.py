"""Learns a vector for each name, from the few photos that have it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from searchlite.language import dictionary
from searchlite.model.heads import LONGEST_NAME, Heads, name_key, project
from searchlite.progress import OnProgress
from searchlite.store.captions import StoredCaption
from searchlite.train.job import Fitted, Loss, NameJob, fit_names
from searchlite.train.metrics import Pairs
from searchlite.vectors import Floats, Ids
from searchlite.worker import Worker

# About how far above the level of everyday phrases a photo scores for a text that describes it.
# The sigmoid loss has no other rival to set a name against, so it asks for more.
_MATCH_MARGINS = {"infonce": 0.06, "sigmoid": 0.1}
# The least for a word that the model has surely recognised.
_KNOWN_MARGIN = 0.045
# How far below those the photos of all other names must be.
_APART = 0.05


def names_among(captions: Sequence[StoredCaption]) -> set[str]:
    """By their keys. A caption of several words is a name only if photos share it."""
    photos = Counter(name_key(caption.text) for caption in captions)
    return {
        key
        for key, count in photos.items()
        if len(key.split()) <= (LONGEST_NAME if count > 1 else 1)
    }


def learn(
    pairs: Pairs,
    rejected: Ids,
    others: Floats,
    heads: Heads,
    level: float,
    loss: Loss,
    seed: int,
    worker: Worker,
    progress: OnProgress,
) -> tuple[dict[str, Floats], Fitted | None]:
    """On top of `heads`. A name that the model knows already gets no vector."""
    pairs = replace(
        pairs, photos=project(heads.image, pairs.photos), texts=heads.texts(pairs.texts)
    )
    known = _known(pairs, rejected, level)
    if known.all():
        return {}, None
    others = project(heads.image, others)
    job = NameJob(pairs, rejected, known, others, level + _MATCH_MARGINS[loss], loss, seed)
    fitted = worker.call(partial(fit_names, job), progress)
    learned = zip(pairs.labels, fitted.arrays[0], known, strict=True)
    return {name: vector for name, vector, fixed in learned if not fixed}, fitted


def _known(pairs: Pairs, rejected: Ids, level: float) -> NDArray[np.bool_]:
    """An everyday word, whose photos the model finds by itself and tells from other names'.

    A few photos of 떡볶이 would only narrow the word to their own plates and tables.
    """
    known = np.zeros(len(pairs.texts), bool)
    for name in np.setdiff1d(np.arange(len(known)), rejected[:, 1]):
        own = pairs.links[pairs.links[:, 1] == name, 0]
        word = dictionary.names_a_thing(pairs.labels[name])
        if word and np.median(pairs.photos[own] @ pairs.texts[name]) > level + _KNOWN_MARGIN:
            scores = pairs.photos @ pairs.texts[name]
            known[name] = np.delete(scores, own).max(initial=-1) < np.median(scores[own]) - _APART
    return known
