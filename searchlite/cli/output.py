"""Prints users' text so that it stays text."""

import errno
import io
import json
import os
import re
import sys
import unicodedata
from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, TextIO

from searchlite.paths import legible

# Control codes, line breaks, and the marks that reorder text.
_ACTIVE = "\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069"
_CONTROLS = re.compile(f"[{_ACTIVE}]")
# Python stands a surrogate in for each byte of a name that is not UTF-8.
_UNPRINTABLE = re.compile(f"[{_ACTIVE}\ud800-\udfff]")


class _Pipe(io.FileIO):
    """Drops what is written after the reader has left, as `head` does.

    Typer and Rich would each turn the error into status 1, and cut the work short.
    """

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno != errno.EPIPE and (os.name, error.errno) != ("nt", errno.EINVAL):
                raise
            return len(data)


def prepared(stream: TextIO) -> TextIO:
    """A standard stream that writes UTF-8 and outlives its reader."""
    if isinstance(stream, io.TextIOWrapper):
        if stream in (sys.__stdout__, sys.__stderr__) and not stream.isatty():
            stream = io.TextIOWrapper(
                io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False)),
                stream.encoding,
                line_buffering=stream.line_buffering or stream.write_through,
            )
        # Windows would use a legacy code page for pipes.
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    return stream


def printable(text: object) -> str:
    return unicodedata.normalize("NFC", _UNPRINTABLE.sub(_escape, legible(str(text))))


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    return f"\\x{code - 0xDC00:02x}" if 0xDC80 <= code <= 0xDCFF else ascii(match[0])[1:-1]


def say(*lines: object) -> None:
    for line in lines:
        print(printable(line))


def note(*lines: object) -> None:
    sys.stdout.flush()
    for line in lines:
        print(printable(line), file=sys.stderr, flush=True)


def command(*arguments: object) -> str:
    """Quoted, so that it is safe to paste into this system's shell."""
    import shlex
    import subprocess

    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["searchlite", *map(str, arguments)])


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def print_json(rows: Iterable[Mapping[str, object]]) -> None:
    for row in rows:
        line = legible(json.dumps(row, ensure_ascii=False, default=_plain))
        print(_UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", line))


def _plain(value: object) -> object:
    if isinstance(value, Path):
        return str(value)
    return value.isoformat() if isinstance(value, datetime) else vars(value)


def print_paths(paths: Iterable[Path], null: bool) -> None:
    """Exact bytes, unless they would break a line or drive a terminal."""
    for path in paths:
        exact = not sys.stdout.isatty() and (null or not _CONTROLS.search(legible(str(path))))
        name = os.fsencode(path) if exact else printable(path).encode()
        sys.stdout.buffer.write(name + (b"\0" if null else b"\n"))


def note_problems(problems: list[str], shown: int = 50) -> None:
    note(*(f"Left out, {problem}" for problem in problems[:shown]))
    if len(problems) > shown:
        note(f"Left out {len(problems) - shown:,} more rows.")
