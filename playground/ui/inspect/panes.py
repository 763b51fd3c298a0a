"""The three forms of a request, each in a pane that draws only a window of a long one."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from html import escape
from itertools import groupby

import streamlit as st

from playground.analysis.numbering import by_id
from playground.analysis.templates import Prompt, Template
from playground.core.message import Message
from playground.core.request import Tool
from playground.features.inspect.inspection import Inspection
from playground.features.inspect.sequence import Cluster, tokens_of_text
from playground.text.wording import counted
from playground.ui.inspect.view import InspectView, view_of
from playground.ui.widgets import notices
from playground.ui.widgets.scripts import script
from playground.ui.widgets.text import literal

Range = tuple[int, int]
_SIGNS = {" ": "·", "\n": "↵", "\t": "→", "\r": "␍"}
_KEYS = {
    "marker": "role marker",
    "lookalike": "typed text that looks like a marker",
    "added": "added by the template",
    "tools": "tool definitions",
}


def pane(html: str, *classes: str) -> str:
    return f'<div class="cp-pane cp-mono {" ".join(classes)}" tabindex="0">{html}</div>'


def legend(prompts: Iterable[Prompt], *more: str) -> str:
    kinds = {stretch.kind for prompt in prompts for stretch in prompt.stretches}
    keys = [f'<span class="cp-{kind}">{label}</span>' for kind, label in _KEYS.items() if kind in kinds]
    keys += [f"<span>{each}</span>" for each in more]
    return f'<div class="cp-legend cp-quiet">{" ".join(keys)}</div>'


def marked(text: str, window: Range, picked: Sequence[Range]) -> str:
    at, stop = window
    html = []
    for left, right in picked:
        left, right = max(left, at), min(right, stop)
        if left < right:
            html += [escape(text[at:left]), f"<mark>{escape(text[left:right])}</mark>"]
            at = right
    return "".join([*html, escape(text[at:stop])])


def prompt_html(prompt: Prompt, window: Range, picked: Range | None) -> str:
    first = max(0, bisect_right(prompt.stretches, window[0], key=lambda stretch: stretch.start) - 1)
    html = []
    for stretch in prompt.stretches[first:]:
        if stretch.start >= window[1]:
            break
        shown = max(stretch.start, window[0]), min(stretch.stop, window[1])
        html.append(
            f'<span class="cp-{stretch.kind}">{marked(prompt.text, shown, [picked] if picked else [])}</span>'
        )
    return "".join(html)


def tokens_html(
    clusters: Iterable[Cluster],
    *,
    ids: bool = False,
    prompt: Prompt | None = None,
    picked: Range | None = None,
) -> str:
    def is_picked(cluster: Cluster) -> bool:
        return bool(picked and picked[0] < cluster.start + len(cluster.text) and cluster.start < picked[1])

    html = []
    for inside, run in groupby(clusters, is_picked):
        drawn = "".join(_token(cluster, ids, prompt) for cluster in run)
        html.append(f"<mark>{drawn}</mark>" if inside else drawn)
    return "".join(html)


def _token(cluster: Cluster, ids: bool, prompt: Prompt | None) -> str:
    kind = (
        prompt.stretch_at(cluster.start + len(cluster.text) // 2).kind if prompt and prompt.stretches else ""
    )
    classes = ["cp-token", "cp-marker" if kind == "marker" else f"cp-t{cluster.index % 4}"]
    if kind == "lookalike":
        classes.append("cp-lookalike")
    numbers = "+".join("?" if number is None else str(number) for number in cluster.ids)
    title = f"token {cluster.index + 1:,}: id {numbers}"
    note = f"<small>{numbers}</small>" if ids else ""
    if len(cluster.ids) > 1:
        classes.append("cp-split")
        note = note or f"<sup>×{len(cluster.ids)}</sup>"
        title += ", bytes " + " + ".join(piece.hex(" ") for piece in cluster.pieces)
    shown = "".join(map(_visible, cluster.text))
    line_break = "<br>" if "\n" in cluster.text else ""
    return f'<span class="{" ".join(classes)}" title="{title}">{shown}{note}</span>{line_break}'


def _visible(letter: str) -> str:
    """Whitespace and invisible characters cost tokens too, so each gets a sign."""
    if letter in _SIGNS:
        return _SIGNS[letter]
    if unicodedata.category(letter) in ("Cc", "Cf", "Zs", "Zl", "Zp") or "\ufe00" <= letter <= "\ufe0f":
        return f"‹U+{ord(letter):04X}›"
    return escape(letter)


def quotation(place: str, text: str) -> str:
    return f'<div class="cp-quote"><span class="cp-quiet">{escape(place)}</span><br>{escape(text)}</div>'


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
    slot.html(pane(marked(text, shown, picked), "cp-request"))


def prompt_pane(prompt: Prompt, picked: Range | None, key: str) -> None:
    slot = st.empty()
    shown = window(len(prompt.text), CHARACTERS_SHOWN, picked[0] if picked else 0, "character", key)
    slot.html(pane(prompt_html(prompt, shown, picked), "cp-prompt"))


def tokens_pane(view: InspectView, picked: Range | None, key: str, ids: bool = False) -> None:
    tokens, slot = view.tokens, st.empty()
    shown = window(len(tokens), TOKENS_SHOWN, tokens.index_at(picked[0]) if picked else 0, "token", key)
    html = tokens_html(tokens.clusters(*shown), ids=ids, prompt=view.prompt, picked=picked)
    slot.html(pane(html, "cp-tokens", "cp-ids" if ids else ""))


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
        st.html(legend([view.prompt]))
        show_changes(view.prompt)


def show_tokens(text: str, *, key: str) -> None:
    """Any text as coloured o200k_base tokens, with their ids."""
    tokens, slot = tokens_of_text(text), st.empty()
    shown = window(len(tokens), TOKENS_SHOWN, 0, "token", key)
    slot.html(pane(tokens_html(tokens.clusters(*shown), ids=True), "cp-tokens", "cp-ids"))
    st.caption(
        literal(f"{counted(len(tokens), 'token')} in o200k_base, for {counted(len(text), 'character')}.")
    )
