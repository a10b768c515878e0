"""Times the ingest of videos that it makes, and looks for a short scene in a long one.

python videos.py DATA WORK
"""

import shutil
import sys
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import av
import numpy as np
from measure import SEARCHLITE, measure
from PIL import Image

from searchlite import Library

RATE = 30
# The codec, the size, the frames from one key frame to the next, and megabits a second.
KINDS = {
    "1080p H.264, as phones make it": ("libx264", (1920, 1080), 30, 17),
    "1080p H.264, as editors make it": ("libx264", (1920, 1080), 250, 8),
    "1080p HEVC": ("libx265", (1920, 1080), 30, 10),
    "4K HEVC": ("libx265", (3840, 2160), 30, 40),
}


def panning(photos: list[Path], size: tuple[int, int], seconds: int) -> Iterator[np.ndarray]:
    for path in photos:
        wide = Image.open(path).convert("RGB").resize((size[0] + 2 * RATE * seconds, size[1]))
        pixels = np.asarray(wide)
        yield from (pixels[:, 2 * n : 2 * n + size[0]] for n in range(RATE * seconds))


def footage(clips: Path, size: tuple[int, int]) -> Iterator[np.ndarray]:
    for path in sorted(clips.iterdir()):
        with av.open(path) as file:
            for frame in islice(file.decode(video=0), 2 * RATE):
                yield frame.to_ndarray(width=size[0], height=size[1], format="rgb24")


def encode(path: Path, frames: Iterator[np.ndarray], codec, size, key_every, megabits) -> None:
    with av.open(path, "w") as file:
        hevc = {"preset": "ultrafast", "x265-params": "log-level=none"}
        stream = file.add_stream(
            codec, RATE, hevc if codec == "libx265" else {"preset": "veryfast"}
        )
        stream.cctx.width, stream.cctx.height = size
        stream.cctx.gop_size, stream.cctx.bit_rate, stream.cctx.thread_type = (
            key_every,
            megabits * 10**6,
            "AUTO",
        )
        for pixels in frames:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels))))
        file.mux(stream.encode())


def repeat(source: Path, target: Path, times: int) -> float:
    """Without encoding again. Returns the seconds."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with av.open(target, "w") as output:
        for turn in range(times):
            with av.open(source) as file:
                own = file.streams.video[0]
                stream = output.streams[0] if turn else output.add_stream_from_template(own)
                for packet in (packet for packet in file.demux(own) if packet.size):
                    packet.pts += turn * own.duration
                    packet.dts += turn * own.duration
                    packet.stream = stream
                    output.mux(packet)
                seconds = float(own.duration * own.time_base)
    return times * seconds


def ingest(name: str, source: Path, times: int, work: Path) -> None:
    for folder in ("video", "library"):
        shutil.rmtree(work / folder, ignore_errors=True)
    seconds = repeat(source, file := work / "video" / "a.mp4", times)
    cost = measure(*SEARCHLITE, "ingest", file.parent, "--library", work / "library")
    print(
        f"{name}: {seconds:.0f} s and {file.stat().st_size / 10**6:.0f} MB at"
        f" {seconds / cost.seconds:.1f} times its playing speed, in {cost.megabytes:.0f} MB",
        flush=True,
    )


def scenes(data: Path, work: Path) -> None:
    size, folder = (320, 180), work / "long"
    folder.mkdir(exist_ok=True)
    filler = cycle(sorted((data / "flickr" / "images").iterdir()))
    hidden = {"a pizza": ("pizza", 137), "an airplane": ("plane", 301), "a burger": ("burger", 595)}
    frames, now = [], 0
    for name, start in hidden.values():
        frames.append(islice(panning(list(islice(filler, 30)), size, 10), RATE * (start - now)))
        frames.append(panning([data / "everyday" / f"{name}.jpg"], size, 4))
        now = start + 4
    if not (folder / "a.mp4").exists():
        encode(folder / "a.mp4", (f for part in frames for f in part), "libx264", size, 250, 1)
    shutil.rmtree(work / "library", ignore_errors=True)
    with Library(work / "library") as library:
        library.ingest(folder)
        for text, (_, start) in hidden.items():
            print(f"{text}, from {start} to {start + 4} s: found at {library.search(text)[0].at} s")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    data, work = (Path(argument).resolve() for argument in sys.argv[1:])
    work.mkdir(exist_ok=True)
    scenes(data, work)
    photos = sorted((data / "camera").glob("*.[jJ]*"))[:5]
    for number, (name, kind) in enumerate(KINDS.items()):
        if not (source := work / f"{number}.mp4").exists():
            encode(source, panning(photos[: 1 if "4K" in name else 2], kind[1], 8), *kind)
        ingest(f"{name}, panning over photos", source, 20, work)
        if "H.264" in name:
            frames = islice(footage(data / "clips" / "videos", kind[1]), 16 * RATE)
            encode(source := work / "footage.mp4", frames, *kind)
            ingest(f"{name}, enlarged footage", source, 20, work)
    ingest("4 GB", work / "0.mp4", 4 * 10**9 // (work / "0.mp4").stat().st_size + 1, work)
