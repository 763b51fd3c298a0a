"""Step 2: one table of the test inputs, their variables, and what the replies must do."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import takewhile

import streamlit as st

from playground.core.errors import InputError
from playground.features.experiments.checking import check_fields
from playground.features.experiments.evidence import inputs_needed
from playground.features.experiments.expectations import KINDS
from playground.features.experiments.experiment import Experiment, Input
from playground.features.experiments.images import check_images, read_image
from playground.features.experiments.inputs import merged, with_rows
from playground.features.experiments.starting import with_chat
from playground.features.experiments.table import (
    EVERY_INPUT,
    EVERY_REPLY,
    MESSAGE,
    InputTable,
    TableRow,
    finished,
    pasted,
)
from playground.text.wording import counted, opening
from playground.ui import state
from playground.ui.experiments.draft import ExperimentDraft, upload_megabytes
from playground.ui.widgets import notices
from playground.ui.widgets.choices import take_upload, upload_key
from playground.ui.widgets.grid import GridEdit, GridRow, grid, grid_button
from playground.ui.widgets.message_parts import media_html
from playground.ui.widgets.model_picker import pick_model
from playground.ui.widgets.notices import show_errors
from playground.ui.widgets.text import literal

_ADDED = "experiment-columns"
_IMAGE_BYTES = 7_000_000
"""As base64, this much still fits in a saved file."""
_SAID = "experiment-files-said"
_SHEETS = ("csv", "tsv", "txt")
_EMPTY_ROWS = 2


def show_inputs(draft: ExperimentDraft) -> None:
    experiment = draft.experiment
    table = InputTable.of(experiment)
    columns = table.columns(experiment, st.session_state.get(_ADDED, ()))
    st.markdown("**2. Test inputs, and what each reply must do**")
    st.caption(
        "Type in the table, or paste rows from a spreadsheet. With more turns, each variant has its own "
        f"conversation. Naming a winner takes at least {inputs_needed(max(2, len(experiment.variants)))} "
        "inputs."
    )
    long = [key for key in columns if key.startswith(("rubric:", "schema:"))]
    grid(columns, _rows(table, columns), "experiment-inputs", partial(_edit, draft, columns), True, long)
    with st.empty(), notices.shown_here():
        check_fields(finished(experiment))
    _show_buttons(draft, columns)
    if experiment.has_rubrics:
        pick_model("Judge", "experiment-judge", experiment.judge_model, lambda model: draft.edit(judge=model))
        st.caption("It reads the conversation and the reply. Each rubric costs one more call for each reply.")


def _rows(table: InputTable, columns: Mapping[str, str]) -> list[GridRow]:
    def cells(row: TableRow, *without: str) -> dict[str, str]:
        return {key: row.cells.get(key, "") for key in columns if not key.startswith(without)}

    examples = {key: kind.example or "yes" for key in columns if (kind := KINDS.get(key.partition(":")[0]))}
    hints = {key: f"Such as: {text}" for key, text in examples.items()} | {MESSAGE: "Type or paste here"}
    hinted = len(list(takewhile(lambda row: row.follows, table.rows[1:])))  # The first input's last turn.
    rows, number, turn = [], 0, 0
    for at, row in enumerate([*table.rows, *(TableRow() for _ in range(_EMPTY_ROWS))]):
        number, turn = (number, turn + 1) if row.follows else (number + 1, 1)
        name = f"input {number}" + (f", turn {turn}" if row.follows else "")
        buttons = grid_button("turn", f"Add a turn after {name}", "+ turn") + grid_button(
            "remove", f"Remove {name}", "✕"
        )
        spare = "" if at < len(table.rows) else "cp-spare"
        rows.append(
            GridRow(
                str(at),
                cells(row, "var:") if row.follows else cells(row),
                [row.follows, row.pinned, [each.sha256 for each in row.images]],
                name,
                (f"turn {turn}" if row.follows else f'<b class="{spare}">{number}</b>')
                + (" pinned" if row.pinned else "")
                + "".join(map(media_html, row.images)),
                buttons,
                hints if at == hinted else {},
            )
        )
    has_turns, every = any(row.follows for row in table.rows), table.shared[EVERY_INPUT]
    takes_message = (
        every.cells[MESSAGE]
        or any(key.startswith("var:") for key in columns)
        or any(row.images for row in table.rows)
    )
    shared = [(EVERY_INPUT, "Every input, at its end" if has_turns else "Every input", takes_message)]
    if has_turns or table.shared[EVERY_REPLY].cells:
        shared.append((EVERY_REPLY, "Every reply", False))
    for key, label, has_message in shared:
        typed = cells(table.shared[key], "var:") if has_message else cells(table.shared[key], "var:", MESSAGE)
        hint = {MESSAGE: "The message for rows that have none"}
        rows.append(GridRow(key, typed, name=label.lower(), lead=label, hints=hint, kind="cp-shared"))
    return rows


def _edit(draft: ExperimentDraft, columns: Mapping[str, str], edit: GridEdit) -> None:
    experiment = draft.unchanged("inputs", "input", "expect", "always")
    table = InputTable.of(experiment)
    images = {each.sha256: each for row in table.rows for each in row.images}
    table.rows = []
    for row in edit.rows:
        if row.key in table.shared:
            table.shared[row.key] = TableRow(row.cells)
        else:
            follows, pinned, held = row.about
            table.rows.append(
                TableRow(row.cells, follows, tuple(images[k] for k in held if k in images), pinned)
            )
    st.session_state[_ADDED] = list(columns)  # A column that is emptied stays where it is.
    at = int(edit.row) if edit.row.isdecimal() else 0
    if edit.action == "paste":
        keys = list(columns)
        experiment, remark = pasted(table, experiment, edit.text, at, keys[keys.index(edit.column) :])
        draft.save(experiment)
        if remark:
            notices.later(remark, "warning")
        return
    if edit.action == "turn":
        table.rows.insert(at + 1, TableRow(follows=True))
    elif edit.action == "remove":
        gone = table.rows.pop(at)
        for heir in table.rows[at : at + 1]:
            if heir.follows and not gone.follows:
                heir.follows = False
                heir.cells |= {key: text for key, text in gone.cells.items() if key.startswith("var:")}
    draft.save(table.into(experiment))


def _show_buttons(draft: ExperimentDraft, columns: Mapping[str, str]) -> None:
    chat = state.chat()
    with st.container(horizontal=True, gap="xsmall"):
        kind = st.menu_button(
            "Expect something else",
            list(KINDS),
            icon=":material/add:",
            format_func=lambda each: KINDS[each].label,
        )
        if kind:
            count = sum(each.startswith(f"{kind}:") for each in columns)
            st.session_state[_ADDED] = [*columns, f"{kind}:{count + 1}"]
            st.rerun()
        # Its key changes with each upload, which closes it.
        with st.popover("From a CSV or images", icon=":material/upload:", key=f"{upload_key('inputs')}-menu"):
            st.file_uploader(
                "Each row or image is one input. A column called `input` is its message, `contains` and the "
                "like are its expectations, and one such as `city` fills `{{city}}` in any prompt.",
                [*_SHEETS, "png", "jpg", "jpeg", "gif", "webp"],
                accept_multiple_files=True,
                key=upload_key("inputs"),
                max_upload_size=upload_megabytes(),
                on_change=show_errors(_add_files),
                args=(draft,),
            )
        if any(message.role == "user" for message in chat.conversation):
            st.button(
                "From this conversation",
                icon=":material/forum:",
                help=literal(f"Adds your turns in “{opening(chat.title, 40)}” as one input."),
                on_click=show_errors(lambda: draft.save(with_chat(finished(draft.latest()), chat))),
            )
        if len(draft.experiment.inputs) > 1:
            st.button("Remove all", type="tertiary", on_click=show_errors(lambda: draft.edit(inputs=())))
    with st.container(key="upload-outcome"):
        notices.show_left_at(_SAID)


def _add_files(draft: ExperimentDraft) -> None:
    """Each file is taken or refused on its own. Those that are taken are one step to undo."""
    experiment, said = finished(draft.latest()), []
    for upload in take_upload("inputs"):
        try:
            experiment, count, remark = _with_file(experiment, upload.name, upload.getvalue())
        except InputError as error:
            notices.later(f"{upload.name} was not added. {error}", "error", _SAID)
        else:
            said.append((f"Read {counted(count, 'input')} from {upload.name}.", remark))
    if said:
        draft.save(experiment)
    for read, remark in said:
        notices.later(f"{read} {remark}", "warning" if remark else "success", _SAID)


def _with_file(experiment: Experiment, name: str, data: bytes) -> tuple[Experiment, int, str]:
    count, remark = 1, ""
    if name.lower().endswith(_SHEETS):
        experiment, count, remark = with_rows(experiment, data)
    else:
        new = Input("", images=(read_image(data, name),))
        experiment = replace(experiment, inputs=merged([*experiment.inputs, new]))
    check_images((image for row in InputTable.of(experiment).rows for image in row.images), _IMAGE_BYTES)
    return experiment, count, remark
