"""The memory policy's controls: its name and size in the toolbar, the rest and its Notes in a drawer."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from playground.analysis.take_home import snippet
from playground.core.errors import InputError
from playground.core.message import check_size
from playground.core.note import Note, NoteKind
from playground.engine import preview
from playground.features.chat.facts import edit_facts
from playground.memory import PRESETS, SUMMARY_PROMPT, Policy, parse_policy
from playground.store import Chat
from playground.tools import offered
from playground.ui import state
from playground.ui.widgets import dialogs, notices
from playground.ui.widgets.choices import bound
from playground.ui.widgets.dialogs import close, opener
from playground.ui.widgets.model_picker import pick_model


def draw_summary(chat: Chat) -> None:
    note, stale = _in_force(chat, "summary")
    if stale:
        notices.show(
            "The latest summary is stale: a message that it covers has changed. Sending remakes it.",
            "warning",
        )
    if note is None:
        st.caption("No summary is being sent. One is made when messages first have to be left out.")
        return
    st.text_area(
        f"Summary of messages 1 to {note.upto:,}",
        height=200,
        **bound("summary", note.text, partial(_edit, chat, note)),
    )
    st.caption(
        _origin(
            note,
            "The mock's summary is extractive: it copies sentences, where a real model would write its own.",
        )
    )


def draw_facts(chat: Chat) -> None:
    note, stale = _in_force(chat, "facts")
    if stale:
        notices.show(
            "A message that the latest facts came from has changed. Facts that you typed are still sent.",
            "warning",
        )
    text = note.text if note else ""
    st.text_area(
        "Standing facts and rules, one to a line",
        height=200,
        placeholder="This project uses Vue 3.\nAnswer in Chinese.",
        **bound("facts", text, lambda new: edit_facts(chat, note, check_size(new))),
    )
    st.caption(
        _origin(note, "Extracted by the mock, by rules.")
        if note
        else "What you type here is always sent. Under Options, facts can be extracted for you."
    )
    if st.button("Carry into a new conversation", disabled=not text.strip()):
        carried = Note("facts", text, edited=True)
        state.open_chat(chat.workspace.create(setup=chat.setup, notes=(carried,)))
        notices.later(
            "This is a new conversation. Its facts came along, and are sent with every call.", "success"
        )
        dialogs.close()


def _in_force(chat: Chat, kind: NoteKind) -> tuple[Note | None, bool]:
    """The stored Note that the next call carries, and whether a later one has gone stale."""
    context = preview(chat, state.access(chat.setup.model)).context
    stored = [note for note in chat.notes if note.kind == kind]
    sent = {note.id for note in context.notes}
    in_force = next((note for note in stored if note.id in sent), None)
    return in_force, bool(stored) and stored[-1].upto > 0 and stored[-1].is_stale(context.conversation)


def _origin(note: Note, by_mock: str) -> str:
    return "Edited by you." if note.edited else by_mock if note.by_mock else "Written by a real model."


def _edit(chat: Chat, note: Note, text: str) -> None:
    chat.save_note(replace(note, text=check_size(text), edited=True))


def show_policy(chat: Chat) -> None:
    policy = _policy_of(chat)
    labelled("Memory").selectbox(
        "Memory policy",
        list(PRESETS),
        format_func=lambda name: PRESETS[name].label,
        filter_mode=None,
        label_visibility="collapsed",
        width=160,
        **bound("policy", policy.name, partial(_choose, chat)),
    )
    if unit := policy.preset.unit:
        size = _group()
        size.number_input(
            f"Size in {unit}",
            0,
            999_999_999,
            step=1 if unit == "messages" else 100,
            value=None,
            placeholder="No limit",
            label_visibility="collapsed",
            width=104,  # Too narrow for its steppers, which would hide the number.
            **bound("policy-size", policy.size, partial(_change, chat, policy, "size")),
        )
        size.html(f'<span class="cp-unit">{unit}</span>', width="content")
    options = str(policy).count(",")
    st.button(
        f"Options ({options})" if options else "Options",
        key="policy-options",
        on_click=opener("Memory", partial(_draw_drawer, chat), "medium", True),
    )


def labelled(label: str) -> DeltaGenerator:
    """A place for one control, with its label beside it on any width of screen."""
    group = _group()
    group.html(f'<span class="cp-label">{label}</span>', width="content")
    return group


def _group() -> DeltaGenerator:
    return st.container(
        horizontal=True, vertical_alignment="center", gap="xsmall", width="content", wrap=False
    )


def tradeoff(chat: Chat) -> str:
    policy = _policy_of(chat)
    return f"`{policy}` {policy.tradeoff}"


def _draw_drawer(chat: Chat) -> None:
    policy = _policy_of(chat)
    st.markdown(tradeoff(chat))
    names = ["Options", *(["Summary"] if policy.summarises else []), "Facts", "Take it home"]
    tabs = dict(zip(names, st.tabs(names, key="memory-tab", on_change="rerun"), strict=True))
    name = next((name for name, tab in tabs.items() if tab.open), "Options")
    with tabs[name]:
        if name == "Options":
            _draw_options(chat, policy)
        elif name == "Summary":
            draw_summary(chat)
            _draw_summariser(chat)
        elif name == "Facts":
            draw_facts(chat)
        else:
            _draw_as_text(chat, policy)


def _draw_options(chat: Chat, policy: Policy) -> None:
    for option in policy.options:
        arguments = bound(
            f"option-{option.name}", getattr(policy, option.name), partial(_change, chat, policy, option.name)
        )
        with st.container(gap="xxsmall"):
            if option.takes == "number":
                unit = option.unit or policy.preset.unit
                step = 100 if unit == "tokens" else 1
                st.number_input(f"{option.label} ({unit}; 0 is off)", 0, step=step, width=300, **arguments)
            elif option.takes == "names":
                st.text_input(
                    option.label, max_chars=200, placeholder="search+read_file", width=300, **arguments
                )
            else:
                st.toggle(option.label, **arguments)
            st.caption(option.about)
    if st.button("Done", type="primary"):
        close()


def _draw_as_text(chat: Chat, policy: Policy) -> None:
    """Not beside the options: of two fields that hold one value, the one not yet redrawn undoes the other."""
    st.text_input(
        "The whole policy, as `--policy` takes it",
        placeholder="tokens:4000,step=1000",
        **bound("policy-text", str(policy), partial(_save, chat)),
    )
    st.caption("The same policy in your own code, on a plain list of messages.")
    tools = offered(chat.setup, bool(chat.documents))
    st.code(snippet(policy, chat.setup, tools, chat.conversation, chat.notes), "python")


def _draw_summariser(chat: Chat) -> None:
    def save_prompt(prompt: str) -> None:
        chat.configure(replace(chat.setup, summary_prompt="" if prompt.strip() == SUMMARY_PROMPT else prompt))

    pick_model(
        "Summarised by",
        "summary-model",
        chat.setup.summary_model,
        lambda model: chat.configure(replace(chat.setup, summary_model=model)),
        blank="The conversation's own model",
    )
    st.text_area(
        "Its prompt",
        max_chars=10_000,
        **bound("summary-prompt", chat.setup.summary_prompt or SUMMARY_PROMPT, save_prompt),
    )


def _policy_of(chat: Chat) -> Policy:
    """An imported policy may be unreadable. The page says so, and these controls must still replace it."""
    try:
        return parse_policy(chat.setup.policy)
    except InputError:
        return parse_policy("full")


def _choose(chat: Chat, name: str) -> None:
    """Keeps the size where the unit is the same, and otherwise starts within a window that was set small."""
    before, preset, setup = _policy_of(chat), PRESETS[name], chat.setup
    size = before.size if before.preset.unit == preset.unit else None
    size = preset.default_size if size is None or preset.default_size is None else size
    if size and preset.unit == "tokens" != before.preset.unit and setup.window:
        size = max(1, min(size, setup.window - setup.reply_reserve))
    _save(chat, str(Policy(preset, size)))


def _change(chat: Chat, seen: Policy, field: str, value: Any) -> None:
    """A size or an option means something else under another preset."""
    if (policy := _policy_of(chat)).name != seen.name:
        raise InputError(
            f"The memory policy has been changed to {policy}, perhaps in another tab, so what you set for "
            f"{seen.name} was not saved. Look at it as it is now, and try again."
        )
    value = value.replace(",", "+") if isinstance(value, str) else value
    _save(chat, str(replace(policy, **{field: value})))


def _save(chat: Chat, text: str) -> None:
    chat.configure(replace(chat.setup, policy=str(parse_policy(text))))
