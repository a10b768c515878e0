"""What a video says about itself."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime

from searchlite.formats import dates, descriptions, positions
from searchlite.formats.dates import Dated
from searchlite.formats.metadata import Encoding, Metadata, camera_name
from searchlite.formats.positions import Position
from searchlite.formats.text import as_text, is_unicode

HEAD_BYTES = 1_000_000

_PREFIX = re.compile(r"^com\.(?:apple\.quicktime|(?:samsung\.)?android)\.")
_ISO_6709 = re.compile(r"([+-]\d{1,2}(?:\.\d+)?)([+-]\d{1,3}(?:\.\d+)?)")
_AVCHD_MAKERS = {0x0103: "Panasonic", 0x0108: "Sony", 0x1011: "Canon", 0x1104: "JVC"}


def describe(
    stated: Mapping[str, str], head: bytes, size: tuple[int, int], duration: float | None
) -> Metadata:
    """`stated` is as FFmpeg gives it, and `head` the start of the file."""
    tags = {_PREFIX.sub("", key.lower()): _text(value) for key, value in stated.items()}
    tags |= _avchd(head)
    camera = camera_name(tags.get("make") or tags.get("manufacturer"), tags.get("model"))
    taken = _local_time(tags)
    texts = (tags.get(key, "") for key in ("title", "description", "comment"))
    keywords = descriptions.keywords(tags.get("keywords", "").split(","))
    return Metadata(
        *size,
        Dated(taken, "video") if taken else None,
        camera,
        _position(tags),
        descriptions.prose(texts, camera) | keywords,
        Encoding("video", more_frames=True),
        kind="video",
        duration=duration,
        live="content.identifier" in tags,
    )


def _text(value: str) -> str:
    """An AVI's tags are in the code page of whatever wrote them."""
    return value if is_unicode(value) else as_text(value.encode(errors="surrogateescape")) or ""


def _local_time(tags: Mapping[str, str]) -> datetime | None:
    if local := dates.from_tag(tags.get("creationdate", "")):
        return local
    with suppress(ValueError, OverflowError, OSError):
        # Where both the header and a tag have it, FFmpeg gives both.
        moment = datetime.fromisoformat(tags.get("creation_time", "").rpartition(";")[2])
        if moment.tzinfo == UTC:  # in the phone's zone if it says that, and else in this computer's
            offset = tags.get("utc_offset")
            moment = moment.astimezone(datetime.strptime(offset, "%z").tzinfo if offset else None)
        if local := dates.from_tag(moment.isoformat()):
            return local
    return dates.from_tag(tags.get("date", ""))


def _position(tags: Mapping[str, str]) -> Position | None:
    match = _ISO_6709.match(tags.get("location.iso6709") or tags.get("location", ""))
    return positions.valid(float(match[1]), float(match[2])) if match else None


def _avchd(head: bytes) -> dict[str, str]:
    """Camcorders keep fields of four bytes inside the stream, where FFmpeg leaves them."""
    if (at := head.find(b"\x9a\x66MDPM") + 6) < 6:
        return {}
    block = head[at : at + 2000].replace(b"\0\0\3", b"\0\0")
    fields = {block[n]: block[n + 1 : n + 5] for n in range(1, min(5 * block[0], len(block)), 5)}

    def degrees(side: int) -> float:
        parts = (fields.get(side + place, b"") for place in (1, 2, 3))
        size = sum(
            int.from_bytes(part[:2]) / (int.from_bytes(part[2:]) or 1) / 60.0**place
            for place, part in enumerate(parts)
        )
        return -size if fields.get(side, b"")[:1] in (b"S", b"W") else size

    model = b"".join(fields.get(number, b"") for number in (0xE4, 0xE5, 0xE6))
    return {
        "creationdate": (
            fields.get(0x18, b"")[1:] + fields.get(0x19, b"")
        ).hex(),  # in decimal digits
        "make": _AVCHD_MAKERS.get(int.from_bytes(fields.get(0xE0, b"")[:2]), ""),
        "model": model.decode("ascii", "ignore"),
        "location": f"{degrees(0xB1):+f}{degrees(0xB5):+f}",
    }
