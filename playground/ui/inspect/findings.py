"""The findings of the checks, each with its quotes, a way into the editor and, for some, a fix."""

from html import escape

import streamlit as st

from playground.analysis.checks import NOTHING_FOUND, find_problems
from playground.analysis.diff import message_changes
from playground.analysis.finding import Finding
from playground.analysis.numbering import AS_LISTED, Numbering
from playground.analysis.templates import Template
from playground.core.conversation import Conversation
from playground.features.inspect.inspection import Inspection
from playground.store import Chat, check_unchanged
from playground.text.wording import counted
from playground.ui.chat import editor
from playground.ui.inspect import panes
from playground.ui.widgets import notices
from playground.ui.widgets.call import changes_html
from playground.ui.widgets.text import literal

_SHOWN, _EDIT_BUTTONS = 40, 4


def show_checks(chat: Chat, inspection: Inspection, template: Template) -> None:
    findings = find_problems(
        inspection.conversation,
        inspection.setup,
        inspection.documents,
        template=template,
        settings=chat.workspace.settings(),
        numbering=inspection.conversation_numbering,
    )
    scope = (
        "A stored call cannot be changed. Choose the next call to edit its messages."
        if inspection.call
        else "Messages are numbered as in Chat, and all that are switched on are checked."
    )
    st.caption(
        literal(
            f"{counted(len(findings), 'finding')} for {inspection.request.model.name} and {template.label}. "
            f"{scope}"
        )
    )
    if not inspection.call:
        offer_undo(chat)
    if not findings:
        notices.show(NOTHING_FOUND)
    for number, finding in enumerate(findings[:_SHOWN]):
        with st.container(border=True, gap="small"):
            quotes = "".join(panes.quotation(quote.place, quote.text) for quote in finding.quotes)
            st.html(
                f'<div class="cp-finding"><span class="cp-rule cp-mono">{finding.rule}</span>'
                f"<b>{escape(finding.message)}</b>{quotes}"
                f'<div class="cp-quiet">{escape(finding.why)}</div></div>'
            )
            if not inspection.call:
                with notices.shown_here():
                    _offer_edits(chat, inspection.conversation, finding, number)
    if len(findings) > _SHOWN:
        st.caption(f"And {len(findings) - _SHOWN:,} more.")


def _offer_edits(chat: Chat, conversation: Conversation, finding: Finding, number: int) -> None:
    if finding.fix:
        fixed = finding.fix.edit(conversation)
        show_differences(conversation, fixed)
        offer_change(chat, finding.fix.label, conversation, fixed, key=f"fix{number}")
    with st.container(horizontal=True):
        for at in finding.messages[:_EDIT_BUTTONS]:
            st.button(
                f"Edit message {at + 1}",
                key=f"inspect_edit{number}:{conversation[at].id}",
                icon=":material/edit:",
                on_click=editor.open_editor,
                args=(chat, conversation[at].id),
            )


def show_differences(before: Conversation, after: Conversation, numbering: Numbering = AS_LISTED) -> None:
    changes = list(message_changes(before, after, numberings=(numbering, numbering)))
    st.html(f'<div class="cp-fix" tabindex="0">{changes_html(changes, "What changes")}</div>')


def offer_change(
    chat: Chat, label: str, before: Conversation, after: Conversation, *, key: str, done: str = ""
) -> None:
    """A button that stores exactly `after`, unless the conversation is no longer `before`."""

    def edit(latest: Conversation) -> Conversation:
        check_unchanged(latest, before)
        return after

    def apply() -> None:
        if chat.conversation != after:  # It already is, on the second click of a double click.
            chat.change(edit)
            st.session_state.inspect_applied = (chat.id, done or label, chat.conversation)

    # The key names the version, so that a late second click cannot land on the next finding's button.
    key = f"inspect_{key}:{before.digest(len(before))}"
    st.button(label, key=key, icon=":material/build:", on_click=notices.show_errors(apply))


def offer_undo(chat: Chat) -> None:
    """For as long as the fix is the latest change, so that Undo never takes back something else."""
    applied: tuple[str, str, Conversation] | None = st.session_state.get("inspect_applied")
    slot = st.empty()
    if applied and applied[0] == chat.id and applied[2] == chat.conversation and chat.can_undo:
        with slot.container(horizontal=True, vertical_alignment="center"):
            notices.show(f"Done: {applied[1].lower()}.", "success")
            undo = notices.show_errors(chat.undo)
            st.button("Undo", key="inspect_undo", icon=":material/undo:", on_click=undo, args=(applied[2],))
