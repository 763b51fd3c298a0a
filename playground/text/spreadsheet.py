"""Tables as CSV that a spreadsheet opens as text, never as formulas, and the names of their columns."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal


def as_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """UTF-8 with a byte-order mark, which Excel needs. None and NaN are empty cells."""
    sheet = io.StringIO()
    csv.writer(sheet).writerows([_cell(value) for value in row] for row in (header, *rows))
    return sheet.getvalue().encode("utf-8-sig")


def _cell(value: object) -> object:
    if isinstance(value, str):
        is_formula = value.startswith(("\t", "\r")) or value.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{value}" if is_formula else value
    if isinstance(value, Decimal):
        return f"{value:f}"
    return None if value != value else value


def loosely(name: str) -> str:
    """A column's name as it is compared, so that "First Name" and `first_name` are the same."""
    return re.sub(r"[\W_]", "", name).lower()
