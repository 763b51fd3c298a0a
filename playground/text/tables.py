"""Tables whose cells stay text: CSV that a spreadsheet never reads as formulas, and escaped HTML."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cache
from typing import Any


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


_TABLE = """<table class="{{ kind }}"><thead><tr>
    {%- for name in header %}<th>{{ name }}</th>{% endfor -%}
    </tr></thead><tbody>
    {%- for row in rows %}<tr>
        {%- for cell in row %}
            {%- if headed and loop.first %}<th>{{ cell }}</th>{% else %}<td>{{ cell }}</td>{% endif %}
        {%- endfor -%}
    </tr>{% endfor -%}
    </tbody></table>"""


@cache
def _template() -> Any:
    from jinja2 import Template  # Chat's first screen has no table.

    return Template(_TABLE, autoescape=True)


def table_html(
    header: Iterable[str], rows: Iterable[Iterable[str]], kind: str = "", headed: bool = False
) -> str:
    """`kind` is its class. With `headed`, each row's first cell is the row's header."""
    html: str = _template().render(header=header, rows=rows, kind=kind, headed=headed)
    return html
