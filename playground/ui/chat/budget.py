"""The budget: what the next call is made of, and how much of the context window it takes."""

from collections.abc import Iterable, Sequence

import streamlit as st

from playground.analysis.colours import SOURCE_COLOURS
from playground.core.sources import source_of
from playground.engine import Preview
from playground.features.chat.growth import turn_when_full
from playground.ui.chat.view import ChatView
from playground.ui.widgets import notices
from playground.ui.widgets.text import counted, swatch

_RESERVE = "repeating-linear-gradient(135deg,#8892a0 0 2px,transparent 2px 5px)"
_NEARLY_FULL, _MOST_BLOCKS = 0.9, 80


def show_budget(view: ChatView) -> None:
    if view.preview is None:
        st.html(
            '<div class="cp-budget"><div class="cp-title"><b>Next call</b> nothing to send yet</div>'
            '<div class="cp-bar"></div><span class="cp-quiet">This bar will show what each call sends. '
            "All of it has to fit in the model's context window.</span></div>"
        )
        return
    is_explained = bool(view.turns and view.turns[-1].error == view.preview.obstacle)
    warnings = "".join(notices.as_html(*warning) for warning in _warnings(view.preview, is_explained))
    st.html(budget_html(view.preview) + warnings)


def budget_html(preview: Preview) -> str:
    context = preview.context
    title = f"<b>Next call</b> {counted(context.tokens, 'token')} ({context.standing})"
    if context.window is None:
        after = "Set it under Context size or in Settings."
    else:
        after = '<span class="cp-tag">set small</span> ' if preview.setup.window else ""
        after += f"At this rate it is full at turn {turn:,}." if (turn := turn_when_full(preview)) else ""
    is_short = sum(max(1, item.stop - item.start) for item in context.items) <= _MOST_BLOCKS
    said = (each for each in context.messages() if source_of(each) == "history") if is_short else ()
    blocks = list(map(preview.counter.message, said))
    return bar_html(title, context.by_source.items(), context.window, context.reply_reserve, after, blocks)


def bar_html(
    title: str,
    sources: Iterable[tuple[str, int]],
    window: int | None,
    reserve: int = 0,
    after: str = "",
    blocks: Sequence[int] = (),
) -> str:
    """`title` and `after` are HTML. The history is cut into `blocks`, which are its messages' tokens."""
    parts = [(source, tokens) for source, tokens in sources if tokens]
    cuts = "".join(f'<s style="flex-grow:{tokens}"></s>' for tokens in blocks)
    bar = "".join(
        f'<i style="flex-grow:{tokens};background:{SOURCE_COLOURS[name]}" title="{name}: {tokens:,}">'
        f"{cuts if name == 'history' else ''}</i>"
        for name, tokens in parts
    )
    keys = "".join(swatch(SOURCE_COLOURS[name], f"{name} {tokens:,}") for name, tokens in parts)
    gauge, share = _share_html(sum(tokens for _, tokens in parts), reserve, window)
    return (
        f'<div class="cp-budget"><div class="cp-title">{title} <span>{keys}</span></div>'
        f'<div class="cp-bar" aria-hidden="true">{bar}</div>'
        f'<div class="cp-window">{gauge}<span>{share} {after}</span></div></div>'
    )


def _share_html(tokens: int, reserve: int, window: int | None) -> tuple[str, str]:
    """A gauge of the window, and a sentence."""
    if window is None:
        return "", "The context window is unknown."
    scale, share = max(window, tokens + reserve), 100 * tokens / window
    gauge = (
        f'<i style="width:{tokens / scale:.2%}"></i>'
        f'<i style="width:{reserve / scale:.2%};background:{_RESERVE}"></i>'
    )
    figure = f"{share:.0f}" if share >= 10 else f"{share:.{1 if share >= 0.1 else 3}f}"
    said = f"<b>{figure}%</b> of the {window:,} context window"
    if (over := tokens + reserve - window) > 0:
        gauge += f'<u style="left:{window / scale:.2%}"></u>'
        said += f", <b>over by {over:,}</b>" + (f" with {reserve:,} kept for the reply" if reserve else "")
    kept = f"{reserve:,} tokens are kept for the reply"
    return f'<div class="cp-bar" aria-hidden="true" title="{kept}">{gauge}</div>', f"{said}."


def _warnings(preview: Preview, is_explained: bool) -> list[tuple[str, notices.Level]]:
    """`is_explained` says that the reason for a refusal already stands under the list."""
    context, budget = preview.context, preview.policy.budget
    found: list[tuple[str, notices.Level]] = []
    if context.awaits:
        made = " and ".join(context.awaits)
        found.append((f"Sending will first make a call for the {made}, so the request will differ.", "info"))
    elif context.overflow:
        found.append((f"It would be refused. {'' if is_explained else preview.obstacle}", "error"))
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
