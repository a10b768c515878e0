"""What the JPEG XL decoder does not give: the size before unpacking, and the metadata's boxes."""

from collections.abc import Iterator
from contextlib import suppress

_CODESTREAM = b"\xff\x0a"
_CONTAINER = b"\x00\x00\x00\x0cJXL \r\n\x87\n"
_MOST_METADATA = 32_000_000
_RATIOS = [(1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1)]


def is_jxl(data: bytes) -> bool:
    return data.startswith((_CODESTREAM, _CONTAINER))


def size_of(data: bytes) -> tuple[int, int]:
    start = _codestream(data) + len(_CODESTREAM)
    bits = int.from_bytes(data[start : start + 9], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    small = take(1)

    def length() -> int:
        return (take(5) + 1) * 8 if small else take((9, 13, 18, 30)[take(2)]) + 1

    height = length()
    if ratio := take(3):
        across, down = _RATIOS[ratio - 1]
        return height * across // down, height
    return length(), height


def metadata(data: bytes) -> dict[str, bytes]:
    """Under Pillow's names."""
    found = {}
    for kind, start, end in _boxes(data):
        packed = kind == b"brob"
        if (kind := data[start : start + 4] if packed else kind) in (b"Exif", b"xml "):
            content = _unpacked(data[start + 4 : end]) if packed else data[start:end]
            if kind == b"Exif":  # it starts with the offset of its TIFF header
                found["exif"] = content[4 + int.from_bytes(content[:4]) :]
            else:
                found["xmp"] = content
    return found


def _unpacked(packed: bytes) -> bytes:
    import imagecodecs

    with suppress(imagecodecs.BrotliError):
        return bytes(imagecodecs.brotli_decode(packed, out=_MOST_METADATA))
    return b""


def _codestream(data: bytes) -> int:
    if data.startswith(_CODESTREAM):
        return 0
    for kind, start, _ in _boxes(data):
        if kind in (b"jxlc", b"jxlp"):
            return start + (4 if kind == b"jxlp" else 0)
    raise ValueError("no picture in this JPEG XL file")


def _boxes(data: bytes) -> Iterator[tuple[bytes, int, int]]:
    """Each one's kind, and where its content starts and ends."""
    at = 0 if data.startswith(_CONTAINER) else len(data)
    while at < len(data):
        length, header = int.from_bytes(data[at : at + 4]) or len(data) - at, 8
        if length == 1:
            length, header = int.from_bytes(data[at + 8 : at + 16]), 16
        yield data[at + 4 : at + 8], at + header, at + length
        at += max(length, header)
