"""The HTML of the list's rows."""

from functools import lru_cache
from html import escape

from playground.core.billing import dollars
from playground.core.call import Call, Turn
from playground.core.context import Span
from playground.core.media import Media
from playground.core.message import Message
from playground.engine import reasoning_of
from playground.engine.calls import NO_PROBABILITIES
from playground.engine.completions import can_be_measured
from playground.mock.wording import quotations
from playground.text.wording import counted, opening
from playground.ui.chat.extras import turn_html
from playground.ui.chat.view import ChatView
from playground.ui.widgets.message_parts import media_html, tool_call_html
from playground.ui.widgets.text import formatted, plain

_SHOWN_CHARACTERS = 6000
_FATES = {
    "whole": "sent",
    "retrieved": "retrieved",
    "masked": "masked",
    "summarised": "summarised",
    "dropped": "not sent",
    "off": "not sent",
}


def rows_html(view: ChatView, start: int, stop: int) -> str:
    conversation = view.conversation
    turn_of = {turn.message_id: turn for turn in view.turns}
    turn_by_id = {turn.id: turn for turn in view.turns}
    rows = [_earlier(start, stop - start)] if start else []
    turn: Turn | None = None
    quoted = _quoted_rows(view, start)
    for at in range(start, stop):
        message = conversation[at]
        turn = turn_of.get(message.id, None if message.role == "user" else turn)
        if call := view.call_by_id.get(message.call_id):  # A question may have been sent more than once.
            turn = turn_by_id.get(call.turn_id, turn)
        rows.append(_row(view, at, message, at in quoted))
        if turn and (at + 1 == stop or conversation[at + 1].role == "user"):
            rows.append(turn_html(turn))
    if stop < len(conversation):
        rows.append(_later(stop, stop - start, len(conversation)))
    ended = view.turns[-1].id if view.turns and not view.worker else ""
    return f'<div class="cp-list" role="list" data-turn="{escape(ended)}">{"".join(rows)}</div>'


def _quoted_rows(view: ChatView, start: int) -> set[int | None]:
    """The latest row that holds each thing which the mock has just quoted."""
    messages = view.conversation
    call = view.call_by_id.get(messages[-1].call_id) if messages else None
    if call is None or call.live:
        return set()
    earlier = range(len(messages) - 2, start - 1, -1)
    return {
        next((at for at in earlier if _says(messages[at], roles, quote)), None)
        for roles, quote in quotations(messages[-1].text[:_SHOWN_CHARACTERS])
    }


def _says(message: Message, roles: tuple[str, ...], quote: str) -> bool:
    return message.enabled and message.role in roles and quote.casefold() in message.text.casefold()


def _row(view: ChatView, at: int, message: Message, is_quoted: bool) -> str:
    span = view.preview.context.span_of(at) if view.preview else None
    call = view.call_by_id.get(message.call_id)
    result = message.tool_result
    facts = (
        [opening(result.name, 40) + (" failed" if result.is_error else "")] if result and result.name else []
    )
    if view.preview:
        counter = view.preview.counter
        facts.append(
            f"{'' if counter.is_exact(message) else '≈'}{counted(counter.message(message), 'token')}"
        )
    if view.preview and view.preview.context.conversation[at] != message:
        facts.append("personal data redacted")
    facts += ["pinned"] if message.pinned else []
    facts += _about_call(call, view.has_real_calls) if call else []
    mark = '<span class="cp-tag cp-quoted">quoted in the last reply</span>' if is_quoted else ""
    dimmed = " cp-unsent" if span and not span.sent else ""
    return (
        f'<div class="cp-message cp-row cp-{message.role}{dimmed}" role="listitem"><div class="cp-head">'
        f"<b>{at + 1} · {message.role}</b><span>{escape(' · '.join(facts))}</span>"
        f"{_fate(span, view.preview.setup.policy) if span and view.preview else ''}{mark}"
        f'<span class="cp-actions">{_buttons(at, message, call)}</span></div>'
        f"{_reasoning(message, call)}{_media(view, message)}"
        f'<div class="cp-body">{_body(message)}</div>{_why_routed(call)}{_ask_why(message, call)}</div>'
    )


def _ask_why(message: Message, call: Call | None) -> str:
    """Not under a reply that has been edited or redacted, which is no longer what the model said."""
    if not (call and call.reply and message.text.strip() and call.reply.text == message.text):
        return ""
    if can_be_measured(call) or call.tokens:
        label = "Why did it say that?" if can_be_measured(call) else "Show the probabilities"
        return f'<button class="cp-link cp-ask-why" data-action="why:{escape(message.id)}">{label}</button>'
    missing = (each.text for each in call.remarks if each.text.endswith(NO_PROBABILITIES))
    return "".join(f'<div class="cp-quiet">{escape(text)}</div>' for text in missing)


def _why_routed(call: Call | None) -> str:
    if routed := next((each for each in (call.remarks if call else ()) if each.kind == "routed"), None):
        return f'<div class="cp-quiet">{escape(routed.text)}</div>'
    return ""


