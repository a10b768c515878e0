"""JSON: one object a line, a list of objects, or COCO's captions."""

import json
import re
from collections.abc import Iterator
from typing import Any

from searchlite.captions.rows import BadCaptions, Row, is_name_field, is_text_field

_SPACE = re.compile(r"\s*")


def read_objects(text: str) -> list[Row]:
    rows = []
    for line, value in _values(text):
        if isinstance(value, dict) and "annotations" in value and "images" in value:
            rows += _coco(value)
        elif isinstance(value, list):
            for number, item in enumerate(value, 1):
                rows += _rows(f"item {number}", item)
        else:
            rows += _rows(f"line {line}", value)
    return rows


def _values(text: str) -> Iterator[tuple[int, Any]]:
    decoder, line, start, end = json.JSONDecoder(), 1, 0, 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        line += text.count("\n", start, space.end())
        start = space.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise BadCaptions(f"line {error.lineno} is not JSON ({error.msg}). Mend it.") from None
        except (RecursionError, ValueError):
            raise BadCaptions(f"line {line} is too deep or too long to read. Mend it.") from None
        yield line, value


def _rows(place: str, record: Any) -> list[Row]:
    fields = record.items() if isinstance(record, dict) else ()
    names = [value for key, value in fields if is_name_field(key) and isinstance(value, str)]
    values = [value for key, value in fields if is_text_field(key)]
    texts = [text for value in values for text in (value if isinstance(value, list) else [value])]
    usable = [str(text) for text in texts if isinstance(text, str | int | float)]
    return [Row(place, names[0] if names else "", text) for text in usable or [""]]


def _coco(document: dict[str, Any]) -> list[Row]:
    try:
        names = {str(image["id"]): image["file_name"] for image in document["images"]}
        return [
            row
            for number, note in enumerate(document["annotations"], 1)
            for row in _rows(
                f"annotation {number}",
                {"file_name": names.get(str(note["image_id"])), "text": note["caption"]},
            )
        ]
    except (KeyError, TypeError):
        raise BadCaptions(
            "not COCO captions. Each image needs id and file_name, "
            "and each annotation image_id and caption."
        ) from None
