"""The findings of the checks, each with its quotes and, where one is safe, a fix that can be undone."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from playground.core.conversation import Conversation
from playground.features.inspect.checks import Finding, Fix, find_problems
from playground.features.inspect.inspection import Inspection
from playground.features.inspect.templates import Template
from playground.store import Chat
from playground.ui.inspect import markup
from playground.ui.widgets import notices
from playground.ui.widgets.text import counted, literal

_SHOWN = 40


def show_checks(chat: Chat, inspection: Inspection, template: Template) -> None:
    findings = find_problems(
        inspection.conversation,
        inspection.setup,
        inspection.documents,
        template=template,
        settings=chat.workspace.settings(),
    )
    scope = (
        "A stored call cannot be changed. Choose the next call to apply fixes."
        if inspection.call
        else "Messages are numbered as in Chat, and all that are switched on are checked."
    )
    st.caption(
        literal(
            f"{counted(len(findings), 'finding')} for {inspection.request.model.name} and {template.label}. "
            f"{scope} The checks go by wording, in English and Chinese, so they can miss things."
        )
    )
    show_findings(findings, None if inspection.call else chat, key="inspect_findings")


def show_findings(findings: Sequence[Finding], chat: Chat | None = None, *, key: str) -> None:
    """Fixes are offered if there is a `chat` to apply them to."""
    if chat:
        offer_undo(chat, key)
    if not findings:
        notices.show("No check found anything.", "success")
    for number, finding in enumerate(findings[:_SHOWN]):
        with st.container(border=True, gap="small"):
            quotes = "".join(markup.quotation(quote.place, quote.text) for quote in finding.quotes)
            st.html(
                f'<div class="cp-finding"><span class="cp-rule cp-mono">{finding.rule}</span>'
                f"<b>{escape(finding.message)}</b>{quotes}"
                f'<div class="cp-quiet">{escape(finding.why)}</div></div>'
            )
            if chat and finding.fix:
                st.button(
                    finding.fix.label,
                    key=f"{key}:{number}:{finding.rule}",
                    icon=":material/build:",
                    on_click=notices.show_errors(apply_fix),
                    args=(chat, finding.fix, key),
                )
    if len(findings) > _SHOWN:
        st.caption(f"And {len(findings) - _SHOWN:,} more.")


def apply_fix(chat: Chat, fix: Fix, key: str) -> None:
    before = chat.conversation
    chat.change(fix.edit)
    if chat.conversation != before:
        st.session_state[f"{key}:applied"] = (chat.id, fix.label, chat.conversation)


def offer_undo(chat: Chat, key: str) -> None:
    """For as long as the fix is the latest change, so that Undo never takes back something else."""
    applied: tuple[str, str, Conversation] | None = st.session_state.get(f"{key}:applied")
    if applied and applied[0] == chat.id and applied[2] == chat.conversation and chat.can_undo:
        with st.container(horizontal=True, vertical_alignment="center"):
            notices.show(f"Done: {applied[1].lower()}.", "success")
            st.button(
                "Undo", key=f"{key}:undo", icon=":material/undo:", on_click=notices.show_errors(chat.undo)
            )