def _fate(span: Span, policy: str) -> str:
    """Under `full` nearly everything is sent whole, and saying why on every row would be noise."""
    is_obvious = (span.fate == "whole" and policy == "full") or span.why in ("", "in the summary")
    why = "" if is_obvious else f": {span.why}"
    score = f" (score {span.score:.2f})" if span.score is not None else ""
    return f'<span class="cp-fate cp-{span.fate}">{escape(_FATES[span.fate] + why + score)}</span>'


def _about_call(call: Call, among_real: bool) -> list[str]:
    facts = []
    if call.reused:
        facts.append("from the response cache, $0")
    elif call.live:
        facts.append(f"{opening(call.model.name, 40)}, cost {dollars(call.cost)}")
    if among_real and not call.live:
        facts.append("written by the mock")
    if call.outcome != "complete":
        facts.append("stopped" if call.outcome == "stopped" else "cut short")
    elif call.stop_reason in ("length", "filtered"):
        facts.append("cut at the reply limit" if call.stop_reason == "length" else "filtered by the provider")
    return facts


def _body(message: Message) -> str:
    text = message.text
    html = _text_html(text[:_SHOWN_CHARACTERS], message.role == "assistant") if text else ""
    if len(text) > _SHOWN_CHARACTERS:
        more = len(text) - _SHOWN_CHARACTERS
        html += f'<div class="cp-quiet">… {more:,} more characters. Edit shows all.</div>'
    html += "".join(map(tool_call_html, message.tool_calls))
    return html if html or message.media else '<div class="cp-quiet">(empty)</div>'


def _media(view: ChatView, message: Message) -> str:
    def tokens(media: Media) -> str:
        if view.preview is None:
            return ""
        count = view.preview.counter.shares(Message("user", (media,))).get("media")
        return f"≈{counted(count, 'token')}" if count else ""

    return "".join(media_html(media, tokens(media)) for media in message.media)


def _reasoning(message: Message, call: Call | None) -> str:
    text, bill = (call.reasoning if call else "") or message.reasoning, call and reasoning_of(call)
    if not (text or bill):
        return ""
    facts = ["Reasoning"]
    if call and bill:
        about = "≈" if bill.estimated else ""
        cost = "cost unknown" if bill.cost is None else about + dollars(bill.cost)
        facts.append(about + counted(bill.tokens, "token"))
        facts.append("$0" if call.reused else cost + ("" if call.live else " (simulated)"))
    more = len(text) - _SHOWN_CHARACTERS
    shown = text[:_SHOWN_CHARACTERS] + (f"… {more:,} more characters" if more > 0 else "")
    return (
        f'<details class="cp-reasoning"><summary>{" · ".join(facts)}</summary>'
        f"{plain(shown or 'It is billed as output, but the provider does not show it.')}</details>"
    )


@lru_cache(maxsize=1024)
def _text_html(text: str, is_markdown: bool) -> str:
    return formatted(text) if is_markdown else plain(text)


def _buttons(at: int, message: Message, call: Call | None) -> str:
    def button(verb: str, icon: str, label: str, target: str = message.id) -> str:
        return (
            f'<button data-action="{verb}:{escape(target)}" title="{label}" '
            f'aria-label="{label}, message {at + 1}"><i aria-hidden="true">{icon}</i></button>'
        )

    more = [
        button("call", "data_object", "Show its payload", call.id) if call else "",
        button("regenerate", "refresh", "Regenerate") if message.role == "assistant" and at else "",
        button("try", "alt_route", "Try this turn another way")
        if message.role in ("user", "assistant")
        else "",
        button("fork", "call_split", "Fork from here"),
        button("up", "arrow_upward", "Move up"),
        button("down", "arrow_downward", "Move down"),
        button("unpin", "keep_off", "Unpin") if message.pinned else button("pin", "keep", "Pin"),
    ]
    return (
        f'<span class="cp-more">{"".join(more)}</span>'
        + (
            button("off", "visibility", "Switch off")
            if message.enabled
            else button("on", "visibility_off", "Switch on")
        )
        + button("edit", "edit", "Edit")
        + button("delete", "delete", "Delete")
        + '<button class="cp-unfold">More</button>'
    )


def _earlier(start: int, size: int) -> str:
    step = _pager(f"page:{start}", f"Show earlier ({counted(start, 'message')})", "end")
    jump = _pager("page:0", "Show first", "start") if start > size else ""
    return f'<div class="cp-pagers">{step}{jump}</div>'


def _later(stop: int, size: int, length: int) -> str:
    is_far = stop + size < length
    label = f"Show later ({counted(length - stop, 'message')})"
    step = _pager(f"page:{stop + size}" if is_far else "latest", label, "start")
    jump = _pager("latest", "Show last", "end") if is_far else ""
    return f'<div class="cp-pagers">{step}{jump}</div>'


def _pager(action: str, label: str, lands: str) -> str:
    return f'<button class="cp-pager" data-action="{action}" data-lands="{lands}">{label}</button>'
