"""Reads a JPEG XL's size from its header, since the decoder unpacks everything on opening."""

_CODESTREAM = b"\xff\x0a"
_CONTAINER = b"\x00\x00\x00\x0cJXL \r\n\x87\n"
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


def _codestream(data: bytes) -> int:
    if data.startswith(_CODESTREAM):
        return 0
    at = 0
    while at < len(data):
        length, kind, header = int.from_bytes(data[at : at + 4]), data[at + 4 : at + 8], 8
        if length == 1:
            length, header = int.from_bytes(data[at + 8 : at + 16]), 16
        if kind in (b"jxlc", b"jxlp"):
            return at + header + (4 if kind == b"jxlp" else 0)
        if length < header:
            break
        at += length
    raise ValueError("no picture in this JPEG XL file")
