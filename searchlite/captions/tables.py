"""CSV and TSV, as spreadsheets and people save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice

from searchlite.captions.rows import BadCaptions, Row, is_name_field, is_text_field
from searchlite.photos.kinds import PHOTO_SUFFIXES, suffix

Record = tuple[int, list[str]]  # the line on which it starts, and its cells

_SAMPLE_LINES = 200
# A spreadsheet would run a cell that starts so, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[=+\-@]")


def read_table(text: str) -> list[Row]:
    delimiter = _delimiter(text)
    records = _records(text, delimiter)
    header_at, name_column = _header(records)
    header = records[header_at][1] if header_at is not None else []
    body = [r for r in records[0 if header_at is None else header_at + 1 :] if r[1] != header]
    if not header:  # whatever comes before the first photo is a title
        body = body[next(i for i, (_, c) in enumerate(body) if _names_photo(c, name_column)) :]
    columns = _text_columns(header, body, name_column)
    rows = []
    for line, cells in body:
        if header and len(cells) > len(header):
            raise BadCaptions(
                f"line {line} has {len(cells)} cells and the header {len(header)}. "
                f"Put quotes around a caption that contains {delimiter!r}."
            )
        texts = [_unguarded(cells[c]) for c in columns if c < len(cells) and cells[c]]
        name = _unguarded(cells[name_column]) if name_column < len(cells) else ""
        rows += [Row(f"line {line}", name, text) for text in texts or [""]]
    return rows


def write_table(pairs: Iterable[tuple[str, str]], delimiter: str) -> str:
    output = io.StringIO()
    writer = csv.writer(output, delimiter=delimiter)
    writer.writerow(["file_name", "text"])
    writer.writerows(["'" + c if _FORMULA.match(c) else c for c in pair] for pair in pairs)
    return output.getvalue()


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _delimiter(text: str) -> str:
    """The one that parts the most photo names from something else."""
    sample = list(islice(filter(str.strip, io.StringIO(text, newline=None)), _SAMPLE_LINES))

    def evidence(delimiter: str) -> tuple[bool, int]:
        table = [[cell.strip(' "\n') for cell in line.split(delimiter)] for line in sample]
        named = sum(len(cells) > 1 and any(map(_is_photo, cells)) for cells in table)
        return any(map(_is_header, table)), named

    return max("\t,;|", key=evidence)


def _records(text: str, delimiter: str, quotes: bool = True) -> list[Record]:
    reader = csv.reader(
        io.StringIO(text, newline=None),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    records, line = [], 1
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                records.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        if delimiter == "\t" and quotes:  # programs write TSV with its quotes as they are
            return _records(text, delimiter, quotes=False)
        raise BadCaptions(f"line {line}: {error}. Check the quotes from there on.") from None
    return records


def _header(records: list[Record]) -> tuple[int | None, int]:
    """Which record is the header, if any, and which column names the photos."""
    sample = [cells for _, cells in records[:_SAMPLE_LINES]]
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


def _text_columns(header: list[str], body: list[Record], name_column: int) -> list[int]:
    if known := [i for i, cell in enumerate(header) if is_text_field(cell)]:
        return known
    others = {i for _, cells in body for i, cell in enumerate(cells) if cell} - {name_column}
    if len(others) == 1:
        return list(others)
    problem = "several columns could hold the captions" if others else "no column of captions"
    raise BadCaptions(f"{problem}. Give the file a header that has file_name and text.")


def _is_header(cells: list[str]) -> bool:
    return any(map(is_name_field, cells)) and any(map(is_text_field, cells))


def _is_photo(cell: str) -> bool:
    return suffix(cell) in PHOTO_SUFFIXES


def _names_photo(cells: list[str], column: int) -> bool:
    return column < len(cells) and _is_photo(cells[column])
