"""Test inputs as people have them: typed one to a line, or a CSV with a column for each expectation."""

import re
from collections.abc import Iterable

from playground.core.errors import InputError
from playground.core.message import check_size
from playground.features.experiments.checking import at_field
from playground.features.experiments.expectations import KINDS, Expectation
from playground.features.experiments.experiment import MAX_INPUTS, Input
from playground.text.decoding import decode_text
from playground.transcripts import sheet

MAX_FILE_BYTES = 10_000_000
_HEADERS = {
    "input": "input testinput question prompt query inputs testinputs questions prompts "
    "usermessage message text user 输入 问题",
    "contains": "contains mustcontain shouldcontain expected expectedanswer expectedoutput answer 包含 答案",
    "not_contains": "notcontains doesnotcontain mustnotcontain shouldnotcontain notcontain forbidden 不包含",
    "pattern": "pattern regex matches",
    "json": "json validjson",
    "schema": "schema jsonschema",
    "max_words": "maxwords",
    "min_words": "minwords",
    "max_characters": "maxcharacters maxchars",
}
_FLAGS = dict.fromkeys(("true", "yes", "y", "1", "x"), True) | dict.fromkeys(("false", "no", "n", "0"), False)


def text_of(data: bytes) -> str:
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"This file is over the limit of {MAX_FILE_BYTES / 1e6:g} MB. Make it shorter.")
    return decode_text(data)


def expectations_from(kind: str, value: str) -> tuple[Expectation, ...]:
    """One as it is typed or written in a file; none for `json: false`."""
    if kind == "json":
        if (wanted := _FLAGS.get(value.strip().lower())) is None:
            raise InputError(f"It takes true or false, and {value[:20]!r} is neither.")
        return (Expectation(kind),) * wanted
    if kind.startswith(("max_", "min_")):
        # A spreadsheet may write 40 as 40.0 or 40,00. Three zeros could be a thousand, so they are refused.
        value = re.sub(r"[.,]00?$", "", value.strip())
    return (Expectation(kind, value).checked(),)


def typed_inputs(text: str) -> list[Input]:
    return [Input(check_size(line.strip())) for line in sheet.lines_of(text) if line.strip()]


def merged(inputs: Iterable[Input]) -> tuple[Input, ...]:
    """The same text twice is one input with the expectations of both: it is no more evidence."""
    expected: dict[str, dict[Expectation, None]] = {}
    for each in inputs:
        expected.setdefault(each.text, {}).update(dict.fromkeys(each.expect))
        if len(expected) > MAX_INPUTS:
            raise InputError(f"That makes over {MAX_INPUTS} inputs, which is the limit. Keep fewer.")
    return tuple(Input(text, tuple(expect)) for text, expect in expected.items())


def read_inputs(data: bytes) -> tuple[tuple[Input, ...], str]:
    """The inputs of a CSV, and a remark that names any column that was not used."""
    lines = sheet.lines_of(text_of(data).rstrip())
    if lines and lines[0].startswith("```") and lines[-1] == "```":
        lines.pop()  # As a chat model writes a table.
    start, layout = _find_header(lines)
    inputs = merged(
        _input(cells, layout, f"Line {number:,}")
        for number, cells in sheet.rows(lines, start, layout, list(layout.columns))
    )
    if not inputs:
        raise InputError("This CSV has no rows under its header. Write one test input on each.")
    used = layout.columns.values()
    unused = [name.strip()[:40] for at, name in enumerate(layout.header) if name.strip() and at not in used]
    remark = f"Columns not used: {', '.join(unused[:10])}. Those that are read: {', '.join(_HEADERS)}."
    return inputs, remark if unused else ""


def _find_header(lines: list[str]) -> tuple[int, sheet.Layout]:
    opening = sheet.opening(lines)
    found = [
        (at, layout)
        for at, line in opening
        for layout in sheet.layouts(line, _HEADERS)
        if "input" in layout.columns
    ]
    if not found:
        raise InputError(
            'This CSV has no header that names its columns. Call the one with the inputs "input".'
        )
    start, layout = found[0]
    for at, later in found[1:]:
        # A title such as "Test inputs" reads as a header too. The real one comes next, or heads a table.
        may_be_title = sum(bool(name.strip()) for name in layout.header) == 1
        comes_next = at > start and not "".join(lines[start + 1 : at]).strip(",;\t| \n")
        below = [later.separator in line for position, line in opening if position > at]
        heads_a_table = len(later.columns) > len(layout.columns) and 2 * sum(below) > len(below)
        if (at == start and len(later.columns) > len(layout.columns)) or (
            may_be_title and (comes_next or heads_a_table)
        ):
            start, layout = at, later
    # With one column there is nothing to separate, and a comma is just a comma.
    return start, layout._replace(separator="\x1f") if layout.width == 1 else layout


def _input(cells: list[str], layout: sheet.Layout, place: str) -> Input:
    layout.check_width(cells, place)
    expect: tuple[Expectation, ...] = ()
    for kind in KINDS:
        if value := layout.cell(cells, kind):
            with at_field(f"{place}, {kind}"):
                expect += expectations_from(kind, value)
    with at_field(place):
        if not (text := check_size(layout.cell(cells, "input"))):
            raise InputError("its input is empty. Fill it in, or delete the row.")
    return Input(text, expect)
