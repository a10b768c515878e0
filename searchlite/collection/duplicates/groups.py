"""Groups the files that hold the same picture, and names the one to keep."""

import os
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from searchlite import machine, paths
from searchlite.collection.duplicates import candidates, on_disk
from searchlite.collection.duplicates.grouping import Grouping, Picture
from searchlite.collection.duplicates.keeper import (
    Reason,
    merit,
    reason_among_equals,
    reason_to_keep,
)
from searchlite.collection.duplicates.on_disk import File
from searchlite.collection.duplicates.renditions import Rendition, look_at
from searchlite.collection.photos import Photo, describe
from searchlite.context import Context
from searchlite.errors import UnreadablePhoto
from searchlite.formats.decoders import Decoders
from searchlite.progress import OnProgress, Progress
from searchlite.store import captions, files

# Each may hold two whole pictures.
_THREADS = min(4, machine.cores())


@dataclass(frozen=True)
class Duplicates:
    kind: Literal["identical", "near"]  # identical: all the files have the same bytes
    paths: list[Path]  # distinct files that are on disk, with `keep` first
    size: int  # of all the files together, in bytes
    photos: list[Photo]  # one for each content; their paths and copies are exactly `paths`
    keep: Path
    reason: Reason
    sizes: list[int]  # of each of `paths`
    freed: int  # by deleting all but `keep`; a link frees nothing
    stranded: list[str]  # captions that the others have and `keep` lacks


def find_duplicates(context: Context, progress: OnProgress) -> list[Duplicates]:
    with context.database.reading() as connection:
        crowds = candidates.crowds(connection)
        ids = sorted({*files.repeated_photos(connection), *(id for c in crowds for id in c)})
        photos = describe(connection, ids)
        digests = {id: rows[0].digest for id, rows in files.locations(connection, ids).items()}
        captioned = defaultdict[int, set[str]](set)
        for caption in captions.of_photos(connection, ids):
            captioned[caption.photo_id] |= {caption.text} if caption.origin != "folder" else set()
    pool, decoders = ThreadPoolExecutor(_THREADS), context.decoders
    try:
        held = _files_now(photos, digests, pool, progress)
        crowds = [left for crowd in crowds if len(left := [id for id in crowd if held[id]]) > 1]
        groups = []
        for picture in _pictures(crowds, held, digests, decoders, pool, progress):
            members = [picture.keeper, *sorted(picture.copies, key=merit, reverse=True)]
            reason = reason_to_keep(picture.keeper, members[1])
            groups.append(
                _group([(photos[m.id], held.pop(m.id)) for m in members], reason, captioned)
            )
    finally:
        pool.shutdown(cancel_futures=True)
    for id, same in held.items():
        if len(same) > 1:
            groups.append(
                _group([(photos[id], same)], reason_among_equals(same[0], same[1]), captioned)
            )
    return sorted(groups, key=lambda group: (-group.size, group.paths))


def _files_now(
    photos: dict[int, Photo],
    digests: dict[int, bytes],
    pool: Executor,
    progress: OnProgress,
) -> dict[int, list[File]]:
    names = {id: list(map(os.fsencode, (p.path, *p.copies))) for id, p in photos.items()}
    there = on_disk.present(name for recorded in names.values() for name in recorded)

    def check(id: int) -> list[File]:
        found = [there[name] for name in names[id] if name in there]
        return on_disk.distinct_files(found, digests[id])

    held = {}
    for id, found in zip(names, pool.map(check, names), strict=True):
        held[id] = found
        progress(Progress("Checking files", len(held), len(names)))
    return held


def _pictures(
    crowds: list[list[int]],
    held: dict[int, list[File]],
    digests: dict[int, bytes],
    decoders: Decoders,
    pool: Executor,
    progress: OnProgress,
) -> Iterator[Picture]:
    """Those that have copies."""

    def look(id: int) -> Rendition | None:
        with suppress(UnreadablePhoto):
            return look_at(id, digests[id], held[id], decoders)
        return None

    done, total = 0, 2 * sum(map(len, crowds))  # each photo is looked at, and then placed

    def advance(steps: int) -> None:
        nonlocal done
        done += steps
        progress(Progress("Comparing", done, total, "step"))

    for batch in _batches(crowds):
        seen = {}
        for rendition in pool.map(look, (id for crowd in batch for id in crowd)):
            if rendition:
                seen[rendition.id] = rendition
            advance(1 if rendition else 2)
        groupings = [Grouping([seen[id] for id in c if id in seen], decoders) for c in batch]
        while unfinished := [grouping for grouping in groupings if grouping.waiting]:
            for _ in pool.map(Grouping.place_next, unfinished):
                advance(1)
        yield from (picture for s in groupings for picture in s.pictures if picture.copies)


def _batches(crowds: list[list[int]]) -> Iterator[list[list[int]]]:
    batch, count = list[list[int]](), 0
    for crowd in crowds:
        if count + len(crowd) > candidates.LARGEST_CROWD:
            yield batch
            batch, count = [], 0
        batch.append(crowd)
        count += len(crowd)
    yield batch


def _group(
    members: list[tuple[Photo, list[File]]], reason: Reason, captioned: dict[int, set[str]]
) -> Duplicates:
    photos = []
    for photo, same in members:
        first, *others = (paths.as_path(file.path) for file in same)
        photos.append(replace(photo, path=first, copies=tuple(others), offline=False))
    every = [file for _, same in members for file in same]
    return Duplicates(
        "identical" if len(members) == 1 else "near",
        [paths.as_path(file.path) for file in every],
        sum(file.size for file in every),
        photos,
        keep=photos[0].path,
        reason=reason,
        sizes=[file.size for file in every],
        freed=sum(file.frees for file in every[1:]),
        stranded=sorted(
            {text for p in photos for text in captioned[p.id]} - captioned[photos[0].id]
        ),
    )
