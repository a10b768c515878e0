"""CSV and TSV, as spreadsheets and people save them."""

import csv
import importlib.util
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import dropwhile, islice
from types import ModuleType
from typing import TYPE_CHECKING

from searchlite.formats.captions.rows import (
    FIELDS,
    BadCaptions,
    Opener,
    Row,
    as_digest,
    is_digest_field,
    is_name_field,
    is_text_field,
)
from searchlite.formats.kinds import MEDIA_SUFFIXES, suffix

if TYPE_CHECKING:
    from _typeshed import SupportsWrite

Record = tuple[int, list[str]]  # the line on which it starts, and its cells

_SAMPLE_LINES = 200
_NUMBERED = re.compile(r"(?<=[A-Za-z]{3})(?:\.\d)?#\d+$")  # Flickr's token files: a.jpg#0
# A spreadsheet would run a cell that starts so, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[=+\-@]")


def read_table(opened: Opener) -> Iterator[Row]:
    delimiter = _delimiter(opened)
    # Programs write TSV with its quotes as they are.
    quotes = delimiter != "\t" or _quotes_pair_up(opened, delimiter)
    sample = [cells for _, cells in islice(_records(opened, delimiter, quotes), _SAMPLE_LINES)]
    header_at, name_column = _header(sample)
    header = sample[header_at] if header_at is not None else []

    def body() -> Iterator[Record]:
        records = _records(opened, delimiter, quotes)
        if header_at is None:  # whatever comes before the first photo is a title
            return dropwhile(lambda record: not _names_photo(record[1], name_column), records)
        return (record for record in islice(records, header_at, None) if record[1] != header)

    digest_columns = [i for i, cell in enumerate(header) if is_digest_field(cell)]
    columns = _text_columns(header, body(), {name_column, *digest_columns})
    for line, cells in body():
        if header and len(cells) > len(header):
            raise BadCaptions(
                f"line {line} has {len(cells)} cells and the header {len(header)}. "
                f"Put quotes around a caption that contains {delimiter!r}."
            )
        texts = [_unguarded(cells[c]) for c in columns if c < len(cells) and cells[c]]
        name = _unguarded(cells[name_column]) if name_column < len(cells) else ""
        name = _NUMBERED.sub("", name)
        digest = next((as_digest(cells[c]) for c in digest_columns if c < len(cells)), None)
        for text in texts or [""]:
            yield Row(f"line {line}", name, text, digest)


def write_table(
    output: "SupportsWrite[str]", rows: Iterable[Iterable[str]], delimiter: str
) -> None:
    writer = csv.writer(output, delimiter=delimiter)
    writer.writerow(FIELDS)
    writer.writerows(["'" + c if _FORMULA.match(c) else c for c in row] for row in rows)


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _delimiter(opened: Opener) -> str:
    """The one that parts the most photo names from something else."""
    with opened() as lines:
        sample = list(islice(filter(str.strip, lines), _SAMPLE_LINES))

    def evidence(delimiter: str) -> tuple[bool, int]:
        table = [[cell.strip(' "\n') for cell in line.split(delimiter)] for line in sample]
        named = sum(len(cells) > 1 and any(map(_is_photo, cells)) for cells in table)
        return any(map(_is_header, table)), named

    return max("\t,;|", key=evidence)


@cache
def _unlimited_csv() -> ModuleType:
    """Our own instance of csv's parser: the shared one's limit on cells is the whole process's."""
    spec = importlib.util.find_spec("_csv")
    assert spec and spec.loader
    parser = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(parser)
    parser.field_size_limit(2**31 - 1)
    return parser


def _records(opened: Opener, delimiter: str, quotes: bool) -> Iterator[Record]:
    parser, line = _unlimited_csv(), 1
    with opened() as lines:
        reader = parser.reader(
            lines,
            delimiter=delimiter,
            quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        try:
            for raw in reader:
                cells = [cell.strip() for cell in raw]
                while cells and not cells[-1]:
                    cells.pop()
                if cells:
                    yield line, cells
                line = reader.line_num + 1
        except parser.Error as error:
            raise BadCaptions(f"line {line}: {error}. Check the quotes from there on.") from None


def _quotes_pair_up(opened: Opener, delimiter: str) -> bool:
    with suppress(BadCaptions):
        return all(_records(opened, delimiter, quotes=True))
    return False


def _header(sample: list[list[str]]) -> tuple[int | None, int]:
    """Which record is the header, if any, and which column names the photos."""
    votes = Counter(i for cells in sample for i, cell in enumerate(cells) if _is_photo(cell))
    for at, cells in enumerate(sample):
        if _is_header(cells):
            named = [i for i, cell in enumerate(cells) if is_name_field(cell)]
            return at, max(named, key=lambda i: votes[i])
    if not votes:
        raise BadCaptions("no column of photo names. Start the file with the header file_name,text")
    column = votes.most_common(1)[0][0]
    first = next(at for at, cells in enumerate(sample) if _names_photo(cells, column))
    return (first - 1 if first and len(sample[first - 1]) >= len(sample[first]) else None), column


def _text_columns(header: list[str], body: Iterable[Record], taken: set[int]) -> list[int]:
    if known := [i for i, cell in enumerate(header) if is_text_field(cell)]:
        return known
    others = {i for _, cells in body for i, cell in enumerate(cells) if cell} - taken
    if len(others) == 1:
        return list(others)
    problem = "several columns could hold the captions" if others else "no column of captions"
    raise BadCaptions(f"{problem}. Give the file a header that has file_name and text.")


def _is_header(cells: list[str]) -> bool:
    return any(map(is_name_field, cells)) and any(map(is_text_field, cells))


def _is_photo(cell: str) -> bool:
    return suffix(_NUMBERED.sub("", cell)) in MEDIA_SUFFIXES


def _names_photo(cells: list[str], column: int) -> bool:
    return column < len(cells) and _is_photo(cells[column])
