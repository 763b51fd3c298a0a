"""The Guards tab: each guard's action and, once it is on, its settings and what it misses."""

from dataclasses import replace
from functools import partial
from html import escape
from typing import Any

import streamlit as st

from playground.core.setup import GuardSetup
from playground.guards import GUARDS, Guard, validate
from playground.store import Chat
from playground.ui import state
from playground.ui.widgets import notices
from playground.ui.widgets.choices import bound, with_field
from playground.ui.widgets.model_picker import pick_model
from playground.ui.widgets.text import literal

_SIDES = {"input": "On your message", "output": "On the reply"}


def draw_guards(chat: Chat) -> None:
    st.caption(
        "Checks in code. Flag notes a hit, redact cuts it out, and block answers with a fallback. "
        "A guard that may change a reply holds it until it has passed."
    )
    chosen = {setup.name: setup for setup in chat.setup.guards}
    for side, heading in _SIDES.items():
        st.markdown(f"**{heading}**")
        for guard in GUARDS.values():
            if guard.side == side:
                with st.container(gap="xsmall", key=f"guard-{guard.name}"):
                    _draw_guard(chat, guard, chosen.get(guard.name))


def _draw_guard(chat: Chat, guard: Guard, setup: GuardSetup | None) -> None:
    about, action = st.columns([6, 5], vertical_alignment="center")
    about.html(f'{escape(guard.label)}<div class="cp-quiet">{escape(guard.about)}</div>')
    action.segmented_control(
        guard.label,
        ("off", *guard.actions),
        format_func=str.capitalize,
        required=True,
        label_visibility="collapsed",
        width="stretch",
        **bound(
            f"guard-{guard.name}-action",
            "off" if not setup else setup.action if setup.action in guard.actions else "flag",
            partial(_set_action, chat, guard.name),
        ),
    )
    if setup:
        st.caption(f"**Its rules miss:** {literal(guard.misses)}")
        with st.expander("Settings", guard.name == "format" or guard.has_topic, key=f"settings-{guard.name}"):
            _draw_settings(chat, guard, setup)


def _draw_settings(chat: Chat, guard: Guard, setup: GuardSetup) -> None:
    def field(name: str) -> dict[str, Any]:
        save = partial(_set_field, chat, guard.name, name)
        return bound(f"guard-{guard.name}-{name}", getattr(setup, name), save)

    if guard.has_topic:
        st.text_input("Topic", placeholder="Empty: whatever the system prompt is about", **field("topic"))
    if guard.name == "format":
        _draw_format(chat, setup)
        st.number_input(
            "Times to ask again", min(0, setup.retries), max(3, setup.retries), **field("retries")
        )
    if setup.action == "block":
        st.text_input("Fallback reply", placeholder=guard.fallback, **field("fallback"))
    if guard.fails_if:
        save = partial(_set_field, chat, guard.name, "judge")
        pick_model("Judge", f"guard-{guard.name}-judge", setup.judge, save, blank="Rules (free and offline)")
        if setup.judge and not state.access(chat.setup.model).live:
            notices.show("The mock cannot judge, and passes everything. Switch to a real model.", "warning")
        elif setup.judge:
            st.caption("Each check is a billed call.")


def _draw_format(chat: Chat, setup: GuardSetup) -> None:
    # A form, so that a schema with a mistake in it stays in the box to be put right.
    with st.form(f"format-{chat.id}", border=False):
        schema = st.text_area("JSON Schema", setup.schema, placeholder='{"type": "object"}')
        pattern = st.text_input("Pattern (a regular expression)", setup.pattern, placeholder="^(yes|no)$")
        if st.form_submit_button("Apply"):
            with notices.shown_here():
                _put(chat, setup.name, validate(replace(setup, schema=schema.strip(), pattern=pattern)))
                notices.show("Applied.", "success")


def _set_action(chat: Chat, name: str, action: str) -> None:
    if action == "off":
        # What was typed for it comes back if it is switched on again during this visit.
        st.session_state[f"guard-{name}-was-{chat.id}"] = _setup_of(chat, name)
        _put(chat, name, None)
    else:
        _set_field(chat, name, "action", action)


def _set_field(chat: Chat, name: str, field: str, value: Any) -> None:
    value = value.strip() if isinstance(value, str) else value
    _put(chat, name, with_field(_setup_of(chat, name), field, value))


def _setup_of(chat: Chat, name: str) -> GuardSetup:
    was: GuardSetup = st.session_state.get(f"guard-{name}-was-{chat.id}", GuardSetup(name, "flag"))
    return next((setup for setup in chat.setup.guards if setup.name == name), was)


def _put(chat: Chat, name: str, setup: GuardSetup | None) -> None:
    """Guards run in the order in which they are listed."""
    chosen = {other.name: other for other in chat.setup.guards} | {name: setup}
    chat.configure(replace(chat.setup, guards=tuple(filter(None, map(chosen.get, GUARDS)))))
