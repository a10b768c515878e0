"""What every caption format is read into."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, TextIO

from searchlite.errors import SearchliteError
from searchlite.formats.text import tidy

FIELDS = ("file_name", "text", "sha256")  # of an export

Opener = Callable[[], TextIO]  # gives a file's text from its start, to be read bit by bit

_DIGEST = re.compile(r"\s*[0-9a-fA-F]{64}\s*", re.ASCII)
_NAME_FIELDS = {
    *("filename", "filepath", "file", "path", "image", "imagepath", "imagename", "img", "photo"),
    *("파일명", "파일이름", "파일", "파일경로", "경로", "사진", "이미지"),
}
_TEXT_FIELDS = {
    *("text", "caption", "captions", "title", "description", "label", "labels", "comment"),
    "sentences",
    *("설명", "캡션", "제목", "내용", "라벨", "레이블", "사진설명"),
}


class Row(NamedTuple):
    place: str  # such as "line 3"
    name: str  # of the photo, as written
    text: str
    digest: bytes | None = None  # the photo's SHA-256


class BadCaptions(SearchliteError):
    """A caption file cannot be read with certainty."""


def is_name_field(field: str) -> bool:
    return _letters(field) in _NAME_FIELDS


def is_text_field(field: str) -> bool:
    return _letters(field) in _TEXT_FIELDS


@lru_cache(256)
def is_digest_field(field: str) -> bool:
    return re.sub(r"[\W_]", "", field).casefold() == "sha256"


def as_digest(value: object) -> bytes | None:
    is_digest = isinstance(value, str) and _DIGEST.fullmatch(value)
    return bytes.fromhex(str(value)) if is_digest else None


@lru_cache(256)  # JSON repeats its fields in every row
def _letters(field: str) -> str:
    return re.sub(r"[\W\d_]", "", tidy(field).casefold())
