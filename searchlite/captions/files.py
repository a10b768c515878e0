"""Reads and writes caption files."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import charset_normalizer

from searchlite.atomic import new_file
from searchlite.captions.objects import read_objects
from searchlite.captions.rows import BadCaptions, Row, tidy
from searchlite.captions.tables import read_table, write_table
from searchlite.errors import SearchliteError, UsageError

MAX_BYTES = 500_000_000
_ENCODINGS = ["utf_8", "utf_16", "cp949", "cp1252"]


def as_text(data: bytes) -> str | None:
    readings = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=10)
    # They come likeliest first, but bytes are hardly ever valid UTF-8 by chance.
    best = min(readings, key=lambda one: "utf_8" not in one.could_be_from_charset, default=None)
    return None if best is None else str(best)


def read_captions(file: Path) -> list[Row]:
    try:
        if not file.is_file():
            raise BadCaptions("there is no such file. Check the path.")
        if file.stat().st_size > MAX_BYTES:
            raise BadCaptions(f"larger than the limit of {MAX_BYTES // 10**6} MB. Split it.")
        text = as_text(file.read_bytes())
        if text is None or "\0" in text:
            raise BadCaptions("not a text file. Save it as CSV in UTF-8.")
        is_json = text.lstrip().startswith("{") or file.suffix.lower() in (".json", ".jsonl")
        rows = read_objects(text) if is_json else read_table(text)
        if not any(row.name and row.text for row in rows):
            raise BadCaptions("no captions in it. Each row needs a file_name and a text.")
    except BadCaptions as error:
        raise BadCaptions(f"Cannot read {file}: {error}") from None
    return [row._replace(text=tidy(row.text)) for row in rows]


def write_captions(file: Path, captions: Iterable[tuple[Path, str]]) -> None:
    folder = os.path.realpath(file.parent)

    def name(photo: Path) -> str:
        with suppress(ValueError):  # on another Windows drive
            photo = Path(os.path.relpath(photo, folder))
        return photo.as_posix()

    pairs, kind = [(name(photo), text) for photo, text in captions], file.suffix.lower()
    if kind == ".jsonl":
        rows = ({"file_name": photo, "text": text} for photo, text in pairs)
        lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        data = lines.encode(errors="backslashreplace")
    elif kind in (".csv", ".tsv"):
        try:
            # Without the byte-order mark, Excel garbles Hangul.
            data = write_table(pairs, "," if kind == ".csv" else "\t").encode("utf-8-sig")
        except UnicodeEncodeError:
            raise SearchliteError(
                "A photo's name is not Unicode. Export to a .jsonl file."
            ) from None
    else:
        raise UsageError(f"Cannot export to {file}. End its name in .csv, .tsv or .jsonl.")
    try:
        with new_file(file) as output:
            output.write(data)
    except FileExistsError as error:
        raise SearchliteError(error) from None
