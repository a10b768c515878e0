"""Bytes that do not say their encoding, as text."""

import re

import charset_normalizer

# EUC-KR is CP949 without its rare syllables.
_ENCODINGS = ["utf_8", "utf_16", "euc_kr", "cp949", "cp1252"]
# The detector looks at a few places only, and ASCII tells it nothing. Pairs keep UTF-16 whole.
_MID_ASCII = re.compile(rb"(?<=[\0-\x7f]{4})(?:[\0-\x7f]{2}){1,500}(?=[\0-\x7f]{4})")


def encoding_of(data: bytes) -> str | None:
    readings = charset_normalizer.from_bytes(
        _MID_ASCII.sub(b"", data), cp_isolation=_ENCODINGS, threshold=10
    )
    best = min(readings, key=_doubt, default=None)
    return None if best is None else best.encoding


def as_text(data: bytes) -> str | None:
    encoding = encoding_of(data)
    return encoding and data.decode(encoding).removeprefix("\ufeff")


def _doubt(reading: charset_normalizer.CharsetMatch) -> tuple[bool, float, int]:
    """Bytes are hardly ever valid UTF-8 by chance. In a tie, ’s is likelier than the rare 뭩."""
    names = reading.could_be_from_charset
    tie = 0 if "euc_kr" in names else 2 if "cp949" in names else 1
    return "utf_8" not in names, round(reading.chaos, 2), tie
