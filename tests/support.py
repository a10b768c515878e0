"""Builds photos and reads libraries, for the tests."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

TESTS = Path(__file__).parent
DATA = Path(os.environ.get("SEARCHLITE_TEST_DATA") or TESTS.parents[1] / "shared/data").resolve()
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="needs the evaluation photos")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def picture(seed, size=(96, 64)):
    """Smooth, colourful, and different for each seed."""
    cells = np.random.default_rng(seed).integers(0, 256, (4, 6, 3), np.uint8)
    return Image.fromarray(cells).resize(size, Image.Resampling.BICUBIC)


PICTURES = [picture(1, (91, 64)), picture(2, (50, 87)), picture(3, (64, 64))]
TEXTS = ["A dog's 12 Toys!", "고양이 &amp; café_x", "many words " * 30]


def photo(path, seed=0, size=(96, 64), **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    picture(seed, size).save(path, **options)
    return path


CODECS = {"webm": "libvpx", "avi": "mpeg4", "3gp": "mpeg4"}


def video(path, scenes, codec=None, key_every=10, tags=(), prepare=lambda stream: None):
    """Each scene is a picture's seed, or its pixels, and its seconds. Ten frames a second."""
    flags = (
        {"movflags": "use_metadata_tags+faststart"}
        if path.suffix.lower() in (".mp4", ".mov")
        else {}
    )
    with av.open(path, "w", options=flags) as file:
        file.metadata.update(tags)
        codec = codec or CODECS.get(path.suffix[1:], "libx264")
        quiet = {
            "libx264": {"x264-params": "scenecut=0"},
            "libx265": {"x265-params": "log-level=none:scenecut=0"},
        }
        stream = file.add_stream(codec, 10, quiet.get(codec, {}))
        stream.cctx.width, stream.cctx.height, stream.cctx.gop_size = 96, 64, key_every
        prepare(stream)
        for seed, seconds in scenes:
            pixels = np.asarray(picture(seed)) if isinstance(seed, int) else seed
            for _ in range(round(10 * seconds)):
                frame = av.VideoFrame.from_ndarray(pixels)
                frame = frame.reformat(
                    format=stream.cctx.pix_fmt, dst_colorspace=stream.cctx.colorspace
                )
                file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def exif(main=(), detail=(), gps=()):
    tags = Image.Exif()
    tags.update(main)
    for directory, values in ((0x8769, detail), (0x8825, gps)):
        if values:
            tags.get_ifd(directory).update(values)
    return tags


def hdr_levels(image, transfer):
    """As BT.2100 would store it, from 0 to 1, with white at 203 nits. 16 is PQ, and 18 HLG."""
    srgb = np.asarray(image) / 255
    light = np.where(srgb < 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
    wide = [(0.6274, 0.3293, 0.0433), (0.0691, 0.9195, 0.0114), (0.0164, 0.088, 0.8956)]
    nits = 203 * light @ np.array(wide).T
    if transfer == 16:
        power = (nits / 10_000) ** 0.1593017578125
        return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    luminance = nits @ (0.2627, 0.678, 0.0593) / 1000 + 1e-9
    scene = nits / 1000 * luminance[..., None] ** (-1 / 6)
    bright = 0.17883277 * np.log(np.maximum(12 * scene, 1) - 0.28466892) + 0.55991073
    return np.where(scene < 1 / 12, np.sqrt(3 * scene), bright)


def xmp(attributes="", body=""):
    spaces = {
        "rdf": "www.w3.org/1999/02/22-rdf-syntax-ns#",
        "dc": "purl.org/dc/elements/1.1/",
        "exif": "ns.adobe.com/exif/1.0/",
        "photoshop": "ns.adobe.com/photoshop/1.0/",
        "lr": "ns.adobe.com/lightroom/1.0/",
        "mwg": "www.metadataworkinggroup.com/schemas/regions/",
        "MP": "ns.microsoft.com/photo/1.2/",
        "MPReg": "ns.microsoft.com/photo/1.2/t/Region#",
    }
    declared = " ".join(f'xmlns:{name}="http://{space}"' for name, space in spaces.items())
    description = f"<rdf:Description {attributes}>{body}</rdf:Description>"
    graph = f"<rdf:RDF {declared}>{description}</rdf:RDF>"
    return f'<x:xmpmeta xmlns:x="adobe:ns:meta/">{graph}</x:xmpmeta>'.encode()


def everything(library):
    """Each searchable file, with its photo."""
    hits = library.search("anything", k=100_000)
    return {path: hit for hit in hits for path in (hit.path, *hit.copies)}


def names(library):
    return sorted(path.name for path in everything(library))


def scores(library):
    return {path: round(hit.score, 5) for path, hit in everything(library).items()}


def captions(library):
    return {(c.path and c.path.name, c.text) for c in library.captions()}


def interrupted(library, after):
    """An ingest that Ctrl-C stops once it has read `after` files."""

    def stop(event):
        if event.done >= after:
            raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        library.ingest(progress=stop)


def locate(file, encoding=None):
    from searchlite.captions.locate import locate_captions
    from searchlite.store.database import Database

    with Database(file.with_name("no library")).reading() as connection:
        return locate_captions(connection, file, encoding)


def sql(folder, statement):
    with closing(sqlite3.connect(folder / "library.db")) as connection, connection:
        return connection.execute(statement).fetchall()


def run(*arguments, status=0, **options):
    command = [sys.executable, "-m", "searchlite", *map(str, arguments)]
    result = subprocess.run(
        command, capture_output=True, input=options.pop("input", b""), **options
    )
    result.out, result.err = (s.decode(errors="replace") for s in (result.stdout, result.stderr))
    assert result.returncode == status, result.err
    assert "Traceback" not in result.err
    return result


@contextmanager
def serving(*options):
    command = [sys.executable, "-m", "searchlite", "serve", "--no-open", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def rows(*arguments):
    return [json.loads(line) for line in run(*arguments, "--json").stdout.splitlines()]


def in_mount_namespace(script, folder):
    """All the output of a shell script whose mounts no other process sees."""
    isolated = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    if not shutil.which("unshare") or subprocess.run([*isolated, "true"]).returncode:
        pytest.skip("needs a mount namespace")
    command = [*isolated, 'searchlite() { "$0" -m searchlite "$@"; }\n' + script, sys.executable]
    result = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert result.returncode == 0, result.stdout.decode()
    return result.stdout.decode()
