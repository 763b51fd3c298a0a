"""An experiment's inputs, variables and expectations as one table, with a row for each turn."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from playground.core.errors import InputError
from playground.core.media import Media
from playground.core.message import check_size
from playground.features.experiments.expectations import KINDS, Expectation, braced
from playground.features.experiments.experiment import MAX_INPUTS, MAX_TURNS, Experiment, Input
from playground.features.experiments.inputs import expectations_from, is_header, text_of, with_rows
from playground.text.tables import loosely
from playground.text.wording import counted
from playground.transcripts import sheet

MESSAGE = "message"
EVERY_INPUT, EVERY_REPLY = "every-input", "every-reply"
_PASTED_HEADER_WITHIN = 4


@dataclass(slots=True)
class TableRow:
    cells: dict[str, str] = field(default_factory=dict)
    """By column: MESSAGE, a variable as `var:city`, or the second pattern as `pattern:2`."""
    follows: bool = False
    """It is the next turn of the conversation in the row above."""
    images: tuple[Media, ...] = ()
    pinned: bool = False


@dataclass(slots=True)
class InputTable:
    rows: list[TableRow]
    shared: dict[str, TableRow]
    """Under EVERY_INPUT and EVERY_REPLY."""

    @classmethod
    def of(cls, experiment: Experiment) -> "InputTable":
        rows = []
        for case in experiment.inputs:
            for at, turn in enumerate(case.turns):
                values = {f"var:{name}": value for name, value in case.vars if not at}
                cells = {MESSAGE: turn.text, **values, **_cells(turn.expect)}
                rows.append(TableRow(cells, at > 0, turn.images, turn.pinned))
        every = TableRow({MESSAGE: experiment.input, **_cells(experiment.expect)})
        return cls(rows, {EVERY_INPUT: every, EVERY_REPLY: TableRow(_cells(experiment.always))})

    def columns(self, experiment: Experiment, added: Sequence[str] = ()) -> dict[str, str]:
        """With their labels. `added` are expectations' columns to show though they are empty."""
        used = dict.fromkeys(key for row in (*self.rows, *self.shared.values()) for key in row.cells)
        names = [key.removeprefix("var:") for key in used if key.startswith("var:")]
        names += [name for name in experiment.variables() if loosely(name) not in map(loosely, names)]
        expected = {key for key in (*used, *added) if _kind(key) in KINDS} | {"contains:1"}
        in_order = sorted(expected, key=lambda key: (list(KINDS).index(_kind(key)), len(key), key))
        return (
            {MESSAGE: "User message"}
            | {f"var:{name}": braced([name]) for name in names}
            | {key: KINDS[_kind(key)].label for key in in_order}
        )

    def into(self, experiment: Experiment) -> Experiment:
        """Takes whatever was typed, right or wrong, so that nothing is lost. `check` says what is wrong."""
        rows, groups = list(self.rows), list[list[TableRow]]()
        while rows and not (rows[-1].follows or rows[-1].images or any(rows[-1].cells.values())):
            rows.pop()
        for row in rows:
            if row.follows and groups:
                groups[-1].append(row)
            else:
                groups.append([row])
        if len(groups) > MAX_INPUTS or any(len(each) > MAX_TURNS for each in groups):
            raise InputError(f"The limit is {MAX_INPUTS} inputs, each of {MAX_TURNS} turns. Keep fewer.")
        # With no value at all, braces are sent as they are written.
        filled = dict.fromkeys(
            key for row in rows for key, text in row.cells.items() if text and _kind(key) == "var"
        )
        inputs = (
            Input.of(list(map(_turn, group)), tuple((key[4:], group[0].cells.get(key, "")) for key in filled))
            for group in groups
        )
        every, always = _turn(self.shared[EVERY_INPUT]), _turn(self.shared[EVERY_REPLY])
        return replace(
            experiment, inputs=tuple(inputs), input=every.text, expect=every.expect, always=always.expect
        )


def pasted(
    table: InputTable, experiment: Experiment, text: str, row: int, columns: Sequence[str]
) -> tuple[Experiment, str]:
    """With a spreadsheet's cells from `row` down, in `columns`; and any remark.

    Cells under a header of their own go by its names, and are added after the other inputs.
    """
    lines = sheet.lines_of(text_of(text.encode(errors="replace")))
    try:
        rows = list(csv.reader(lines, delimiter="\t", strict=True))
    except csv.Error:  # The quotation marks are then the text's own.
        rows = list(csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    rows, typed = [cells for cells in rows if any(map(str.strip, cells))], table.into(experiment)
    if (
        len(rows) > 1
        and len(names := re.split("[,;]", rows[0][0])) > 1
        and all(is_header([each], typed) for each in names)
    ):
        added, _, remark = with_rows(finished(typed), text.encode(errors="replace"))
        return added, remark
    if any(is_header(cells, typed) for cells in rows[: min(len(rows) - 1, _PASTED_HEADER_WITHIN)]):
        rewritten = io.StringIO()
        csv.writer(rewritten, delimiter="\t").writerows(rows)
        added, _, remark = with_rows(finished(typed), rewritten.getvalue().encode())
        return added, remark
    if any(cell.strip() for cells in rows for cell in cells[len(columns) :]):
        raise InputError(
            f"The pasted rows have more cells than the {counted(len(columns), 'column')} from here on. "
            "Add a column first, or paste them with a header row, such as: input, contains, city."
        )
    table.rows += [TableRow() for _ in range(row + len(rows) - len(table.rows))]
    for target, cells in zip(table.rows[row:], rows, strict=False):
        target.cells |= dict(zip(columns, map(str.strip, cells), strict=False))
    return table.into(experiment), ""


def finished(draft: Experiment) -> Experiment:
    """Without the rows that were left empty."""

    def is_used(turn: Input) -> bool:
        return bool(turn.text.strip() or turn.images or turn.expect)

    inputs = []
    for case in draft.inputs:
        if turns := list(filter(is_used, case.turns)):
            inputs.append(Input.of(turns, case.vars))
        elif any(value for _, value in case.vars):
            inputs.append(Input("", vars=case.vars))
    return replace(draft, inputs=tuple(inputs))


def _kind(column: str) -> str:
    return column.partition(":")[0]


def _cells(expectations: Sequence[Expectation]) -> dict[str, str]:
    seen, cells = Counter[str](), {}
    for each in expectations:
        seen[each.kind] += 1
        cells[f"{each.kind}:{seen[each.kind]}"] = each.value or "yes"
    return cells


def _turn(row: TableRow) -> Input:
    expect: list[Expectation] = []
    for column, text in row.cells.items():
        if (kind := _kind(column)) in KINDS and text.strip():
            try:
                expect += expectations_from(kind, text)
            except InputError:
                expect.append(Expectation(kind, check_size(text)))
    return Input(check_size(row.cells.get(MESSAGE, "")), tuple(expect), images=row.images, pinned=row.pinned)
