"""The Conversations drawer: open, search, rename, export, share and delete what is stored."""

import time
from functools import partial
from html import escape

import streamlit as st

from playground.store import Chat, Removal
from playground.text.wording import counted, opening
from playground.tools import offered
from playground.transcripts import Transcript, is_zip, write_json, write_jsonl, write_markdown
from playground.ui import state
from playground.ui.chat.sending import wait_until_idle
from playground.ui.widgets import dialogs, notices
from playground.ui.widgets.choices import bound
from playground.ui.widgets.downloads import download, show_export
from playground.ui.widgets.importer import pick_import
from playground.ui.widgets.sharing import Sharing, draw_sharing
from playground.ui.widgets.text import literal

_LISTED, _NAMED = 30, 3


def draw_library() -> None:
    names = ["All", "This one", "Share", "Import"]
    stored, current, sharing, importing = st.tabs(names, key="library", on_change="rerun")
    if stored.open:
        with stored:
            _draw_listing()
    elif current.open:
        with current:
            _draw_current(state.chat())
    elif sharing.open:
        from playground.features.chat.report import chat_report

        with sharing:
            draw_sharing(Sharing(partial(chat_report, state.chat()), state.chat()))
    else:
        with importing:
            _draw_import()


def _draw_listing() -> None:
    workspace, current = state.workspace(), state.chat()
    search = st.text_input("Search titles and messages", icon=":material/search:")
    found = workspace.listing(search, limit=_LISTED + 1)
    with st.container(gap=None):
        for listing in found[:_LISTED]:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                title = literal(opening(listing.title or "New conversation", 42))
                label = f"**{title}** (open)" if listing.id == current.id else title
                if st.button(label, key=f"open-{listing.id}", type="tertiary") and (
                    chat := workspace.open(listing.id)
                ):
                    state.open_chat(chat)
                    dialogs.close()
                when = time.strftime("%d %b", time.localtime(listing.updated))
                about = escape(f"{counted(listing.messages, 'message')} · {when}")
                st.html(f'<div class="cp-quiet" style="text-align:right;white-space:nowrap">{about}</div>')
    if not found:
        st.caption("Nothing matches.")
    elif len(found) > _LISTED:
        st.caption(f"These are the latest {_LISTED}. Search to find older ones.")


def _draw_current(chat: Chat) -> None:
    st.text_input("Title", max_chars=200, **bound("title", chat.title, chat.rename))
    show_export("Export with its calls (JSON)", "conversation.json", chat.workspace, [chat.id])
    st.caption("Or the messages alone:")
    transcripts = [Transcript(chat.title, chat.conversation, offered(chat.setup, bool(chat.documents)))]
    with st.container(horizontal=True):
        download("JSON", "messages.json", partial(write_json, transcripts))
        download("JSONL", "messages.jsonl", partial(write_jsonl, transcripts))
        download("Markdown", "messages.md", partial(write_markdown, transcripts))
    st.divider()
    with st.popover("Erase deleted text", icon=":material/ink_eraser:"):
        st.caption(
            "Text that you deleted or edited away, such as a password, is still in this conversation's "
            "calls, summaries and undo history, and in experiments started from it. This erases it from "
            "those for good, with any removed rules file and any version that you have not kept. "
            "First delete any reply that repeats it. A fork has its own copy."
            + (" Links to this conversation are revoked." if state.visit().hosting.shared else "")
        )
        if st.button("Erase for good", type="primary"):
            wait_until_idle(chat)
            _tell("Deleted text has been erased from this conversation.", chat.erase_deleted())
            dialogs.close()
    with st.popover("Delete", icon=":material/delete:"):
        st.caption(
            "Its messages and calls go for good, and so do its probes and any experiment that was started "
            "from it, with its results. This cannot be undone."
        )
        if st.button("Delete for good", type="primary"):
            wait_until_idle(chat)
            _delete(chat)
            dialogs.close()


def _delete(chat: Chat) -> None:
    workspace, title = chat.workspace, chat.title
    removal = workspace.delete(chat.id) or Removal()
    latest = [workspace.open(each.id) for each in workspace.listing(limit=1)]
    other = next(filter(None, latest), None)
    now = f"Your latest conversation, {_quoted(other.title)}," if other else "A new conversation"
    state.open_chat(other or workspace.create())
    _tell(f"{_quoted(title)} has been deleted. {now} is now open.", removal)


def _tell(done: str, removal: Removal) -> None:
    """What was done, and then each copy that stays."""
    from playground.ui.experiments.draft import forget_changes

    forget_changes()  # Or Undo in Experiments could bring the text back.
    revoked = f" That revoked {counted(removal.links, 'link')}." if removal.links else ""
    notices.later(done + revoked, "success")
    if titles := removal.also_in:
        more = f" and {len(titles) - _NAMED:,} more" if len(titles) > _NAMED else ""
        named = ", ".join(map(_quoted, titles[:_NAMED]))
        notices.later(
            f"Some of the same text stays in {named}{more}. Erase or delete it there too.", "warning"
        )
    if removal.on_disk:
        notices.later(removal.on_disk, "warning")


def _quoted(title: str) -> str:
    """Its end is kept, since that is what tells a fork from the original."""
    return f"“{title}”" if len(title) <= 70 else f"“{title[:55]}…{title[-10:]}”"


def _draw_import() -> None:
    chosen = pick_import("chat")
    if chosen is None:
        return
    workspace, transcript = state.workspace(), chosen.transcript
    if transcript.setup is not None and not is_zip(chosen.data):
        if st.button(f"Import {counted(chosen.imported.total, 'conversation')} with calls", type="primary"):
            restored = workspace.restore(chosen.data)
            state.open_chat(restored[min(transcript.number, len(restored)) - 1])
            dialogs.close()
    elif st.button("Import", type="primary"):
        chat = workspace.create(
            transcript.conversation,
            title=transcript.title,
            setup=transcript.as_setup(state.chat().setup.model),
            notes=transcript.notes,
            documents=transcript.documents,
        )
        state.open_chat(chat)
        dialogs.close()
