"""Calls that are not the reply: a summary, extracted facts, a judge's verdict, a probe."""

import threading
from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import TypeVar

from playground.core.call import Call, Purpose
from playground.core.context import Source
from playground.core.errors import ProviderError
from playground.core.message import Message
from playground.core.model import Model
from playground.core.setup import Setup
from playground.engine.access import Access
from playground.engine.calls import Outgoing, new_call, send
from playground.engine.redaction import is_redacting
from playground.guards import redact_message
from playground.store import Chat
from playground.tokens import correction, count_request, counter_for
from playground.wire import encode

Result = TypeVar("Result")
_SOURCE_OF: dict[Purpose, Source] = {"summary": "summary", "facts": "facts"}


def ask(
    chat: Chat,
    access: Access,
    messages: Sequence[Message],
    purpose: Purpose,
    *,
    model: str | None = None,
    reply_limit: int | None = None,
    turn_id: str = "",
    cancel: threading.Event | None = None,
) -> Call:
    """Sends `messages` as they are, billed to `chat`. Raises if the call fails; a stopped one is returned."""
    setup = chat.setup
    target = access.target(
        Model.parse(str(model or setup.model)), chat.workspace.settings(), Model.parse(setup.model)
    )
    sent = tuple(map(redact_message, messages) if is_redacting(setup) else messages)
    plain = Setup(reply_limit=reply_limit or setup.reply_reserve, temperature=setup.temperature)
    request = plain.request(sent, model=target.model)
    encoded = encode(request)
    factor = correction(chat.calls, target.model)
    counter = counter_for(target.model, factor)
    by_source = {_SOURCE_OF.get(purpose, "new message"): count_request(request, counter)}
    call = replace(
        new_call(chat, access, target, purpose, target.base_url + encoded.path, by_source, turn_id),
        exact=all(map(counter.is_exact, sent)),
        correction=factor,
        window=target.facts.window,
        reply_reserve=plain.reply_reserve,
        remarks=encoded.changes,
    )
    call, _ = drain(send(chat, access, Outgoing(call, request, encoded, target), cancel or threading.Event()))
    if call.fault:
        raise ProviderError(f"The {purpose} call failed. {call.error}", call.fault)
    return call


def drain(events: Generator[object, None, Result]) -> Result:
    """Runs a generator to its end, for what it returns."""
    while True:
        try:
            next(events)
        except StopIteration as end:
            result: Result = end.value
            return result
