"""What a worker process is asked to do with torch, which only it may import."""

from pathlib import Path

from searchlite.model.manifest import Manifest
from searchlite.model.source import Precision, Source
from searchlite.vectors import Floats, Pixels
from searchlite.worker import to_parent


def convert(
    source: Source, origin: Path, precision: Precision, folder: Path, kept: Path
) -> Manifest:
    from searchlite.convert.towers import convert

    return convert(source, origin, precision, folder, kept, to_parent)


def repository_of(name: str) -> str:
    from searchlite.convert.open_clip_layout import repository_of

    return repository_of(name)


def has_device(device: str) -> bool:
    from searchlite.convert.half_precision import available

    return available(device)


def embed_on_device(checkpoint: Path, device: str, pixels: Pixels) -> Floats:
    from searchlite.convert.half_precision import embed

    return embed(checkpoint, device, pixels)
