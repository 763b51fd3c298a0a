"""Step 1: what to vary, a card for each variant, and what they all share."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from string import ascii_uppercase
from typing import Any

import streamlit as st

from playground.core.errors import InputError
from playground.core.message import Message, check_size
from playground.core.ranges import range_of
from playground.core.request import CACHE_LIFETIMES, EFFORTS, TOOL_MODES, Parameters
from playground.features.experiments.checking import cautions as experiment_cautions
from playground.features.experiments.experiment import (
    MAX_FILLER,
    MAX_NAME_CHARACTERS,
    MAX_VARIANTS,
    Variant,
)
from playground.features.experiments.factors import AFTER_INPUT, FACTORS, INSTRUCTION_ROLES, PARAMETER_FACTORS
from playground.memory import PRESETS, parse_policy
from playground.text.wording import counted
from playground.ui.experiments.draft import ExperimentDraft
from playground.ui.widgets import notices
from playground.ui.widgets.choices import bound
from playground.ui.widgets.grid import GridEdit, GridRow, grid, grid_button
from playground.ui.widgets.model_picker import pick_model
from playground.ui.widgets.text import literal

_DEFAULT = "Model's default"
_CHOICES = {"effort": EFFORTS, "cache_lifetime": CACHE_LIFETIMES, "tool_choice": TOOL_MODES}
_EXAMPLES = {"output_schema": '{"type": "object", "properties": {}}', "extra": '{"top_k": 40}'}
_MOST_IN_A_BROWSER = 2**53 - 1


def as_text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, tuple) else str(value)


def show_parameter(factor: str, key: str, value: Any, save: Callable[[Any], object]) -> None:
    label = FACTORS[factor]
    if factor in _CHOICES:
        st.selectbox(
            label,
            list(dict.fromkeys([*_CHOICES[factor], *filter(None, [value])])),
            index=None,
            placeholder=_DEFAULT,
            accept_new_options=factor == "tool_choice",
            **bound(key, value or None, save),
        )
    elif factor in _EXAMPLES:
        field = bound(key, value, lambda text: save(check_size(text)))
        st.text_area(f"{label} (JSON)", height=90, placeholder=_EXAMPLES[factor], **field)
    elif factor == "stop":
        field = bound(key, list(value), lambda texts: save(tuple(texts)))
        st.multiselect(label, value, accept_new_options=True, placeholder="Type one", **field)
    elif factor in ("temperature", "top_p"):
        valid = range_of(Parameters, factor)
        least, most = float(valid.low), float(valid.high)
        st.number_input(label, least, most, None, 0.1, placeholder=_DEFAULT, **bound(key, value, save))
    else:
        valid = range_of(Parameters, factor)
        low, high = int(max(valid.low, -_MOST_IN_A_BROWSER)), int(min(valid.high, _MOST_IN_A_BROWSER))
        shown = None if value is None else max(low, min(value, high))
        st.number_input(label, low, high, None, placeholder=_DEFAULT, **bound(key, shown, save))


POSITIONS = {
    "start": "At the start",
    "25%": "A quarter of the way in",
    "middle": "In the middle",
    "75%": "Three quarters in",
    "end": "Just before the input",
    AFTER_INPUT: "After the input",
}
_OF_THE_INSTRUCTION = ("instruction", "role", "position")
_RARER = tuple(name for name in PARAMETER_FACTORS if name not in ("temperature", "effort"))
_MESSAGES_EDITED = 300


def show_variants(draft: ExperimentDraft) -> None:
    experiment = draft.experiment
    varied = experiment.varied()
    if experiment.about:
        st.caption(literal(experiment.about))
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.markdown("**1. What to vary**", width="content")
        usual = [factor for factor in FACTORS if factor not in _RARER]
        _show_factors(draft, "experiment-varied", "What to vary", usual)
        with st.popover("More", type="tertiary"):
            _show_factors(draft, "experiment-varied-more", "More to vary", _RARER)
        st.button(
            "Add a variant",
            icon=":material/add:",
            type="tertiary",
            disabled=len(experiment.variants) >= MAX_VARIANTS,
            help=f"Up to {MAX_VARIANTS}.",
            key="variant-add",
        )
    if {"role", "position"} & set(varied) and "instruction" not in varied:
        _show_shared_field(draft, "instruction")
    count = len(experiment.variants)
    across = count if count <= 5 else 4
    for first in range(0, count, across):
        for at, column in zip(range(first, count), st.columns(across), strict=False):
            with column.container(border=True, gap="xsmall"):
                _show_card(draft, at, varied)
    if cautions := experiment_cautions(experiment):
        notices.show(" ".join(cautions), "warning")
    _show_shared(draft, varied)


def _show_factors(draft: ExperimentDraft, key: str, label: str, offered: Sequence[str]) -> None:
    def vary(chosen: list[str]) -> None:
        draft.vary([*(each for each in draft.latest().varied() if each not in offered), *chosen])

    st.pills(
        label,
        offered,
        selection_mode="multi",
        format_func=FACTORS.__getitem__,
        label_visibility="collapsed",
        **bound(key, [each for each in draft.experiment.varied() if each in offered], vary),
    )


def _show_card(draft: ExperimentDraft, at: int, varied: list[str]) -> None:
    experiment = draft.experiment
    variant = experiment.variants[at]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        st.text_input(
            f"Name of variant {at + 1}",
            label_visibility="collapsed",
            **bound(f"variant-{at}-name", variant.name, partial(_rename, draft, at)),
        )
        if len(experiment.variants) > 1:
            st.button(
                ":material/delete:",
                key=_remove_key(variant),
                type="tertiary",
                help="Remove this variant",
            )
    for factor in varied:
        show_field(
            factor, f"variant-{at}", experiment.value(factor, variant), partial(_set, draft, at, factor)
        )


def show_field(factor: str, owner: str, value: Any, save: Callable[[Any], object]) -> None:
    label, key = FACTORS[factor], f"{owner}-{factor}"
    if factor in ("system", "instruction"):
        hint = "Answer in French. (If the system prompt says this already, it is moved from there.)"
        st.text_area(
            "The instruction, or fact, to place" if factor == "instruction" else label,
            height=90,
            placeholder=hint if factor == "instruction" else "None",
            **bound(key, value, lambda text: save(check_size(text))),
        )
    elif factor == "role":
        st.selectbox(label, INSTRUCTION_ROLES, **bound(key, value, save))
    elif factor == "position":
        places = {value: value} | POSITIONS if value not in POSITIONS else POSITIONS
        st.selectbox(label, list(places), format_func=places.__getitem__, **bound(key, value, save))
    elif factor == "policy":
        names = {str(each): f"{each.in_words} · {each}" for each in map(parse_policy, (*PRESETS, value))}
        st.selectbox(
            label,
            list(dict.fromkeys([*names, value])),
            format_func=lambda code: names.get(code, code),
            accept_new_options=True,
            help="Or type one, such as window:6 or tokens:2000.",
            **bound(key, value, lambda text: save(str(parse_policy(text or "")))),
        )
    elif factor == "model":
        pick_model(label, key, value, save)
    else:
        show_parameter(factor, key, value, save)


def _show_shared_field(draft: ExperimentDraft, factor: str) -> None:
    def save(value: Any) -> None:
        draft.save(draft.latest().sharing(factor, value))

    show_field(factor, "shared", draft.experiment.value(factor), save)


def _show_shared(draft: ExperimentDraft, varied: list[str]) -> None:
    experiment = draft.experiment
    length = len(experiment.messages) + 2 * experiment.filler
    title = "Shared by every variant" + (
        f": {counted(length, 'earlier message')}, and more" if length else ""
    )
    with st.expander(title, key="experiment-shared", on_change="rerun") as shared:
        if not shared.open:
            return
        settings, history = st.columns(2)
        with settings:
            moved = bool(set(_OF_THE_INSTRUCTION) & set(varied) or experiment.instruction)
            shown = ["system", *(_OF_THE_INSTRUCTION if moved else ()), "policy"]
            for factor in shown:
                is_above = factor == "instruction" and {"role", "position"} & set(varied)
                if factor not in varied and not is_above:
                    _show_shared_field(draft, factor)
            st.number_input(
                "Filler exchanges, to make the context long",
                0,
                MAX_FILLER,
                step=20,
                **bound("experiment-filler", experiment.filler, lambda count: draft.edit(filler=count or 0)),
            )
            about = bound(
                "experiment-about", experiment.about, lambda text: draft.edit(about=check_size(text))
            )
            st.text_input("Description", **about)
        with history:
            st.caption("Messages that come before every input")
            _show_history(draft)


def _show_history(draft: ExperimentDraft) -> None:
    messages = draft.experiment.messages
    shown, rows = messages[-_MESSAGES_EDITED:], []
    for at, message in enumerate([*shown, Message.of("user", "")]):
        is_new, name = at == len(shown), f"message {len(messages) - len(shown) + at + 1}"
        is_plain = not (message.tool_calls or message.tool_result)
        cells = {"role": "" if is_new else message.role} if is_plain else {}
        lead = "" if is_plain else "tool result" if message.tool_result else "tool call"
        remove = "" if is_new else grid_button("remove", f"Remove {name}", "✕")
        hints = {"role": "user", "text": "Add a message"} if is_new else {}
        about = "" if is_new else message.id
        rows.append(GridRow(str(at), cells | {"text": message.text}, about, name, lead, remove, hints))
    if len(shown) < len(messages):
        st.caption(f"These are the last {len(shown)}. To edit the others, save it as a file.")
    grid({"role": "Role", "text": "Text"}, rows, "experiment-history", partial(_edit_history, draft))


def _edit_history(draft: ExperimentDraft, edit: GridEdit) -> None:
    before = draft.unchanged("messages").messages
    known, messages = {each.id: each for each in before}, list(before[:-_MESSAGES_EDITED])
    for row in edit.rows:
        if (edit.action, edit.row) != ("remove", row.key) and (row.about or any(row.cells.values())):
            message = known.get(row.about) or Message.of("user", "")
            typed = row.cells.get("role", "").strip().lower()
            role = next(
                (each for each in INSTRUCTION_ROLES if typed and each.startswith(typed)), message.role
            )
            if typed and not role.startswith(typed):
                notices.later(f"A role is one of {', '.join(INSTRUCTION_ROLES)}.", "error")
            messages.append(replace(message.with_text(check_size(row.cells["text"])), role=role))
    draft.edit(messages=tuple(messages))


def _set(draft: ExperimentDraft, at: int, factor: str, value: Any) -> None:
    """`at` is the variant's place in what was shown."""
    variants = draft.latest().variants
    if [each.name for each in variants] != [each.name for each in draft.experiment.variants]:
        raise InputError("The variants have been changed in another tab, so this was not saved. Try again.")
    draft.edit(
        variants=tuple(
            replace(each, **{factor: value}) if n == at else each for n, each in enumerate(variants)
        )
    )


def _rename(draft: ExperimentDraft, at: int, name: str) -> None:
    name = name.strip()[:MAX_NAME_CHARACTERS]
    if not name or any(each.name == name for n, each in enumerate(draft.latest().variants) if n != at):
        raise InputError("Each variant needs a name of its own.")
    old = draft.experiment.variants[at].name
    _set(draft, at, "name", name)
    draft.follow_name(old, name)


def _remove_key(variant: Variant) -> str:
    """By name, so that a late click cannot remove the variant that has moved into its place."""
    return f"variant-{variant.name}-remove"


def add_or_remove(draft: ExperimentDraft) -> None:
    """After the fields' callbacks, so that an edit made just before the click lands on the right variant."""
    variants = draft.experiment.variants
    kept = [each for each in variants if not st.session_state.get(_remove_key(each))]
    if st.session_state.get("variant-add") and len(variants) < MAX_VARIANTS:
        taken = {each.name for each in variants}
        kept.append(replace(variants[-1], name=next(name for name in ascii_uppercase if name not in taken)))
    if kept and tuple(kept) != variants:
        draft.edit(variants=tuple(kept))
