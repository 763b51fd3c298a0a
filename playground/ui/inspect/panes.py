"""The three forms of a request, each in a pane that draws only a window of a long one."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from playground.analysis.numbering import by_id
from playground.analysis.templates import Prompt, Template
from playground.core.message import Message
from playground.core.request import Tool
from playground.features.inspect.inspection import Inspection
from playground.features.inspect.sequence import tokens_of_text
from playground.ui.inspect import markup
from playground.ui.inspect.markup import Range
from playground.ui.inspect.view import InspectView, view_of
from playground.ui.widgets import notices
from playground.ui.widgets.scripts import script
from playground.ui.widgets.text import counted, literal

CHARACTERS_SHOWN = 6000
TOKENS_SHOWN = 1000
TOKEN_KEYS = ("· space", "↵ new line", "double underline: one character in several tokens")
_CHANGES_SHOWN = 12


def scroll_to_highlights() -> None:
    """Call it once on a page. Each pane then scrolls to its highlight when it is drawn."""
    script("inspect_scrolling")(key="inspect_scrolling")


def window(total: int, size: int, focus: int, unit: str, key: str) -> Range:
    """All of a short text. Of a long one, a stretch that holds `focus`, and a slider to move it."""
    start = focus - size // 20 if total > size and focus > size // 2 else 0
    if total > size:
        start = st.slider(
            f"Show from {unit}",
            0,
            total - 1,
            min(start, total - 1),
            format="%,d",
            key=f"{key}:{total}:{start}",
        )
        stop = min(total, start + size)
        st.caption(f"{unit.capitalize()}s {start + 1:,} to {stop:,} of {total:,}.")
    return start, min(total, start + size)


def body_pane(inspection: Inspection, selected: int | None, key: str) -> None:
    text, slot = inspection.indented_body, st.empty()
    picked = [] if selected is None else inspection.in_body.get(selected, [])
    shown = window(len(text), CHARACTERS_SHOWN, picked[0][0] if picked else 0, "character", key)
    slot.html(markup.pane(markup.marked(text, shown, picked), "cp-request"))


def prompt_pane(prompt: Prompt, picked: Range | None, key: str) -> None:
    slot = st.empty()
    shown = window(len(prompt.text), CHARACTERS_SHOWN, picked[0] if picked else 0, "character", key)
    slot.html(markup.pane(markup.prompt_html(prompt, shown, picked), "cp-prompt"))


def tokens_pane(view: InspectView, picked: Range | None, key: str, ids: bool = False) -> None:
    tokens, slot = view.tokens, st.empty()
    shown = window(len(tokens), TOKENS_SHOWN, tokens.index_at(picked[0]) if picked else 0, "token", key)
    html = markup.tokens_html(tokens.clusters(*shown), ids=ids, prompt=view.prompt, picked=picked)
    slot.html(markup.pane(html, "cp-tokens", "cp-ids" if ids else ""))


def extent(view: InspectView, selected: int | None) -> Range | None:
    return None if selected is None else view.prompt.extents.get(selected)


def is_refused(view: InspectView) -> bool:
    """Says so, if it is."""
    if view.prompt.refusal:
        notices.show(view.prompt.refusal, "error")
    return bool(view.prompt.refusal)


def show_changes(prompt: Prompt) -> None:
    """What the template did, and in smaller type what a server would do before it."""
    changes = [change for change in prompt.changes if change.kind != "server"]
    html = [
        notices.as_html(f"{change.kind.capitalize()}. {change.text}", "warning" if change.lost else "info")
        for change in changes[:_CHANGES_SHOWN]
    ]
    if len(changes) > _CHANGES_SHOWN:
        html.append(notices.as_html(f"And {counted(len(changes) - _CHANGES_SHOWN, 'more change')}."))
    unchanged = "Nothing is added, dropped, merged or moved, other than role markers."
    asides = "".join(
        f'<div class="cp-quiet">{escape(change.text)}</div>'
        for change in prompt.changes
        if change.kind == "server"
    )
    st.html(("".join(html) or notices.as_html(unchanged, "success")) + asides)


def show_rendered(
    messages: Sequence[Message],
    template: Template | str = "chatml",
    *,
    key: str,
    tools: Sequence[Tool] = (),
    selected: int | None = None,
    conversation: Sequence[Message] = (),
) -> None:
    """The prompt that a template makes, and what it changed on the way."""
    view = view_of(template, messages, tools, by_id(messages, conversation or messages))
    if not is_refused(view):
        prompt_pane(view.prompt, extent(view, selected), key)
        st.html(markup.legend([view.prompt]))
        show_changes(view.prompt)


def show_tokens(text: str, *, key: str) -> None:
    """Any text as coloured o200k_base tokens, with their ids."""
    tokens, slot = tokens_of_text(text), st.empty()
    shown = window(len(tokens), TOKENS_SHOWN, 0, "token", key)
    slot.html(markup.pane(markup.tokens_html(tokens.clusters(*shown), ids=True), "cp-tokens", "cp-ids"))
    st.caption(
        literal(f"{counted(len(tokens), 'token')} in o200k_base, for {counted(len(text), 'character')}.")
    )
