"""JSON: one object a line, a list of objects, or the captions of COCO, Karpathy or kohya."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from searchlite.formats.captions.rows import (
    BadCaptions,
    Opener,
    Row,
    as_digest,
    is_digest_field,
    is_name_field,
    is_text_field,
)
from searchlite.formats.kinds import MEDIA_SUFFIXES, suffix

_SPACE = re.compile(r"\s*")
_WIDE = re.compile("[\U00010000-\U0010ffff]")
_PART = 2**16
_DECODER = json.JSONDecoder()


def read_objects(opened: Opener) -> Iterator[Row]:
    for line, value in _values(opened):
        if isinstance(value, dict) and "annotations" in value and "images" in value:
            yield from _coco(value)
        elif isinstance(value, dict) and isinstance(value.get("images"), list):  # Karpathy's
            for number, item in enumerate(_drained(value["images"]), 1):
                yield from _rows(f"image {number}", item)
        elif isinstance(value, dict) and value and _is_keyed(value):  # kohya's
            for number, (name, said) in enumerate(value.items(), 1):
                record = said if isinstance(said, dict) else {"text": said}
                texts = [record[key] for key in record if is_text_field(key)] or [
                    record.get("tags")
                ]
                yield from _rows(f"item {number}", {"file_name": name, "text": texts[0]})
        elif isinstance(value, list):
            for number, item in enumerate(_drained(value), 1):
                yield from _rows(f"item {number}", item)
        else:
            yield from _rows(f"line {line}", value)


def _values(opened: Opener) -> Iterator[tuple[int, Any]]:
    """A line at a time, until one is very long or a value goes on past its line."""
    with opened() as lines:
        line = 1
        while (text := lines.readline(_PART)).endswith("\n"):
            try:
                values = _parsed(text, line)
            except BadCaptions:
                break
            yield from values
            line += 1
        rest = chain([text], iter(lambda: lines.read(_PART), ""))
        yield from _parsed("".join(map(_narrowed, rest)), line)


def _narrowed(text: str) -> str:
    """Emoji as escapes: with a single one, Python takes four bytes for every character."""
    return _WIDE.sub(lambda match: json.dumps(match[0])[1:-1], text)


def _parsed(text: str, first_line: int) -> list[tuple[int, Any]]:
    values, line, start, end = [], first_line, 0, 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        line += text.count("\n", start, space.end())
        start = space.end()
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            line = first_line + error.lineno - 1
            raise BadCaptions(f"line {line} is not JSON ({error.msg}). Mend it.") from None
        except (RecursionError, ValueError):
            raise BadCaptions(f"line {line} is too deep or too long to read. Mend it.") from None
        values.append((line, value))
    return values


def _drained(items: list[Any]) -> Iterator[Any]:
    """Lets go of each item, so that a document and its rows are not both in memory."""
    items.reverse()
    while items:
        yield items.pop()


def _is_keyed(document: dict[str, Any]) -> bool:
    """By the photos' names."""
    return not any(map(is_name_field, islice(document, 50))) and all(
        isinstance(value, dict) or suffix(key) in MEDIA_SUFFIXES for key, value in document.items()
    )


def _rows(place: str, record: Any) -> list[Row]:
    fields = record.items() if isinstance(record, dict) else ()
    names = [value for key, value in fields if is_name_field(key) and isinstance(value, str)]
    digest = next((as_digest(value) for key, value in fields if is_digest_field(key)), None)
    values = [value for key, value in fields if is_text_field(key)]
    texts = [text for value in values for text in (value if isinstance(value, list) else [value])]
    texts = [text.get("raw") if isinstance(text, dict) else text for text in texts]
    name = names[0] if names else ""
    if len(names) > 1 and record.get("filename") and not suffix(str(record.get("filepath", "x.y"))):
        name = f"{record['filepath'] or '.'}/{record['filename']}"  # the path is only its folder
    usable = [str(text) for text in texts if isinstance(text, str | int | float)]
    return [Row(place, name, text, digest) for text in usable or [""]]


def _coco(document: dict[str, Any]) -> Iterator[Row]:
    try:
        photos = {
            str(image["id"]): (image["file_name"], image.get("sha256"))
            for image in _drained(document["images"])
        }
        for number, note in enumerate(_drained(document["annotations"]), 1):
            name, digest = photos.get(str(note["image_id"]), (None, None))
            record = {"file_name": name, "text": note["caption"], "sha256": digest}
            yield from _rows(f"annotation {number}", record)
    except (AttributeError, KeyError, TypeError):
        raise BadCaptions(
            "not COCO captions. Each image needs id and file_name, "
            "and each annotation image_id and caption."
        ) from None
