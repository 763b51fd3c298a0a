"""Turns a Preview into the reply Call of a turn."""

import threading
from collections.abc import Generator
from dataclasses import replace

from playground.core.call import Call, ids_at_ends
from playground.core.errors import Notice, Unsendable
from playground.core.message import Message
from playground.core.request import Request
from playground.engine.access import Access
from playground.engine.calls import CallEvent, Outgoing, new_call, send
from playground.engine.fingerprint import continuing, prefix_break, resent_tokens, trail_of
from playground.engine.guarding import holds_stream
from playground.engine.inputs import is_redacting
from playground.engine.preview import TEMPLATE_ADDS_SYSTEM, Preview
from playground.guards import redact_message
from playground.memory import assemble, parse_policy
from playground.store import Chat
from playground.wire import Encoded, encode


def call_for_reply(
    chat: Chat,
    access: Access,
    preview: Preview,
    turn_id: str,
    cancel: threading.Event,
    corrections: tuple[Message, ...] = (),
) -> Generator[CallEvent, None, Call]:
    """`corrections` follow the request without joining the conversation: a rejected reply, and why."""
    context = preview.context
    # A real server has a larger window than one set small, and would accept it, so we refuse in its place.
    # So we do for a local model, whose count is known.
    is_local = preview.target.model.is_local
    if not context.items or (context.overflow and access.live and (preview.setup.window or is_local)):
        raise Unsendable(preview.obstacle)

    if is_redacting(preview.setup):
        corrections = tuple(map(redact_message, corrections))
    whole = replace(preview.request, messages=preview.request.messages + corrections)
    sent = continuing(whole, preview.fingerprint, access.live)
    encoded = encode(sent) if corrections else preview.encoded
    call = reply_call(chat, access, preview, turn_id, whole, encoded)
    if stored := len(whole.messages) - len(sent.messages):
        said = Notice(f"{stored} stored messages are not in this request, but are billed all the same.")
        call = replace(call, remarks=(*call.remarks, said))
    outgoing = Outgoing(call, sent, encoded, preview.target, holds_stream(preview.setup))
    call, response_id = yield from send(chat, access, outgoing, cancel)
    if call.reply:
        chat.leave(trail_of(whole, access.live, call.reply, response_id))
    elif stored and preview.fingerprint and call.fault in ("request", "model"):
        # Stored transcripts expire, and some servers keep none: send it all instead.
        forgotten = replace(preview.fingerprint, response_id="")
        chat.leave(forgotten)
        preview = replace(preview, fingerprint=forgotten)
        return (yield from call_for_reply(chat, access, preview, turn_id, cancel, corrections))
    return call


def reply_call(
    chat: Chat, access: Access, preview: Preview, turn_id: str, whole: Request, encoded: Encoded
) -> Call:
    """The Call as it stands before it is sent. `whole` is the preview's request with any corrections."""
    context, corrections = preview.context, whole.messages[len(preview.request.messages) :]
    by_source = dict(context.by_source)
    by_source["new message"] += sum(map(preview.counter.message, corrections))
    notes = (context.shortened, *(caveat.text for caveat in context.caveats))
    return replace(
        new_call(chat, access, preview.target, "reply", preview.url, by_source, turn_id),
        exact=context.exact and all(map(preview.counter.is_exact, corrections)),
        lower_bound=context.lower_bound,
        correction=preview.correction,
        policy=str(preview.policy),
        held=tuple(
            ids_at_ends(context.conversation, range(span.start, span.stop))
            for span in context.stretches
            if span.sent
        ),
        window=context.window,
        reply_reserve=context.reply_reserve,
        resent=resent_tokens(whole, preview.fingerprint, preview.counter)
        + _resent_by_template(chat, preview),
        full_history=_full_history(preview),
        prefix_break=prefix_break(whole, preview.fingerprint),
        remarks=(*preview.remarks, *map(Notice, filter(None, notes)), *encoded.changes),
        warning=context.over_budget,
    )


def _resent_by_template(chat: Chat, preview: Preview) -> int:
    if TEMPLATE_ADDS_SYSTEM not in preview.remarks:
        return 0
    before = next((call for call in reversed(chat.calls) if call.purpose == "reply"), None)
    had_it = before and before.model == preview.target.model and TEMPLATE_ADDS_SYSTEM in before.remarks
    return preview.context.by_source["system"] if had_it else 0


def _full_history(preview: Preview) -> int:
    if preview.policy == (full := parse_policy("full")):
        return 0
    return assemble(preview.context.conversation, full, preview.inputs).tokens
