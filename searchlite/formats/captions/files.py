"""Reads and writes caption files."""

import codecs
import io
import json
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO, TextIO

from searchlite.errors import SearchliteError, UsageError
from searchlite.formats.captions.objects import read_objects
from searchlite.formats.captions.rows import FIELDS, BadCaptions, Row
from searchlite.formats.captions.tables import read_table, write_table
from searchlite.formats.text import MAX_CAPTION, encoding_of, is_unicode, tidy
from searchlite.paths import legible

MAX_BYTES = 500_000_000
_NOT_TEXT = "not a text file. Save it as CSV in UTF-8, or give its --encoding."


def read_captions(file: Path, encoding: str | None = None) -> list[Row]:
    if encoding is not None:
        _check_name(encoding)
    try:
        if not file.is_file():
            raise BadCaptions("there is no such file. Check the path.")
        if file.stat().st_size > MAX_BYTES:
            raise BadCaptions(f"larger than the limit of {MAX_BYTES // 10**6} MB. Split it.")
        if not (encoding := encoding or encoding_of(file.read_bytes())):
            raise BadCaptions(_NOT_TEXT)
        is_json = _survey(file, encoding) == "{" or file.suffix.lower() in (".json", ".jsonl")
        read = read_objects if is_json else read_table
        rows = list(map(_tidied, read(partial(_open, file, encoding))))
        if not any(row.name and row.text for row in rows):
            raise BadCaptions("no captions in it. Each row needs a file_name and a text.")
    except BadCaptions as error:
        raise BadCaptions(f"Cannot read {file}: {error}") from None
    return rows


def write_captions(
    output: BinaryIO, file: Path, captions: Iterable[tuple[Path, str, bytes]]
) -> None:
    """What `file` is to hold. Each caption is a photo's path, a text, and its SHA-256."""
    folder, kind = os.path.realpath(file.parent), file.suffix.lower()
    if kind not in (".csv", ".tsv", ".jsonl"):
        raise UsageError(f"Cannot export to {file}. End its name in .csv, .tsv or .jsonl.")

    def name(photo: Path) -> str:
        with suppress(ValueError):  # on another Windows drive
            photo = Path(os.path.relpath(photo, folder))
        return legible(photo.as_posix())

    rows = ((name(photo), text, digest.hex()) for photo, text, digest in captions)
    try:
        if kind == ".jsonl":
            for row in rows:
                line = json.dumps(dict(zip(FIELDS, row, strict=True)), ensure_ascii=False)
                output.write(line.encode(errors="backslashreplace") + b"\n")
        else:
            # Without the byte-order mark, Excel garbles Hangul.
            text = codecs.getwriter("utf-8-sig")(output)
            write_table(text, rows, "," if kind == ".csv" else "\t")
    except UnicodeEncodeError:
        raise SearchliteError("A photo's name is not Unicode. Export to a .jsonl file.") from None


def _check_name(encoding: str) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), codecs.lookup(encoding).name)  # refuses base64 and its like
    except (LookupError, ValueError):
        raise UsageError(
            f"There is no encoding {encoding!r}. Name one such as utf-8, cp949 or cp1252."
        ) from None


def _open(file: Path, encoding: str) -> TextIO:
    text = file.open(encoding=encoding)
    try:
        if text.read(1) != "\ufeff":
            text.seek(0)
    except BaseException:
        text.close()
        raise
    return text


def _survey(file: Path, encoding: str) -> str:
    """Checks that the whole file is text, and gives its first character that is not a space."""
    first = ""
    try:
        with _open(file, encoding) as text:
            while part := text.read(2**16):
                if "\0" in part:
                    raise BadCaptions(_NOT_TEXT)
                first = first or part.lstrip()[:1]
    except UnicodeError:
        raise BadCaptions(
            f"line {_misfit_line(file.read_bytes(), encoding)} is not {encoding} text. "
            "Give another --encoding, such as utf-8, cp949 or cp1252."
        ) from None
    return first


def _misfit_line(data: bytes, encoding: str) -> int:
    with suppress(UnicodeError):  # a fault that has no place, as a missing byte-order mark
        try:
            data.decode(encoding)
        except UnicodeDecodeError as error:
            before = error.object[: error.start].decode(encoding)
            return before.count("\n") + before.count("\r") - before.count("\r\n") + 1
    return 1


def _tidied(row: Row) -> Row:
    # Both kinds are left out later. Tidying would take gigabytes for one, and hide the other.
    if len(row.text) > 100 * MAX_CAPTION or not is_unicode(row.text):
        return row
    return row._replace(name=sys.intern(row.name), text=tidy(row.text))  # a photo has many rows
