"""Calls that are not the reply: a summary, extracted facts, a judge's verdict, a probe."""

import threading
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from playground.core.call import Call, Purpose
from playground.core.context import Source
from playground.core.errors import Notice, ProviderError
from playground.core.message import Message
from playground.core.model import Model
from playground.core.setup import Setup
from playground.engine.access import Access
from playground.engine.calls import Outgoing, new_call, send
from playground.engine.inputs import has_reasoned, is_redacting, room_needed
from playground.engine.preview import Preview, prepare
from playground.families import family_of
from playground.guards import judge, redact_message
from playground.memory import next_note
from playground.store import Chat
from playground.tokens import correction, count_request, counter_for
from playground.wire import USUAL_REASONING, encode

Result = TypeVar("Result")
_NOTES: dict[Purpose, Source] = {"summary": "summary", "facts": "facts"}


def ask(
    chat: Chat,
    access: Access,
    messages: Sequence[Message],
    purpose: Purpose,
    *,
    model: str | None = None,
    reply_limit: int | None = None,
    output_schema: str = "",
    turn_id: str = "",
    cancel: threading.Event | None = None,
    on_call: Callable[[Call], None] = lambda call: None,
) -> Call:
    """Sends `messages` as they are, billed to `chat`. Raises if the call fails; a stopped one is returned.

    `reply_limit` is for the answer, and room for reasoning is added to it. A Note that is cut short, or an
    answer that reasoning crowds out, is asked for once more with a higher limit. `on_call` gets each Call.
    """
    setup = chat.setup
    target = access.target(
        Model.parse(str(model or setup.model)), chat.workspace.settings(), Model.parse(setup.model)
    )
    sent = tuple(map(redact_message, messages) if is_redacting(setup) else messages)
    plain = Setup(reply_limit=reply_limit or setup.reply_reserve, temperature=setup.temperature)
    if output_schema and family_of(target.model).output_schema:
        plain = replace(plain, output_schema=output_schema)
    factor = correction(chat.calls, target.model)
    counter = counter_for(target.model, factor)
    tokens = count_request(plain.request(sent, model=target.model), counter)
    window, answer = target.facts.window, plain.reply_reserve

    def within_window(limit: int) -> int:
        return max(answer, min(limit, window * 9 // 10 - tokens)) if window else limit

    def attempt(limit: int, *remarks: Notice) -> Call:
        request = replace(plain, reply_limit=limit).request(sent, model=target.model)
        encoded = encode(request)
        by_source = {_NOTES.get(purpose, "new message"): tokens}
        call = replace(
            new_call(chat, access, target, purpose, target.base_url + encoded.path, by_source, turn_id),
            exact=all(map(counter.is_exact, sent)),
            correction=factor,
            window=window,
            reply_reserve=limit,
            remarks=(*remarks, *encoded.changes),
        )
        outgoing = Outgoing(call, request, encoded, target)
        call, _ = drain(send(chat, access, outgoing, cancel or threading.Event()))
        on_call(call)
        if call.fault:
            raise ProviderError(f"The {purpose} call failed. {call.error}", call.fault)
        return call

    if not access.live:  # The mock does not reason, and fits a Note to whatever limit it is given.
        return attempt(answer)
    call = attempt(within_window(answer + room_needed(plain, target.model, calls=chat.calls)))
    if call.stop_reason == "length" and (purpose in _NOTES or has_reasoned(call)):
        higher = within_window(2 * call.reply_reserve + (USUAL_REASONING if has_reasoned(call) else 0))
        if higher > call.reply_reserve:
            call = attempt(
                higher, Notice(f"Asked again: the reply was cut at {call.reply_reserve:,} tokens.")
            )
    if purpose in _NOTES and call.stop_reason in ("length", "filtered"):
        how = f"at {call.reply_reserve:,} tokens" if call.stop_reason == "length" else "by a content filter"
        raise ProviderError(
            f"The {purpose} call was cut short {how}, so its reply was not used and nothing was replaced. "
            "Retry, give the policy a larger budget, or choose another summary model.",
            "cut",
        )
    return call


def ask_judge(
    chat: Chat,
    access: Access,
    messages: Sequence[Message],
    turn_id: str,
    cancel: threading.Event,
    model: str | None = None,
    on_call: Callable[[Call], None] = lambda call: None,
) -> Call:
    """Asks for a structured verdict. A server that refuses the schema is asked in words alone."""
    send = partial(ask, chat, access, messages, "judge", model=model, reply_limit=judge.REPLY_LIMIT)
    try:
        return send(output_schema=judge.SCHEMA, turn_id=turn_id, cancel=cancel, on_call=on_call)
    except ProviderError as error:
        if error.fault != "request":
            raise
        return send(turn_id=turn_id, cancel=cancel, on_call=on_call)


def drain(events: Generator[object, None, Result]) -> Result:
    """Runs a generator to its end, for what it returns."""
    while True:
        try:
            next(events)
        except StopIteration as end:
            result: Result = end.value
            return result


def make_notes(chat: Chat, access: Access) -> Preview:
    """Makes every Note that the next request awaits, and returns that request."""
    while True:
        preview = prepare(chat, access, may_spend=True)
        if not make_next_note(chat, access, preview, "", threading.Event()):
            return preview


def make_next_note(
    chat: Chat,
    access: Access,
    preview: Preview,
    turn_id: str,
    cancel: threading.Event,
    on_call: Callable[[Call], None] = lambda call: None,
) -> bool:
    """False if the request awaits no Note. Each is saved as it is made, so a retry carries on from there."""
    job = next_note(preview.context.conversation, preview.policy, preview.inputs)
    if job is None:
        return False
    call = ask(
        chat,
        access,
        job.messages,
        job.kind,
        model=chat.setup.summary_model,
        reply_limit=job.reply_limit,
        turn_id=turn_id,
        cancel=cancel,
        on_call=on_call,
    )
    if call.outcome == "complete":
        chat.save_note(
            job.note(call.reply.text if call.reply else "", by_mock=not call.live, call_id=call.id)
        )
    return True
