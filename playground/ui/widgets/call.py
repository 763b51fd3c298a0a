"""The one component that shows a Call, whether it was made here, recorded, replayed or is yet to be sent."""

from collections import Counter
from collections.abc import Callable, Sequence
from html import escape

import streamlit as st

from playground.analysis.diff import Change, Line, fold_base64, lines_of, newest, newness, shown
from playground.core.billing import Prices, Usage, dollars
from playground.core.call import Call
from playground.core.errors import Notice
from playground.ui.widgets import notices
from playground.ui.widgets.downloads import download
from playground.ui.widgets.text import with_code
from playground.wire import as_curl, as_python

VIEWS = ("Payload", "Changes", "Details", "Copy")

_OPENING_LINES, _CLOSING_LINES, _LINE_CHARACTERS, _SNIPPET_BYTES = 5, 45, 4000, 200_000
_CHANGES_SHOWN, _CHANGE_CHARACTERS, _REPLY_CHARACTERS = 8, 600, 20_000
"""The first is of each kind."""
_CLASSES = {"added": "cp-fresh", "dropped": "cp-gone-line", "rewritten": "cp-rewritten"}


def pick_view(key: str, views: Sequence[str] = VIEWS) -> str:
    return st.segmented_control(
        "View", views, default=views[0], required=True, key=key, label_visibility="collapsed"
    )


def show_call(
    view: str,
    call: Call,
    body: Callable[[], bytes],
    before: Callable[[], bytes] | None,
    changes: Callable[[], Sequence[Change]],
) -> None:
    """`before` gives the body of the call that it goes on from. Only what `view` needs is made."""
    if view == "Payload":
        st.html(payload_html(lines_of(body()), lines_of(before()) if before else []))
    elif view == "Changes":
        st.html(
            changes_html(changes())
            if before
            else _quiet("No call comes before this one, so all of it is new.")
        )
    elif view == "Details":
        st.html(_details_html(call))
    else:
        _show_copies(call, body())


