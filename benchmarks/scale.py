"""Times each command, and checks the index's recall, on large synthetic libraries.

    python scale.py PHOTOS WORK SIZE...

The vectors are drawn around those of the real photos in PHOTOS, with their covariance. The files
are empty, but on disk, so that a refresh has its real work to do.
"""

import csv
import os
import shutil
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from datetime import datetime, timedelta
from itertools import count, permutations
from pathlib import Path
from statistics import median

import httpx
import numpy as np
from measure import SEARCHLITE, measure
from speed import stage

from searchlite import Filter, Library
from searchlite.disk.scan import Scanner
from searchlite.ingest import naming
from searchlite.ingest.passes import NAMING, VERSIONS, awaiting
from searchlite.search.filters import selection
from searchlite.store import files, folders, photos, settings, vectors
from searchlite.store.database import Database
from searchlite.vectors import unit

BLOCK = 1000
FILTERS = {
    "no filter": None,
    "50%": Filter(after="2015"),
    "0.1%": Filter(after="2020-03-01", before="2020-03-08"),
    "a place, 12%": Filter(near="제주"),
}

# Half the albums are from home, and the rest from trips.
POSITIONS = [(37.57, 126.98)] * 4 + [
    (33.45, 126.55),
    (35.17, 129.07),
    (48.86, 2.35),
    (35.68, 139.7),
]
ROUTES = [
    *("search?q=dog", "listings?q=dog&k=120", "listings?q=dog", "listings?k=120", "listings"),
    *("photos/{}", "completions?q=이", "names", "names/review?text=이름7", "folders", "activity"),
]
QUESTIONS = ["2019년 여름 제주에서 찍은 {}", "2015년 이후 서울 {}", "{} in Busan in 2012"]


