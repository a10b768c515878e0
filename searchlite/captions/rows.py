"""What every caption format is read into."""

import re
import unicodedata
from typing import NamedTuple

from searchlite.errors import SearchliteError

MAX_CAPTION = 10_000

_NAME_FIELDS = {
    *("filename", "filepath", "file", "path", "image", "imagepath", "imagename", "img", "photo"),
    *("파일명", "파일이름", "파일", "파일경로", "경로", "사진", "이미지"),
}
_TEXT_FIELDS = {
    *("text", "caption", "captions", "title", "description", "label", "labels", "comment"),
    *("설명", "캡션", "제목", "내용", "라벨", "레이블", "사진설명"),
}


class Row(NamedTuple):
    place: str  # such as "line 3"
    name: str  # of the photo, as written
    text: str


class BadCaptions(SearchliteError):
    """A caption file cannot be read with certainty."""


def is_name_field(field: str) -> bool:
    return _letters(field) in _NAME_FIELDS


def is_text_field(field: str) -> bool:
    return _letters(field) in _TEXT_FIELDS


def tidy(text: str) -> str:
    """The form in which captions are stored and compared."""
    return " ".join(unicodedata.normalize("NFC", text.encode(errors="replace").decode()).split())


def _letters(field: str) -> str:
    return re.sub(r"[\W\d_]", "", tidy(field).casefold())
