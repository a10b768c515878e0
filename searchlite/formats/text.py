"""Users' text: from bytes that do not say their encoding, to the form in which it is kept."""

import re
import unicodedata
from typing import TYPE_CHECKING

from searchlite.errors import UsageError
from searchlite.paths import legible

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

MAX_CAPTION = 10_000

_SURROGATE = re.compile("[\ud800-\udfff]")
# EUC-KR is CP949 without its rare syllables.
_ENCODINGS = ["utf_8", "utf_16", "euc_kr", "cp949", "cp1252"]
# The detector looks at a few places only, and ASCII tells it nothing. Pairs keep UTF-16 whole.
_MID_ASCII = re.compile(rb"(?<=[\0-\x7f]{4})(?:[\0-\x7f]{2}){1,500}(?=[\0-\x7f]{4})")


def encoding_of(data: bytes) -> str | None:
    import charset_normalizer  # which a query has no time for

    readings = charset_normalizer.from_bytes(
        _MID_ASCII.sub(b"", data), cp_isolation=_ENCODINGS, threshold=10
    )
    best = min(readings, key=_doubt, default=None)
    return None if best is None else best.encoding


def as_text(data: bytes) -> str | None:
    encoding = encoding_of(data)
    return encoding and data.decode(encoding).removeprefix("\ufeff")


def is_unicode(text: str) -> bool:
    return not _SURROGATE.search(text)


def as_typed(text: str) -> str:
    """An argument as its text. Stray bytes are refused, since they could be stored only as ?."""
    if not is_unicode(text := legible(text)):
        raise UsageError(f'"{text}" holds bytes that are not text. Type it again in UTF-8.')
    return text


def tidy(text: str) -> str:
    """The form in which captions are stored and compared."""
    text = legible(text).encode(errors="replace").decode()
    return " ".join(unicodedata.normalize("NFC", text).split())


def _doubt(reading: "CharsetMatch") -> tuple[bool, float, int]:
    """Bytes are hardly ever valid UTF-8 by chance. In a tie, ’s is likelier than the rare 뭩."""
    names = reading.could_be_from_charset
    tie = 0 if "euc_kr" in names else 2 if "cp949" in names else 1
    return "utf_8" not in names, round(reading.chaos, 2), tie