def build(seed_library: Path, folder: Path, size: int) -> None:
    database = Database(shutil.copytree(seed_library, folder / "library"))
    root, chance = folder / "photos", np.random.default_rng(0)
    with database.writing() as connection:
        model = settings.model(connection)
        real = np.vstack([block for _, block in vectors.after(connection, model, 0)])
        spread = np.linalg.cholesky(np.cov(real.T) + 1e-7 * np.eye(model.width)).astype("f4")
        sketches = photos.sketches_of(connection, files.eligible(connection))
        greys = np.array([np.frombuffer(row.pixels, np.uint8) for row in sketches])
        for table in ("files", "photos", "roots"):
            connection.exec_driver_sql(f"DELETE FROM {table}")
        folders.set_roots(connection, [os.fsencode(root)])
    for start in range(1, size + 1, BLOCK):
        ids, album = range(start, start + BLOCK), root / f"{start:07}"
        album.mkdir(parents=True)
        for id in ids:
            (album / f"{id:07}.jpg").touch()
        noise = chance.standard_normal((BLOCK, model.width), np.float32) @ spread.T
        drawn = unit(real[chance.integers(len(real), size=BLOCK)] + 0.5 * noise)
        mixed = greys[chance.integers(len(greys), size=(3, BLOCK))].mean(0).astype(np.uint8)
        found = Scanner([], [], b"").walk(os.fsencode(album))
        digests = [id.to_bytes(32) for id in ids]
        with database.writing() as connection:
            photos.put_facts(connection, dict.fromkeys(digests, photos.Facts(4, 3)))
            stored = photos.by_digest(connection, digests)
            own = [stored[digest].id for digest in digests]
            photos.add_passes(connection, own, {p: VERSIONS[p] for p in VERSIONS.keys() - NAMING})
            photos.put_sketches(connection, dict(zip(own, map(bytes, mixed), strict=True)))
            parts = ([vectors.Part(vector, "drawn")] for vector in drawn)
            vectors.put(connection, model, dict(zip(own, parts, strict=True)))
            days = (datetime(2005, 1, 1) + timedelta(days=7305 * id / size) for id in ids)
            near = POSITIONS[start // BLOCK % len(POSITIONS)] + chance.normal(0, 0.02, (BLOCK, 2))
            rows = zip(found, own, days, near.tolist(), strict=True)
            files.put_present(
                connection,
                [
                    files.Present(f.path, f.stamp, id, 0, day, "file", *at)
                    for f, id, day, at in rows
                ],
            )
    with database.reading() as connection:
        unnamed, start = awaiting(connection, *NAMING), time.perf_counter()
    naming.catch_up(database, unnamed, lambda _: None)
    print(f"  names and places {time.perf_counter() - start:.0f} s", flush=True)
    database.close()
    shutil.rmtree(database.derived, ignore_errors=True)


def search(folder: Path) -> None:
    with Path(__file__).with_name("presence.tsv").open(encoding="utf-8") as file:
        texts = [
            row[code] for row in csv.DictReader(file, delimiter="\t") for code in ("en", "ko")
        ][::2]
    with Library(folder / "library") as library:
        library.search("warm")
        for question in ("{}", *QUESTIONS):
            seconds = []
            for text in texts:
                start = time.perf_counter()
                hits = library.search(question.format(text))
                seconds.append(time.perf_counter() - start)
            took, most = 1000 * median(seconds), 1000 * np.percentile(seconds, 95)
            print(f"  warm {question}: {took:.0f} ms, 95% in {most:.0f} ms, {len(hits)} photos")

        context = library._context
        with context.database.reading() as connection:
            model = settings.model(connection)
            queries = library.embed(texts)
            blocks = [(ids, unit(b) @ queries.T) for ids, b in vectors.after(connection, model, 0)]
            ids, exact = (np.concatenate(side) for side in zip(*blocks, strict=True))
        # The tower's answers are known now, so what is timed below is the search itself.
        raw = dict(zip(texts, context.encoder(model).embed_texts(texts), strict=True))
        context.encoder(model).embed_text = raw.__getitem__
        for name, where in FILTERS.items():
            with context.database.reading() as connection:
                passed = np.isin(ids, files.eligible(connection, selection(connection, where)))
            seconds, shares = [], []
            for column, text in enumerate(texts):
                truth = set(ids[passed][np.argsort(-exact[passed, column])[:10]].tolist())
                start = time.perf_counter()
                hits = library.search(text, where=where)
                seconds.append(time.perf_counter() - start)
                shares.append(len(truth & {hit.id for hit in hits}) / len(truth) if truth else 1)
            took, share = 1000 * median(seconds), np.mean(shares)
            print(f"  search, {name}: {took:.1f} ms, {share:.1%} of the top 10")


def methods(folder: Path) -> None:
    """Each is the median of five calls, and so is each route."""

    def show(name: str, call: Callable[[], object]) -> None:
        print(
            f"  {name:44}{1000 * median(timeit.repeat(call, number=1, repeat=5)):7.0f} ms",
            flush=True,
        )

    with Library(folder / "library") as library:
        ids = library.browse().ids.tolist()
        for number in range(100):  # one photo in ten is tagged
            library.add_caption(f"이름{number}", *ids[10 * number :: 1000])
        real, exports = library.newest(None, where=Filter([folder / "new"])), count()
        calls = {
            "search, matches, first page": lambda: library.search("dog", matches=True),
            "search, all matches": lambda: library.search("dog", None, matches=True),
            "search, newest matches": lambda: library.search("dog", matches=True, sort="date"),
            "search, leaving out": lambda: library.search("사람 없는 바다"),
            "search, a caption": lambda: library.search("이름7"),
            "search, a year": lambda: library.search("2019년"),
            "search_captions": lambda: library.search_captions("dog"),
            "newest": library.newest,
            "status": library.status,
            "search, by a photo": lambda: library.search(real[0]),
            "understand": lambda: library.understand("2019년 여름 제주 바다"),
            "picture": lambda: library.picture(real[0]),
            "zip of 100": lambda: list(library.zip(real)),
            "reject_caption": lambda: library.reject_caption("이름7", real[0]),
            "rename_caption, and back": lambda: [
                library.rename_caption(*pair) for pair in permutations(("이름8", "초코"))
            ],
            "captions": library.captions,
            "export_captions": lambda: library.export_captions(folder / f"{next(exports)}.csv"),
            "vectors": library.vectors,
        }
        for name, call in calls.items():
            show(name, call)
    serve = [*SEARCHLITE, "serve", "--no-open", "--no-watch", "--library", folder / "library"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        base, token = server.stdout.readline().strip().split("?token=")
        with httpx.Client(headers={"Authorization": token}, trust_env=False, timeout=600) as client:
            for route in ROUTES:
                address = f"{base}api/{route.format(ids[0])}"
                show(route, lambda address=address: client.get(address).raise_for_status())
        server.terminate()


def commands(folder: Path, source: Path) -> None:
    def run(name: str, *arguments: object, times: int = 1) -> None:
        costs = [
            measure(*SEARCHLITE, *arguments, "--library", folder / "library") for _ in range(times)
        ]
        seconds, memory = median(c.seconds for c in costs), max(c.megabytes for c in costs)
        print(f"  {name:24}{seconds:7.2f} s {memory:6.0f} MB", flush=True)

    run("first query, no index", "query", "바다")
    search(folder)
    run("query", "query", "고양이", times=5)
    run("query, matches, -k 10", "query", "dog", "--matches", "-k", 10, times=3)
    run("query, all matches", "query", "dog", "--matches", "--paths")
    run("status", "status", times=3)
    run("ingest, no change", "ingest")
    stage(source, 100, folder / "new")
    run("ingest of 100 more", "ingest", folder / "new")
    (folder / "c.csv").write_text("".join(f"new/{n}.jpg,name {n // 3}\n" for n in range(9)))
    run("caption add", "caption", "add", "name 0", folder / "new" / "0.jpg")
    run("train", "train", folder / "c.csv")
    run("eval", "eval", folder / "c.csv")
    run("classify", "classify", "실내", "실외")
    run("duplicates", "duplicates")
    methods(folder)
    run("prune of 100", "prune", folder / "new", "--yes")


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    source, work = (Path(argument).resolve() for argument in sys.argv[1:3])
    with Library(work / "real") as seed:
        seed.ingest(source)
    for size in map(int, sys.argv[3:]):
        print(f"{size:,} photos", flush=True)
        shutil.rmtree(work / str(size), ignore_errors=True)
        build(work / "real", work / str(size), size)
        commands(work / str(size), source)
