"""Decoding fits in the memory that there is."""

import io
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import psutil
import pytest
from PIL import Image
from support import linux_only, names, photo, picture, run

from searchlite.formats.appearance import upright
from searchlite.formats.decoders import Decoders
from searchlite.worker import Worker


def write_clear_png(path, side):
    """RGBA, without ever holding the picture."""

    def chunk(kind, body):
        return len(body).to_bytes(4) + kind + body + zlib.crc32(kind + body).to_bytes(4)

    packer, row = zlib.compressobj(1), bytes(1 + 4 * side)
    body = b"".join(packer.compress(row) for _ in range(side)) + packer.flush()
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 6, 0, 0, 0))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", body) + chunk(b"IEND", b""))


@linux_only
def test_a_huge_png_under_a_memory_cap_stops_nothing(library, photos):
    import resource

    def capped(gigabytes):
        limit = (int(gigabytes * 1e9),) * 2
        return run("ingest", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, limit))

    photo(photos / "a.jpg")
    write_clear_png(photos / "huge.png", 17_000)
    assert "huge.png: too large for the memory" in capped(1.1).err
    assert names(library) == ["a.jpg"]
    capped(2.3)
    assert names(library) == ["a.jpg", "huge.png"]


@pytest.mark.parametrize("mode", ["RGBA", "P", "1", "LA"])
def test_reducing_in_strips_changes_no_pixel(mode):
    image = picture(1, (301, 257)).convert(mode)
    whole = image.convert("L" if mode == "1" else "RGB").reduce(257 // 96)
    assert np.array_equal(upright(image, 32, 1), whole.convert("RGB"))


def test_the_decoders_are_as_few_as_the_memory_allows(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 16)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(16), raising=False)
    memory = psutil.virtual_memory()._replace(available=900_000_000)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)
    Image.new("RGB", (900, 900)).save(data := io.BytesIO(), "PNG")
    monkeypatch.setattr("searchlite.formats.decoders.Worker", Worker)  # no spare ones
    before = set(psutil.Process().children())
    with closing(Decoders()) as decoders, ThreadPoolExecutor(8) as pool:
        list(pool.map(decoders.for_display, [data.getvalue()] * 8, [64] * 8))
        assert len(set(psutil.Process().children()) - before) == 2


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        (
            "0::/pod/box",
            {"pod/cpu.max": "150000 100000\n", "pod/box/cpu.max": "max 100000\n"}
            | {"pod/box/memory.max": "5000\n", "pod/box/memory.stat": "anon 1000\nfile 3000\n"},
        ),
        (
            "4:memory:/elsewhere\n1:cpu,cpuacct:/elsewhere",
            {"cpu,cpuacct/cpu.cfs_quota_us": "200000\n", "cpu,cpuacct/cpu.cfs_period_us": "100000"}
            | {"memory/memory.limit_in_bytes": "5000\n", "memory/memory.stat": "total_rss 1000\n"},
        ),
    ],
)
def test_a_containers_quotas_count(tmp_path, monkeypatch, membership, files):
    from searchlite import machine

    for name, content in (files | {"membership": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    monkeypatch.setattr(machine, "_GROUPS", tmp_path)
    monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    assert (machine.cores(), machine.free_memory()) == (2, 4000)