def payload_html(lines: list[Line], before: list[Line]) -> str:
    """The text of `.cp-bytes` is the body, byte for byte, but for base64 and what is too long to draw."""
    new = newness(lines, before)
    opens_on = newest(lines, new)
    stop = min(len(lines), max(opens_on + _CLOSING_LINES // 2, _OPENING_LINES + _CLOSING_LINES))
    start = max(_OPENING_LINES, stop - _CLOSING_LINES)

    def draw(at: int) -> str:
        classes = ["cp-entry", "cp-fresh" if new[at] else "cp-again"] if lines[at].in_list else []
        if at == opens_on:
            classes.append("cp-newest")
        text = fold_base64(lines[at].text)
        rest = gap(len(text) - _LINE_CHARACTERS, "characters")
        return f'<span class="{" ".join(classes)}">{escape(text[:_LINE_CHARACTERS])}{rest}</span>'

    def gap(hidden: int, what: str = "lines") -> str:
        return f"<em>… {hidden:,} more {what}. Copy has all of it.</em>" if hidden > 0 else ""

    drawn = [*map(draw, range(min(_OPENING_LINES, stop))), gap(start - _OPENING_LINES)]
    drawn += [*map(draw, range(start, stop)), gap(len(lines) - stop)]
    return f'<div class="cp-bytes cp-mono" tabindex="0" aria-label="Request body">{"".join(drawn)}</div>'


def changes_html(changes: Sequence[Change], since: str = "Since the call before") -> str:
    counts = Counter[str](change.kind for change in changes)
    listed = ", ".join(f"{counts[kind]:,} {kind}" for kind in _CLASSES if counts[kind]) or "nothing changed"
    drawn, seen = [], Counter[str]()
    for change in changes:
        seen[change.kind] += 1
        if seen[change.kind] <= 2 or counts[change.kind] - seen[change.kind] < _CHANGES_SHOWN - 2:
            drawn.append(_change_html(change))
        elif seen[change.kind] == 3:
            drawn.append(f"<em>… {counts[change.kind] - _CHANGES_SHOWN:,} more {change.kind}.</em>")
    return f'<div>{escape(since)}: {listed}.</div><div class="cp-diff">{"".join(drawn)}</div>'


def _change_html(change: Change) -> str:
    def cut(text: str) -> str:
        return escape(text if len(text) <= _CHANGE_CHARACTERS else f"{text[:_CHANGE_CHARACTERS]}…")

    if change.kind == "rewritten":
        (ahead, was, behind), (_, now, _) = change.texts
        text = f"{escape(ahead)}<del>{cut(was)}</del><ins>{cut(now)}</ins>{escape(behind)}"
    else:
        text = cut(change.texts[0][1])
    return f'<span class="cp-entry {_CLASSES[change.kind]}"><b>{escape(change.place)}</b> {text}</span>'


def fitting_html(remarks: Sequence[Notice], folded: bool = True) -> str:
    """What was changed to fit a request to its model, or why it will be refused. Empty if neither."""
    refusals = (remark.text.replace("`", "") for remark in remarks if remark.kind == "refusal")
    html = "".join(notices.as_html(refusal, "error") for refusal in refusals)
    changes = [with_code(remark.text) for remark in remarks if remark.kind == "change"]
    if not changes:
        return html
    summary = f"<summary><b>Changed to fit ({len(changes)})</b> <span>{changes[0]}</span></summary>"
    items = "".join(f"<li>{change}</li>" for change in changes)
    return f'{html}<details class="cp-fitting"{"" if folded else " open"}>{summary}<ul>{items}</ul></details>'


def describe_prices(prices: Prices | None, input_tokens: int = 0) -> str:
    if prices is None:
        return "unknown; set them in Settings"
    rates = prices.rates_for(input_tokens)
    named = {"in": rates.input, "cached": rates.cached, "cache write": rates.cache_write, "out": rates.output}
    listed = ", ".join(f"{dollars(rate)} {name}" for name, rate in named.items() if rate is not None)
    return f"{listed} per million tokens ({prices.source})"


def _details_html(call: Call) -> str:
    count = f"{call.estimate:,} ({'exact' if call.exact else 'estimated'})"
    if call.correction != 1:
        count += f", corrected by ×{call.correction:g} from reported usage"
    facts = {
        "Model": str(call.model) if call.live or not call.url else f"the mock, standing in for {call.model}",
        "Our count": count if call.url else "",
        **(_outlook(call) if call.outcome == "running" else _outcome(call)),
        "Resent": f"{call.resent:,} tokens had been in the call before" if call.resent else "",
        "Cache missed": call.prefix_break,
        "Prices": describe_prices(call.prices, call.usage.input or call.estimate),
        "Address": _address(call),
        "In the log": call.request.place,
        "Reasoning": call.reasoning[:_REPLY_CHARACTERS],
        "Reply": shown(call.reply)[:_REPLY_CHARACTERS] if call.reply else "",
    }
    html = {name: escape(value) for name, value in facts.items()}
    html["Remarks"] = with_code("\n".join(map(str, call.remarks)))
    rows = "".join(f"<dt>{name}</dt><dd>{value}</dd>" for name, value in html.items() if value)
    return f'<dl class="cp-facts">{rows}</dl>'


def _address(call: Call) -> str:
    if call.live and call.model.is_local:
        return "A process of the app's own, on loopback"
    return call.url and f"POST {call.url}" + ("" if call.live else " (never contacted)")


def _outlook(call: Call) -> dict[str, str]:
    cost = call.prices.cost(Usage(call.estimate)) if call.prices else None
    return {"Cost of the input": f"{dollars(cost)}, if none of it is cached"}


def _outcome(call: Call) -> dict[str, str]:
    usage, cost, time = call.usage, dollars(call.cost), f"{call.seconds:.2f} s in all" if call.seconds else ""
    if call.reused:
        cost = "$0, from the response cache"
    elif not call.live:
        cost += " (simulated; nothing was spent)"
    elif call.cost_reported:
        cost += " (as it was reported)"
    if call.first_token_seconds:
        time = f"{call.first_token_seconds:.2f} s to the first token, {time}"
    return {
        "Outcome": " ".join(filter(None, (f"{call.outcome}.", call.error, call.warning))),
        "Input": f"{usage.input:,} ({call.standing})",
        "Prompt cache": f"{usage.cached:,} read, {usage.cache_write:,} written",
        "Output": f"{usage.output:,}"
        + (f", of which {usage.reasoning:,} reasoning" if usage.reasoning else ""),
        "Cost": cost,
        "Time": time,
    }


def _show_copies(call: Call, body: bytes) -> None:
    if body.decode(errors="replace").encode() != body:
        st.caption("This request is not UTF-8 text, so it can only be downloaded.")
        download("Download", "request.bin", lambda: body, key="download-request")
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        form = "JSON"
        if call.url and not call.model.is_local:  # Only the app has that server's port and key.
            forms = ("curl", "Python", "JSON")
            form = st.segmented_control(
                "As", forms, default="curl", required=True, label_visibility="collapsed"
            )
        if form == "JSON":
            text, name, language = body.decode(), "request.json", "json"
        elif form == "curl":
            text, name, language = as_curl(call.model.provider, call.url, body), "request.sh", "bash"
        else:
            text, name, language = as_python(call.model.provider, call.url, body), "request.py", "python"
        download("Download", name, lambda: text, key="download-request")
    if len(body) > _SNIPPET_BYTES:
        st.caption(f"At {len(body):,} bytes it is too long to show. Download it.")
    else:
        st.code(text, language, wrap_lines=True)


def _quiet(text: str) -> str:
    return f'<div class="cp-quiet">{escape(text)}</div>'
