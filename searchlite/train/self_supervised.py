"""Trains the photo-to-photo head on edited views of a sample of the library."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np

from searchlite.context import Context
from searchlite.errors import SearchliteError, UnreadablePhoto
from searchlite.formats.original import Original
from searchlite.model.heads import Heads, project
from searchlite.progress import OnProgress, Progress
from searchlite.store import files, heads, vectors
from searchlite.store.settings import StoredModel
from searchlite.train.job import fit_photo_head
from searchlite.train.metrics import Pairs, quality
from searchlite.train.report import TrainReport
from searchlite.vectors import Floats
from searchlite.worker import Worker

_SAMPLE = 400
_FEWEST = 10
_OTHERS = 4096


def train(context: Context, model: StoredModel, seed: int, progress: OnProgress) -> TrainReport:
    with context.database.reading() as connection:
        ids, originals = vectors.sample(connection, model, _SAMPLE, seed)
        others = vectors.sample(connection, model, _OTHERS, seed, without=ids)[1]
        places = files.locations(connection, ids.tolist())
        current = heads.active(connection, model)
    made = _views(context, model, [places[id][0].path for id in ids.tolist()], seed, progress)
    if len(made) < _FEWEST:
        raise SearchliteError(
            f"This needs {_FEWEST} photos that can be opened, and found {len(made)}. "
            "Ingest more, or plug their drive in."
        )
    order = np.random.default_rng(seed).permutation(len(made))
    views, originals = np.array(list(made.values()))[order], originals[list(made)][order]
    held = len(views) // 5
    with Worker() as worker:
        job = partial(fit_photo_head, views[held:], seed)
        fitted = worker.call(job, progress)
    (head,), losses, temperature = fitted.arrays, fitted.losses, fitted.temperature

    # Each held-out view asks for its original, among all the photos at hand.
    asked = np.arange(2 * held)
    pairs = Pairs(
        originals[:held], views[:held].reshape(2 * held, -1), np.column_stack([asked // 2, asked])
    )
    old, rivals = current.for_photo_queries, np.vstack([originals[held:], others])
    before, after = (quality(pairs, Heads(image=h, text=h), rivals) for h in (old, head))
    better = after.text_to_photo.mean_ap >= before.text_to_photo.mean_ap
    summary = (
        f"self-supervised: {len(views)} photos, "
        f"R@1 {before.text_to_photo.at_1:.1f} to {after.text_to_photo.at_1:.1f}"
    )
    with context.database.writing() as connection:
        lessons = heads.lessons(connection, current.version)
        version = heads.add(connection, model, replace(current, photo=head), lessons, summary)
        if better:
            heads.switch_on(connection, model, version)
    first, second = (project(h, views[:24, 0]) @ project(h, views[:24, 1]).T for h in (old, head))
    refusal = None if better else "they find edited copies less well"
    return TrainReport(
        version, refusal, len(views), held, before, after, temperature, losses, (first, second)
    )


def _views(
    context: Context, model: StoredModel, paths: list[bytes], seed: int, progress: OnProgress
) -> dict[int, Floats]:
    """Two vectors for each file that can be read, by its place in `paths`."""
    encoder, decoders = context.encoder(model, progress), context.decoders

    def embed(place: int) -> Floats | None:
        try:
            original = Original.at(paths[place])
            pair = decoders.edits(original, encoder.manifest.framing, f"{seed} {place}")
        except UnreadablePhoto:
            return None
        return np.array([encoder.embed_photo(pixels, many=True) for pixels in pair])

    made = {}
    with ThreadPoolExecutor(encoder.feeders) as pool:
        for place, pair in enumerate(pool.map(embed, range(len(paths)))):
            if pair is not None:
                made[place] = pair
            progress(Progress("Making views", place + 1, len(paths)))
    return made
