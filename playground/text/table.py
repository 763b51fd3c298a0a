"""The one HTML table. Every cell is escaped, unless it is a `Markup`."""

from collections.abc import Iterable
from functools import cache
from typing import Any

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
