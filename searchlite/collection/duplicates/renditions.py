"""A candidate for a duplicate, as its own file shows it."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from searchlite.collection.duplicates.comparison import blurred
from searchlite.collection.duplicates.on_disk import File
from searchlite.errors import UnreadablePhoto
from searchlite.formats.decode import Decoded
from searchlite.formats.decoders import Decoders
from searchlite.formats.descriptions import Words
from searchlite.formats.framing import Framing, Uncropped
from searchlite.formats.kinds import RAW_SUFFIXES, suffix
from searchlite.formats.metadata import Metadata
from searchlite.formats.original import Original

# At half this side, a desktop's screenshot is often nearer to one that differs in a digit than
# to its own copy.
_THUMBNAIL = Framing(256, Image.Resampling.BILINEAR)
# Most cameras' files whole, in 100 MB.
_MOST_PIXELS = 25_000_000
# Even old RAWs have a preview this large. It has the lens corrections of the camera's JPEG.
_RAW_SIDE = 400
# What rounding leaves between the channels of a grey picture.
_GREY_SPREAD = 3


@dataclass(frozen=True, eq=False)
class Rendition:
    """One content, and the files that hold it."""

    id: int
    digest: bytes
    files: list[File]
    metadata: Metadata
    raw: bool
    colour: bool
    edges: NDArray[np.int8]  # of a thumbnail; compression shifts its plain greys

    @property
    def area(self) -> int:
        return self.metadata.width * self.metadata.height

    def picture(self, decoders: Decoders, beside: "Rendition") -> Image.Image:
        """In all the detail that a comparison with `beside` can use."""
        own, other = (min(r.metadata.width, r.metadata.height) for r in (self, beside))
        side = min(own, other, _RAW_SIDE) if self.raw else own
        framing = Uncropped(side, Image.Resampling.LANCZOS, limit=_MOST_PIXELS)
        return framing.picture(_decoded(self.files[0], self.digest, framing, decoders).pixels)


def look_at(id: int, digest: bytes, files: list[File], decoders: Decoders) -> Rendition:
    decoded = _decoded(files[0], digest, _THUMBNAIL, decoders)
    small = Image.frombytes("RGB", (_THUMBNAIL.side, _THUMBNAIL.side), decoded.pixels)
    named_raw = any(suffix(file.path.decode(errors="replace")) in RAW_SUFFIXES for file in files)
    red, green, blue = (np.asarray(band, np.int16) for band in small.split())
    grey = np.asarray(small.convert("L"), np.float32)
    return Rendition(
        id,
        digest,
        files,
        replace(decoded.metadata, words=Words()),  # which may be large
        raw=named_raw and decoded.metadata.encoding.format is None,
        colour=bool(max(np.abs(red - green).max(), np.abs(blue - green).max()) > _GREY_SPREAD),
        edges=(grey - blurred(grey)).round().clip(-127, 127).astype(np.int8),
    )


def _decoded(file: File, digest: bytes, framing: Framing, decoders: Decoders) -> Decoded:
    original = Original.at(file.path)
    if original.digest() != digest:
        raise UnreadablePhoto("changed while it was being compared")
    return decoders.for_model(original, framing, sliced=False)
