"""Times the single writer, and training on 5,000 pairs, with the embedding left out."""

import os
import tempfile
import time
from datetime import datetime
from pathlib import Path

import numpy as np

from searchlite import Library
from searchlite.disk.scan import Found
from searchlite.formats.descriptions import Words
from searchlite.formats.sidecars import Beside
from searchlite.ingest.commit import commit_outcomes
from searchlite.ingest.passes import Pass, Standard
from searchlite.ingest.reading import Content, Read
from searchlite.progress import silent
from searchlite.store import captions
from searchlite.store.photos import Facts
from searchlite.store.vectors import Part
from searchlite.vectors import unit

PHOTOS, BATCH, PAIRS = 100_000, 2000, 5000

with tempfile.TemporaryDirectory() as scratch, Library(Path(scratch, "library")) as library:
    database, model = library._context.database, library._context.model(silent)
    chance, seconds = np.random.default_rng(0), 0
    rows = unit(chance.standard_normal((PHOTOS, model.width), np.float32))
    facts = Facts(4000, 3000, datetime(2024, 5, 3), "exif", "a camera", 37.5, 127.0)
    for start in range(0, PHOTOS, BATCH):
        outcomes = [
            Read(
                Found(os.fsencode(Path(scratch, str(n // 500), f"IMG_{n}.jpg")), bytes(24), 0),
                chance.bytes(32),
                4_000_000,
                Content(set(Pass), facts, Words(), bytes(1024), [Part(rows[n], "drawn")]),
                Beside(),
            )
            for n in range(start, start + BATCH)
        ]
        began = time.perf_counter()
        with database.writing() as connection:
            commit_outcomes(Standard(model, exact=False), connection, outcomes)
        seconds += time.perf_counter() - began
    print(f"writer: {PHOTOS / seconds:,.0f} photos a second")

    # Each text is a faint, shuffled echo of its photo, so that there is something to learn.
    texts = [f"caption {n}" for n in range(PAIRS)]
    echoes = unit(np.roll(rows[:PAIRS], 1, axis=1) + rows[PAIRS : 2 * PAIRS])
    with database.writing() as connection:
        captions.add(connection, [captions.Pair(n + 1, t) for n, t in enumerate(texts)], "typed")
        captions.add_vectors(connection, model, texts, echoes)
    began = time.perf_counter()
    steps = len(library.train().losses)
    print(f"training on {PAIRS:,} pairs: {time.perf_counter() - began:.1f} s, {steps} steps")
