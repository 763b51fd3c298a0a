"""Beside the list: the budget, a chart, and the payload."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import partial
from html import escape

import streamlit as st

from playground.analysis.ledger import Ledger
from playground.core.billing import DAYS_IN_MONTH, MAX_PER_DAY, USUAL_PER_DAY, dollars
from playground.core.call import Call
from playground.core.sources import SOURCE_COLOURS, source_of
from playground.engine import Preview
from playground.features.chat.growth import a_month, turn_when_full
from playground.pricing import facts_for
from playground.text.wording import counted
from playground.ui.chat.charts import show_chart
from playground.ui.chat.payload import changes_in, show_payload
from playground.ui.chat.view import ChatView
from playground.ui.widgets import notices
from playground.ui.widgets.call import changes_html
from playground.ui.widgets.choices import PER_DAY, recall, remembered
from playground.ui.widgets.dialogs import close, open_dialog
from playground.ui.widgets.scripts import clickable
from playground.ui.widgets.text import literal, swatch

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


def show_watch(view: ChatView, protocols: bool = False) -> None:
    with st.container(key="watch", gap="xsmall"):
        with notices.shown_here():
            if view.problem:
                notices.show(view.problem, "error")
            else:
                show_budget(view)
        with notices.shown_here():
            show_totals(view)
        with notices.shown_here():
            show_chart(view)
        with notices.shown_here():
            show_payload(view, protocols)


def show_glance(view: ChatView, changes: bool = False) -> None:
    """For a phone, where all else that there is to watch lies below the screen."""
    with st.container(key="glance"), notices.shown_here():
        html = budget_html(view.preview) if view.preview else ""
        if changes and view.ledger.turns:
            html += changes_html(changes_in(view, view.ledger.turns[-1].reply), "In the last payload")
        if html:
            st.html(html)


def show_totals(view: ChatView) -> None:
    ledger = view.ledger
    if not ledger.turns:
        st.empty()
        return
    last, total = ledger.turns[-1], ledger.running_costs[-1]
    reply, share = last.reply, ledger.resent_share
    kind = "simulated" if not reply.live else "real" if reply.standing != "estimated" else "real, estimated"
    hosted = view.hosted.name if view.hosted and reply.model.is_local else ""
    kind = "if hosted" if hosted else kind
    per_day = recall(PER_DAY, USUAL_PER_DAY)
    volume = (
        f'<button class="cp-link" data-action="volume" title="Change it">{per_day:,} chats a day</button>'
    )
    figures = [
        (_month(total, per_day), f"a month ({kind}), for {volume} like this"),
        (_month(last.cost, per_day), f"of it for the last turn ({dollars(last.cost)} each time)"),
        ("–" if share is None else f"{share:.0%}", "of input was resent"),
    ]
    cells = "".join(f"<div><b>{value}</b><span>{label}</span></div>" for value, label in figures)
    ask = partial(open_dialog, "How many conversations?", partial(_ask_volume, total), "small")
    box, html = st.container(gap=None), ""
    with box:
        clickable(f'<div class="cp-figures">{cells}</div>', "totals", lambda _: ask())
    if hosted:
        said = f"This model costs nothing. These are the prices of the same tokens on {hosted}, uncached."
        html += f'<div class="cp-quiet cp-cache-line">{escape(said)}</div>'
    elif reply.usage.input and (reply.usage.cached or (reply.prefix_break and _is_cacheable(reply))):
        broke = f" The cache missed because {reply.prefix_break}." if reply.prefix_break else ""
        line = escape(f"Cached: {reply.usage.cached:,} of {reply.usage.input:,} input tokens.{broke}")
        html += f'<div class="cp-quiet cp-cache-line">{line}</div>'
    for live, kind in ((True, "real"), (False, "simulated")):
        if aside := [call for call in view.chat.aside if call.live == live]:
            said = (
                f"Versions not kept: {counted(len(aside), 'call')}, {dollars(Ledger(aside).cost)} ({kind})."
            )
            html += f'<div class="cp-quiet cp-cache-line">{said} The figures above leave them out.</div>'
    html += "".join(notices.as_html(text, "warning") for text in (reply.warning, _spend_alert(view)) if text)
    if html:
        box.html(html)


def _month(cost: Decimal | None, per_day: int) -> str:
    month = a_month(cost, per_day)
    return dollars(round(month, 2) if month and month >= Decimal("0.01") else month)


def _ask_volume(total: Decimal | None) -> None:
    st.number_input("Conversations a day", 0, MAX_PER_DAY, step=100, **remembered(PER_DAY, USUAL_PER_DAY))
    st.caption(literal(f"This one has cost {dollars(total)} so far. A month is {DAYS_IN_MONTH} days."))
    if st.button("Done", type="primary"):
        close()


def _is_cacheable(call: Call) -> bool:
    rules = facts_for(call.model).cache
    return rules is None or call.usage.input >= rules.minimum


def _spend_alert(view: ChatView) -> str:
    workspace = view.chat.workspace
    alert = workspace.settings().caps.alert_per_day
    if alert is None or (spent := workspace.spent_today()) < alert:
        return ""
    return f"Spend alert: {dollars(spent)} of real calls today, and your alert is set at {dollars(alert)}."
