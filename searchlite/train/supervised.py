"""Trains the image and text heads on all the library's captions."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from searchlite.captions.sync import embed_captions
from searchlite.context import Context
from searchlite.errors import SearchliteError
from searchlite.model.heads import Heads, project
from searchlite.progress import OnProgress
from searchlite.search.embedding import text_vectors
from searchlite.store import captions, heads, vectors
from searchlite.store.heads import Lessons
from searchlite.store.settings import StoredModel
from searchlite.train.job import Job, Loss, fit_heads
from searchlite.train.metrics import Pairs, quality
from searchlite.train.report import TrainReport
from searchlite.vectors import Floats, Ids
from searchlite.worker import Worker

_OTHERS = 2048
# A name needs its few photos more than the measurement does.
_PHOTOS_KEPT_PER_TEXT = 4
_HELD_OUT = range(20, 501)
# Points of mean average precision that may be chance.
_TOLERANCE = 2
# About how far above its usual good score a photo scores for a text that describes it.
_MATCH_MARGIN = 0.06
_SHOWN = 24


def train(
    context: Context, model: StoredModel, loss: Loss, seed: int, progress: OnProgress
) -> TrainReport:
    """Always from the base model and on everything, so a new name cannot displace an old one."""
    with Worker() as worker:
        embed_captions(context, progress)
        references = context.encoder(model, progress).references
        with context.database.reading() as connection:
            rows = captions.visible(connection)
            if not rows:
                raise SearchliteError(
                    "There are no captions to learn from. Give a caption file, or add some "
                    'with: searchlite caption add "초코" dog1.jpg dog2.jpg dog3.jpg'
                )
            ids, photos = vectors.of_photos(connection, model, {row.photo_id for row in rows})
            others = vectors.sample(connection, model, _OTHERS, seed, without=ids)[1]
            current = heads.active(connection, model)
            taught = heads.lessons(connection, current.version)
        named = [(row.photo_id, row.text) for row in rows]
        texts = sorted({row.text for row in rows})
        rows_of_texts = text_vectors(context, model, texts, None, progress, stored=True)
        pairs = Pairs.of(ids, photos, texts, rows_of_texts, named)
        seen = np.isin(ids, list(taught.photo_ids))
        held_out = _held_out(pairs.links, seen, seed)
        bar = references.usual_scores(photos, "en") + np.float32(_MATCH_MARGIN)
        job = Job(pairs, held_out, others, references.anchors(), bar, loss, seed)
        fitted = worker.call(partial(fit_heads, job), progress)

    new = replace(fitted.heads, photo=current.photo)
    if held_out.any():
        judged = pairs.only(held_out)
        # Heads that were trained on these photos are no fair rival; the base model stands in.
        rival = Heads() if seen[pairs.links[held_out, 0]].any() else current
        before, after = quality(judged, rival), quality(judged, fitted.before_held_out)
    else:
        before, after = quality(pairs, current, others), quality(pairs, new, others)
    known = np.array([row.id <= taught.last_caption for row in rows]) & seen[pairs.links[:, 0]]
    refusal = None
    if not all(np.isfinite(head).all() for head in (new.image, new.text) if head is not None):
        refusal = "training did not settle"
    elif after.overall < before.overall - _TOLERANCE:
        refusal = "they rank these captions' photos worse"
    elif known.any() and _forgets(pairs.only(known), current, new):
        refusal = "they do worse on what was taught before"

    lessons = Lessons(frozenset(ids.tolist()), max(row.id for row in rows))
    summary = f"{loss}: {len(rows):,} pairs, mAP {before.overall:.1f} to {after.overall:.1f}"
    with context.database.writing() as connection:
        version = heads.add(connection, model, new, lessons, summary)
        if refusal is None:
            heads.switch_on(connection, model, version)
    return TrainReport(
        version,
        refusal,
        len(rows),
        int(held_out.sum()),
        before,
        after,
        fitted.temperature,
        fitted.losses,
        (_similarities(pairs, current), _similarities(pairs, new)),
    )


def _held_out(links: Ids, seen: NDArray[np.bool_], seed: int) -> NDArray[np.bool_]:
    """Whole photos, and first those that the current heads have not seen."""
    spare = np.bincount(links[:, 1]) - _PHOTOS_KEPT_PER_TEXT
    # A caption of one photo alone is a description, and can go with it.
    spare[spare == 1 - _PHOTOS_KEPT_PER_TEXT] = 1
    by_photo = links[np.argsort(links[:, 0], kind="stable")]
    texts_of = np.split(by_photo[:, 1], np.unique(by_photo[:, 0], return_index=True)[1][1:])
    wanted, chosen = min(len(seen) // 8, _HELD_OUT[-1]), list[int]()
    for photo in np.argsort(seen + np.random.default_rng(seed).random(len(seen))):
        if len(chosen) < wanted and (spare[texts_of[photo]] > 0).all():
            spare[texts_of[photo]] -= 1
            chosen.append(int(photo))
    return np.isin(links[:, 0], chosen if len(chosen) in _HELD_OUT else [])


def _forgets(known: Pairs, current: Heads, new: Heads) -> bool:
    # A photo's further captions are no rivals to its earlier ones, so only texts ask here.
    before, after = (quality(known, h, limit=1000).text_to_photo.mean_ap for h in (current, new))
    return after < before - _TOLERANCE


def _similarities(pairs: Pairs, tuned: Heads) -> Floats:
    firsts = pairs.links[np.unique(pairs.links[:, 1], return_index=True)[1]]
    distinct = firsts[np.unique(firsts[:, 0], return_index=True)[1]][:_SHOWN]
    photos, texts = pairs.photos[distinct[:, 0]], pairs.texts[distinct[:, 1]]
    return project(tuned.image, photos) @ tuned.texts(texts).T
