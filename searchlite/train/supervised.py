"""Trains on all the library's captions. Descriptions, names and folders' names go apart."""

from dataclasses import replace

import numpy as np

from searchlite.captions.sync import embed_captions
from searchlite.context import Context
from searchlite.errors import SearchliteError
from searchlite.model.heads import Heads, Name, name_key, project
from searchlite.progress import OnProgress
from searchlite.search.embedding import text_vectors
from searchlite.store import captions, heads, rejections, vectors
from searchlite.store.captions import Pair, StoredCaption
from searchlite.store.heads import Lessons
from searchlite.store.settings import StoredModel
from searchlite.train import names, sentences
from searchlite.train.job import Loss
from searchlite.train.metrics import Pairs, quality
from searchlite.train.report import Taught, TrainReport
from searchlite.vectors import Floats
from searchlite.worker import Worker

_OTHERS = 2048
_SHOWN = 24


class _Material:
    """The captions and the vectors that a run learns from."""

    def __init__(
        self, context: Context, model: StoredModel, seed: int, progress: OnProgress
    ) -> None:
        embed_captions(context, progress)
        with context.database.reading() as connection:
            self.rejected = rejections.everything(connection)
            self.captions = [
                caption
                for caption in captions.visible(connection)
                if Pair(caption.photo_id, name_key(caption.text)) not in self.rejected
            ]
            wanted = {c.photo_id for c in self.captions} | {p.photo_id for p in self.rejected}
            ids, photos = vectors.of_photos(connection, model, wanted)
            self.photos: dict[int, Floats] = dict(zip(ids.tolist(), photos, strict=True))
            self._sample_ids, self._sample = vectors.sample(connection, model, _OTHERS, seed)
            self.current = heads.active(connection, model)
            self.signature = heads.signature(connection)
        if not self.captions:
            raise SearchliteError(
                "There are no captions to learn from. Give a caption file, or add some "
                'with: searchlite caption add "초코" dog1.jpg dog2.jpg dog3.jpg',
                code="no_captions",
            )
        self.spelling = {name_key(caption.text): caption.text for caption in self.captions}
        texts = list(self.spelling.values())
        rows = text_vectors(context, model, texts, Heads(), progress, stored=True)
        self._texts = dict(zip(self.spelling, rows, strict=True))
        self.level = context.encoder(model).references.usual_score(self._sample)

    def pairs(self, chosen: list[StoredCaption], more_photos: set[int] | None = None) -> Pairs:
        named = sorted({(caption.photo_id, name_key(caption.text)) for caption in chosen})
        ids = sorted({photo_id for photo_id, _ in named} | (more_photos or set()))
        keys = sorted({key for _, key in named})
        photos, texts = [self.photos[id] for id in ids], [self._texts[key] for key in keys]
        return Pairs.of(np.array(ids), np.array(photos), keys, np.array(texts), named)

    def having(self, keys: set[str]) -> list[StoredCaption]:
        return [caption for caption in self.captions if name_key(caption.text) in keys]

    def others(self, chosen: list[StoredCaption]) -> Floats:
        return self._sample[~np.isin(self._sample_ids, [caption.photo_id for caption in chosen])]


def train(
    context: Context, model: StoredModel, loss: Loss, seed: int, progress: OnProgress
) -> TrainReport:
    """Always from the base model and on everything, so a new name cannot displace an old one."""
    with Worker() as worker:
        material = _Material(context, model, seed, progress)
        keys = names.names_among(material.captions)
        own = {name_key(c.text) for c in material.captions if c.origin != "folder"}
        described, named, labelled = map(
            material.having, (material.spelling.keys() - keys, keys & own, keys - own)
        )
        tuning = None
        if len({caption.photo_id for caption in described}) >= sentences.FEWEST_PHOTOS:
            pairs, others = material.pairs(described), material.others(described)
            tuning = sentences.tune(pairs, others, loss, seed, worker, progress)
        new = replace(tuning.heads if tuning else Heads(), photo=material.current.photo)
        fits, learned = [tuning.fitted] if tuning else [], dict[str, Name]()
        for group in filter(None, (named, labelled)):
            refused = _refused(material, {name_key(caption.text) for caption in group})
            pairs = material.pairs(group, {photo_id for photo_id, _ in refused})
            links, others = pairs.linking(refused), material.others(group)
            found, fitted = names.learn(
                pairs, links, others, new, material.level, loss, seed, worker, progress
            )
            learned |= {
                key: Name(material.spelling[key], vector, key in own)
                for key, vector in found.items()
            }
            fits += [fitted] if fitted else []
    new = replace(new, names=learned)

    everything, others = material.pairs(material.captions), material.others(material.captions)
    before, after = (
        (tuning.before, tuning.after)
        if tuning
        else (quality(everything, tuned, others) for tuned in (material.current, new))
    )
    settled = all(np.isfinite(array).all() for fitted in fits for array in fitted.arrays)
    summary = f"{loss}: {len(learned):,} names learned, {len(described):,} descriptions"
    lessons = Lessons(frozenset(everything.ids.tolist()), material.signature)
    with context.database.writing() as connection:
        version = heads.add(connection, model, new, lessons, summary)
        if settled:
            heads.switch_on(connection, model, version)
    counts = np.bincount(everything.links[:, 1])
    return TrainReport(
        version,
        None if settled else "training did not settle",
        len(material.captions),
        len(described) if tuning else 0,
        before,
        after,
        fits[-1].temperature if fits else 0,
        [value for fitted in fits for value in fitted.losses],
        (_similarities(everything, material.current), _similarities(everything, new)),
        names=[
            Taught(material.spelling[key], int(count), "learned" if key in learned else "known")
            for key, count in sorted(
                zip(everything.labels, counts, strict=True), key=lambda n: n[0] not in own
            )
            if key in keys
        ],
        descriptions=len(described),
        descriptions_helped=new.image is not None,
    )


def _refused(material: _Material, keys: set[str]) -> list[Pair]:
    return sorted(p for p in material.rejected if p.text in keys and p.photo_id in material.photos)


def _similarities(pairs: Pairs, tuned: Heads) -> Floats:
    firsts = pairs.links[np.unique(pairs.links[:, 1], return_index=True)[1]]
    distinct = firsts[np.unique(firsts[:, 0], return_index=True)[1]][:_SHOWN]
    texts = tuned.texts(pairs.texts[distinct[:, 1]], [pairs.labels[n] for n in distinct[:, 1]])
    return project(tuned.image, pairs.photos[distinct[:, 0]]) @ texts.T
