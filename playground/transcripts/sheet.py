"""CSV as people save it: any usual separator, a title above the header, empty rows, a header that recurs."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from playground.core.errors import InputError
from playground.text.tables import loosely
from playground.transcripts.decoding import unix_lines
from playground.transcripts.limits import MAX_TEXT_BYTES
from playground.transcripts.transcript import LINE_LOOKED_AT

_HEADER_WITHIN = 200
_SEPARATORS = ",;\t|"

Row = tuple[int, list[str]]
"""The line that it starts on, and its cells."""


class Layout(NamedTuple):
    separator: str
    width: int
    columns: dict[str, int]
    header: list[str]
    """Empty if the file has none."""

    def cell(self, cells: list[str], column: str) -> str:
        at = self.columns.get(column, len(cells))
        return cells[at].strip() if at < len(cells) else ""

    def text(self, cells: list[str], column: str) -> str:
        """Unlike padding, an indent is part of the text."""
        cell = cells[self.columns[column]]
        return cell if "\n" in cell else cell.rstrip() if cell.startswith(("    ", "\t")) else cell.strip()

    def check_width(self, cells: list[str], place: str) -> None:
        if any(cell.strip() for cell in cells[self.width :]):
            raise InputError(
                f"{place} has {len(cells)} cells where {self.width} were expected. "
                f"Put quotes around any text that holds {self.separator!r}."
            )


def plain(cells: list[str]) -> list[str]:
    return list(map(loosely, cells))


def lines_of(text: str) -> list[str]:
    # The module's limit on one cell is process-wide, and far below ours on one message.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_BYTES))
    return io.StringIO(unix_lines(text)).readlines()


def opening(lines: list[str]) -> list[tuple[int, str]]:
    """The lines that could be the header, with their positions."""
    return [(at, line[:LINE_LOOKED_AT]) for at, line in enumerate(lines[:_HEADER_WITHIN]) if line.strip()]


def layouts(line: str, headers: Mapping[str, str]) -> Iterator[Layout]:
    """The line read as a header with each separator. `headers` has each column's names, likeliest first."""
    for separator in _SEPARATORS:
        cells = next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True), [])
        names = plain(cells)
        columns = {
            column: names.index(name)
            for column, known in headers.items()
            for name in reversed(known.split())
            if name in names
        }
        yield Layout(separator, len(cells), columns, cells)


def rows(lines: list[str], start: int, layout: Layout, telling: Sequence[str]) -> Iterator[Row]:
    """Each filled row. The header, known by its `telling` columns, is passed over wherever it recurs."""

    def told(cells: list[str]) -> list[str]:
        return plain([layout.cell(cells, column) for column in telling])

    header = told(layout.header) if layout.header else None
    # Unless the file pads its cells, spaces at the start of one are an indent.
    before_quote = re.compile(rf'(?:^|{re.escape(layout.separator)}) +"')
    padded = not header or any(map(before_quote.search, lines))
    reader = csv.reader(lines[start:], delimiter=layout.separator, skipinitialspace=padded, strict=True)
    number = start + 1
    try:
        for cells in reader:
            if told(cells) != header and any(cell.strip() for cell in cells):
                yield number, cells
            number = start + reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"The row at line {number:,} has a quotation mark that is not closed at the end of its cell. "
            'Put the whole cell in quotes, and write each quote inside it as "".'
        ) from None
