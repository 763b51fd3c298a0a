"""Test inputs as people have them: a CSV of inputs, variables and expectations."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from playground.core.errors import InputError
from playground.core.message import check_size
from playground.features.experiments.checking import at_field
from playground.features.experiments.expectations import KINDS, Expectation, braced, names_in
from playground.features.experiments.experiment import MAX_INPUTS, MAX_TURNS, Experiment, Input
from playground.features.experiments.images import ImageReader
from playground.text.decoding import decode_text
from playground.text.tables import loosely
from playground.transcripts import sheet

MAX_FILE_BYTES = 10_000_000
_MAX_COLUMNS = 100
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
    "rubric": "rubric llmrubric",
    "image": "image images",
}
_TURNS = [f"turn{number}" for number in range(1, MAX_TURNS + 1)]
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
        return (Expectation(kind),) if wanted else ()
    if kind.startswith(("max_", "min_")):
        # A spreadsheet may write 40 as 40.0 or 40,00. Three zeros could be a thousand, so they are refused.
        value = re.sub(r"[.,]00?$", "", value.strip())
    return (Expectation(kind, value).checked(),)


def merged(inputs: Iterable[Input]) -> tuple[Input, ...]:
    """The same input twice is one with the expectations of both: it is no more evidence."""
    found: dict[object, tuple[Input, dict[Expectation, None]]] = {}
    for each in inputs:
        found.setdefault(each.identity, (each, {}))[1].update(dict.fromkeys(each.expect))
        if len(found) > MAX_INPUTS:
            raise InputError(f"That makes over {MAX_INPUTS} inputs, which is the limit. Keep fewer.")
    return tuple(replace(first, expect=tuple(expect)) for first, expect in found.values())


def read_inputs(
    data: bytes, experiment: Experiment | None = None, images: ImageReader | None = None
) -> tuple[tuple[Input, ...], str]:
    """The inputs of a CSV, and a remark that names any column that was not used.

    A column that `experiment` uses as a variable is one, whatever else its name would mean. So is any
    column whose name means nothing to us.
    """
    experiment = experiment or Experiment()
    lines = sheet.lines_of(text_of(data).rstrip())
    if not any(lines):
        raise InputError('This CSV is empty. Write "input" on its first line, and one input on each below.')
    if lines[0].startswith("```") and lines[-1] == "```":
        lines.pop()  # As a chat model writes a table.
    wanted = set(map(loosely, experiment.variables()))
    start, layout = _find_header(lines, _headers(wanted, bool(experiment.input)))
    if "input" in layout.columns:  # Beside that column, one such as "turn 2" is a variable.
        layout = layout._replace(columns={k: at for k, at in layout.columns.items() if k not in _TURNS})
    variables, images = _variables(layout, wanted), images or ImageReader()
    inputs = merged(
        _input(cells, layout, variables, images, f"Line {number:,}")
        for number, cells in sheet.rows(lines, start, layout, list(layout.columns))
    )
    if not inputs:
        raise InputError("This CSV has no rows under its header. Write one test input on each.")
    used = set(map(loosely, replace(experiment, inputs=inputs).variables()))
    unused = [name[:40] for name in variables if loosely(name) not in used]
    remark = (
        f"Columns not used: {', '.join(unused[:10])}. To use one, write {braced(unused[:1])} in a prompt, "
        f"or call it one of: {', '.join(_HEADERS)}."
    )
    if "input" in layout.columns and loosely(layout.header[layout.columns["input"]]) == "user":
        taken = (
            "The column user was read as the message. To make it a variable, first write {{user}} in a "
            "prompt."
        )
        return inputs, f"{taken} {remark}" if unused else taken
    return inputs, remark if unused else ""


def with_rows(experiment: Experiment, data: bytes) -> tuple[Experiment, int, str]:
    """With a CSV's inputs added; how many it has; and any remark.

    If the rows have no message, and the only input so far has no values, it is the message for them all.
    """
    first = experiment.inputs[0] if len(experiment.inputs) == 1 else Input("")
    if first.text and not (first.vars or first.images or first.earlier or experiment.input):
        shared = replace(experiment, input=first.text, inputs=(), expect=experiment.expect + first.expect)
        inputs, remark = read_inputs(data, shared)
        if not any(each.text for each in inputs) and shared.variables():
            return replace(shared, inputs=inputs), len(inputs), remark
    inputs, remark = read_inputs(data, experiment)
    return replace(experiment, inputs=merged([*experiment.inputs, *inputs])), len(inputs), remark


def is_header(cells: Sequence[str], experiment: Experiment) -> bool:
    """Whether a pasted row names its columns."""
    known = {*" ".join(_HEADERS.values()).split(), *_TURNS, *map(loosely, experiment.variables())}
    are_known = [loosely(each) in known and not names_in([each]) for each in cells if each.strip()]
    return sum(are_known) > 1 or are_known[:1] == [True]


def _headers(wanted: set[str], has_message: bool) -> dict[str, str]:
    """With no user message elsewhere, a variable's column may be the input as well.

    `user` is as often a name as a message, so it is the message only where it can be nothing else.
    """
    own = [
        name for name in _HEADERS["input"].split() if name != "user" or not (has_message or name in wanted)
    ]
    ours = {
        column: " ".join(name for name in (own if column == "input" else names.split()) if name not in wanted)
        for column, names in (_HEADERS | {name: name for name in _TURNS}).items()
    }
    ours |= {"image": _HEADERS["image"]} | ({} if has_message else {"input": " ".join(own)})
    return ours | {braced([name]): name for name in wanted}


def _variables(layout: sheet.Layout, wanted: set[str]) -> dict[str, int]:
    """Where each is, by the name that the header gives it."""
    found: dict[str, int] = {}
    for at, name in enumerate(map(str.strip, layout.header)):
        is_free = at not in layout.columns.values() or loosely(name) in wanted
        if name and is_free and at != layout.columns.get("image"):
            if name in found and loosely(name) in wanted:
                raise InputError(f"This CSV has two columns called {name[:40]!r}. Rename one.")
            found.setdefault(name, at)
    if len(found) > _MAX_COLUMNS:
        raise InputError(f"This CSV has over {_MAX_COLUMNS} columns, which is the limit. Delete some.")
    return found


def _find_header(lines: list[str], headers: dict[str, str]) -> tuple[int, sheet.Layout]:
    opening = sheet.opening(lines)
    found = [
        (at, layout)
        for at, line in opening
        for layout in sheet.layouts(line, headers)
        if layout.columns.keys() - KINDS.keys()
    ]
    if not found:
        raise InputError(
            'This CSV has no header that names its columns. Call the one with the inputs "input", '
            "or first write a column's name as {{name}} in a prompt."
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


def _input(
    cells: list[str], layout: sheet.Layout, variables: dict[str, int], images: ImageReader, place: str
) -> Input:
    layout.check_width(cells, place)
    expect: tuple[Expectation, ...] = ()
    for kind in KINDS:
        if value := layout.cell(cells, kind):
            with at_field(f"{place}, {kind}"):
                expect += expectations_from(kind, value)
    with at_field(f"{place}, image"):
        attached = tuple(images(each.strip()) for each in layout.cell(cells, "image").splitlines() if each)
    values = tuple((name, cells[at].strip() if at < len(cells) else "") for name, at in variables.items())
    with at_field(place):
        if (
            not (text := check_size(layout.cell(cells, "input")))
            and "input" in layout.columns
            and not attached
        ):
            raise InputError("its input is empty. Fill it in, or delete the row.")
        turns = [Input(check_size(said)) for name in _TURNS if (said := layout.cell(cells, name))] or [
            Input(text)
        ]
    turns[0] = replace(turns[0], images=attached)
    return replace(Input.of(turns, values), expect=expect)
