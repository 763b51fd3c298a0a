"""The ways to add test inputs: typed, from a CSV, or from images."""

from dataclasses import replace

import streamlit as st

from playground.core.errors import InputError
from playground.core.message import check_size
from playground.features.experiments.experiment import Input
from playground.features.experiments.images import check_images, read_image
from playground.features.experiments.inputs import merged, typed_inputs, with_rows
from playground.features.experiments.variables import names_in
from playground.ui.experiments.draft import ExperimentDraft, upload_megabytes
from playground.ui.widgets import notices
from playground.ui.widgets.notices import show_errors
from playground.ui.widgets.text import counted

_TYPED = "experiment-typed"
_IMAGE_BYTES = 7_000_000
"""As base64, this much still fits in a saved file."""


def show_ways_to_add(draft: ExperimentDraft) -> None:
    st.text_area(
        "New inputs",
        key=_TYPED,
        persist_state="session",
        height=68,
        placeholder="Type inputs, one to a line. Or write one with {{variables}}, and add a CSV of values.",
        label_visibility="collapsed",
    )
    # An uploader gets a new key once its files are taken, so that it is empty for the next.
    csv, images = (
        f"experiment-{kind}-{st.session_state.get('experiment-uploads', 0)}" for kind in ("csv", "images")
    )
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Add inputs", icon=":material/add:", on_click=show_errors(_add_or_explain), args=(draft,))
        with st.popover("From CSV", icon=":material/upload:"):
            st.file_uploader(
                "Each row is one input. A column called `input` is its user message, `contains` and the like "
                "are its expectations, and a column such as `city` fills `{{city}}` in any prompt.",
                ["csv", "tsv", "txt"],
                key=csv,
                max_upload_size=upload_megabytes(),
                on_change=show_errors(_add_csv),
                args=(draft, csv),
            )
        with st.popover("From images", icon=":material/image:"):
            st.file_uploader(
                "Each image is one input. Its question is whatever is typed in the box.",
                ["png", "jpg", "jpeg", "gif", "webp"],
                accept_multiple_files=True,
                key=images,
                max_upload_size=min(upload_megabytes(), _IMAGE_BYTES // 1_000_000),
                on_change=show_errors(_add_images),
                args=(draft, images),
            )
        if len(draft.experiment.inputs) > 1:
            st.button("Remove all", type="tertiary", on_click=show_errors(lambda: draft.edit(inputs=())))


def add_typed(draft: ExperimentDraft) -> bool:
    """False if nothing was typed."""
    if typed := typed_inputs(st.session_state.get(_TYPED, "")):
        draft.edit(inputs=merged([*draft.latest().inputs, *typed]))
        st.session_state[_TYPED] = ""
    return bool(typed)


def _add_or_explain(draft: ExperimentDraft) -> None:
    if not add_typed(draft):
        raise InputError("Type one or more inputs in the box first, one to a line.")


def _empty_the_uploaders() -> None:
    st.session_state["experiment-uploads"] = st.session_state.get("experiment-uploads", 0) + 1


def _add_csv(draft: ExperimentDraft, key: str) -> None:
    if not (upload := st.session_state[key]):
        return
    _empty_the_uploaders()
    experiment, typed = draft.latest(), st.session_state[_TYPED].strip()
    is_template = bool(names_in([typed]))
    if is_template:
        experiment = replace(experiment, input=check_size(typed))
    experiment, count, remark = with_rows(experiment, upload.getvalue())
    if is_template and all(each.text for each in experiment.inputs):
        experiment = replace(experiment, input=draft.latest().input)
    elif is_template:
        st.session_state[_TYPED] = ""
    draft.save(experiment)
    notices.later(f"Read {counted(count, 'input')}. {remark}", "warning" if remark else "success")


def _add_images(draft: ExperimentDraft, key: str) -> None:
    if not (uploads := st.session_state[key]):
        return
    _empty_the_uploaders()
    text = check_size(st.session_state[_TYPED].strip())
    new = [Input(text, images=(read_image(one.getvalue(), one.name),)) for one in uploads]
    inputs = merged([*draft.latest().inputs, *new])
    check_images((image for each in inputs for image in each.images), _IMAGE_BYTES)
    draft.edit(inputs=inputs)
    st.session_state[_TYPED] = ""
