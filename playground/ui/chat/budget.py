"""The budget bar: how the next call fills the window."""

from collections.abc import Iterable

import streamlit as st

from playground.analysis.colours import SOURCE_COLOURS
from playground.core.context import Context
from playground.engine import Preview
from playground.ui.chat.view import ChatView
from playground.ui.widgets import notices
from playground.ui.widgets.text import counted, swatch

_RESERVE = "repeating-linear-gradient(135deg,#8892a0 0 2px,transparent 2px 5px)"
_NEARLY_FULL = 0.9


def show_budget(view: ChatView) -> None:
    if view.preview is None:
        st.html(
            '<div class="cp-budget"><div class="cp-title"><b>Next call</b> nothing to send yet</div>'
            '<div class="cp-bar"></div><span class="cp-quiet">This bar is the model\'s window. '
            "All that a call sends has to fit in it.</span></div>"
        )
        return
    context = view.preview.context
    warnings = "".join(notices.as_html(*warning) for warning in _warnings(view.preview))
    st.html(budget_html(context, set_small=bool(view.preview.setup.window)) + warnings)


def budget_html(context: Context, set_small: bool = False) -> str:
    size = f"<b>Next call</b> {counted(context.tokens, 'token')} ({context.standing})"
    hint = " (set it under Window or in Settings)"
    return bar_html(size, context.by_source.items(), context.window, context.reply_reserve, set_small, hint)


def bar_html(
    title: str,
    sources: Iterable[tuple[str, int]],
    window: int | None,
    reserve: int = 0,
    set_small: bool = False,
    hint: str = "",
) -> str:
    """`title` is HTML."""
    parts = [(source, tokens, SOURCE_COLOURS[source]) for source, tokens in sources if tokens]
    if reserve:
        parts += [("reply limit", reserve, _RESERVE)]
    used = sum(tokens for _, tokens, _ in parts)
    # With no window to measure against, the bar has no end, and must not look full.
    scale = max(used, window or 2 * used, 1)
    bar = "".join(
        f'<i style="width:{100 * tokens / scale:.2f}%;background:{colour}" title="{name}: {tokens:,}"></i>'
        for name, tokens, colour in parts
    )
    keys = "".join(swatch(colour, f"{name} {tokens:,}") for name, tokens, colour in parts)
    if window is None:
        against = f"· window unknown{hint}"
    else:
        against = f"of a {window:,} window" + (' <span class="cp-tag">set small</span>' if set_small else "")
        room = f"free {window - used:,}" if used <= window else f"over by {used - window:,}"
        keys += f'<span class="cp-key"><b>{room}</b></span>'
        bar += f'<u style="left:{100 * window / scale:.2f}%"></u>' if used > window else ""
    open_ended = " cp-endless" if window is None else ""
    return (
        f'<div class="cp-budget"><div class="cp-title">{title} {against}</div>'
        f'<div class="cp-bar{open_ended}" aria-hidden="true">{bar}</div>{keys}</div>'
    )


def _warnings(preview: Preview) -> list[tuple[str, notices.Level]]:
    context, budget = preview.context, preview.policy.budget
    found: list[tuple[str, notices.Level]] = []
    if context.awaits:
        made = " and ".join(context.awaits)
        found.append((f"Sending will first make a call for the {made}, so the request will differ.", "info"))
    elif context.overflow:
        found.append((f"It would be refused. {preview.obstacle}", "error"))
    elif context.window and context.tokens + context.reply_reserve > _NEARLY_FULL * context.window:
        free = context.window - context.tokens - context.reply_reserve
        is_held_below = budget is not None and budget + context.reply_reserve <= context.window
        if not is_held_below:
            found.append(
                (f"Nearly full: adding more than {counted(free, 'token')} would overflow.", "warning")
            )
    found += [(text, "warning") for text in (context.over_budget, context.shortened) if text]
    if context.caveats:
        found.append((" ".join(caveat.text for caveat in context.caveats), "info"))
    return found
