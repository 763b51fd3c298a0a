"""Makes one Call: written before it is sent, kept up to date while it streams, and billed at its end."""

import hashlib
import math
import threading
import time
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from playground.core.billing import Usage, total_cost
from playground.core.call import Call, Purpose
from playground.core.context import Source
from playground.core.errors import InputError, Notice, PlaygroundError, ProviderError
from playground.core.events import (
    Finished,
    Queued,
    ReasoningDelta,
    Retrying,
    StreamEvent,
    TextDelta,
    UsageSeen,
)
from playground.core.message import Message, ProviderState
from playground.core.request import Request
from playground.core.settings import Settings
from playground.engine.access import Access, Target
from playground.local.process import ModelProcess, Ticket
from playground.pricing import ModelFacts, facts_for
from playground.pricing.facts import unpriced_in
from playground.store import Chat, Workspace
from playground.tokens import counter_for, truncation_in
from playground.wire import Encoded, Endpoint, ReplyDiscarded, decode_request, other_keys, stream

CallEvent = Call | TextDelta | ReasoningDelta | Retrying | Queued
SAVE_EVERY_SECONDS = 0.5
NO_PROBABILITIES = "gave no probabilities."
_ESTIMATE_MARGIN = 1.25
_LONGEST_REPLY = 128_000
"""What is set aside against the caps for a request that states no reply limit."""
_STATE_CHARACTERS_PER_TOKEN = 3
_CALLS_REPLAYED = 20


@dataclass(frozen=True, slots=True)
class Outgoing:
    """A Call that is ready to send."""

    call: Call
    request: Request
    encoded: Encoded
    target: Target
    held: bool = False
    """A guard must pass the reply first, so none of it is shown or saved on the way."""


def new_call(
    chat: Chat,
    access: Access,
    target: Target,
    purpose: Purpose,
    url: str,
    by_source: dict[Source, int],
    turn_id: str = "",
) -> Call:
    """The one place where a Call is made. Its count is an estimate until the caller says otherwise."""
    return Call(
        chat.id,
        turn_id,
        purpose,
        target.model,
        access.live,
        url,
        by_source,
        exact=False,
        prices=target.facts.prices,
        at=access.clock(),
    )


def send(
    chat: Chat, access: Access, outgoing: Outgoing, cancel: threading.Event
) -> Generator[CallEvent, None, tuple[Call, str]]:
    """Returns the ended Call, failed or not, and the provider's id for its response.

    Raises only if nothing was sent: a cap was reached, or a key is missing.
    """
    workspace, call = chat.workspace, outgoing.call
    settings = workspace.settings()
    may_reuse = settings.response_cache and not access.direct
    cache_key = _cache_key(chat, outgoing) if may_reuse else ""
    if cache_key and (earlier := workspace.call(workspace.get("response", cache_key, str) or "")):
        return (yield from _reuse(chat, outgoing, earlier)), ""

    if access.borrows(call.model) and (unknown := other_keys(outgoing.request)):
        # Such a key can choose another model, a dearer tier, or what the key's owner has stored.
        raise InputError(
            f"This server's key is not used with other keys in a request, such as {unknown[0][:40]}. "
            "Remove them under More parameters, or enter a key of your own."
        )
    is_local = access.live and call.model.is_local
    if is_local and access.local_models != "any" and other_keys(outgoing.request):
        raise InputError("This server's model takes no other keys. Remove them under More parameters.")
    endpoint = access.endpoint(outgoing.target) if access.live else _mock(chat, access, outgoing)
    most_output = outgoing.encoded.most_output or _LONGEST_REPLY
    begin(chat, access, call, outgoing.encoded.body, _most_replayed(outgoing.request), most_output)
    progress = _Progress(call)
    try:
        yield call
        if cancel.is_set():
            progress.unsent_until = math.inf
        saved = time.perf_counter()
        events = stream(endpoint, outgoing.request, outgoing.encoded, cancel)
        for event in _in_turn(access.process(call.model), events, cancel) if is_local else events:
            if isinstance(event, Queued):
                yield event
                continue
            progress.take(event)
            if isinstance(event, Retrying) or (
                isinstance(event, TextDelta | ReasoningDelta) and not outgoing.held
            ):
                yield event
            if time.perf_counter() - saved > SAVE_EVERY_SECONDS and not progress.finished:
                so_far = progress.so_far()
                workspace.save(replace(so_far, reply=None) if outgoing.held else so_far)
                saved = time.perf_counter()
    except ProviderError as error:
        progress.error = error
    finally:
        call = _with_charges(progress.ended(), settings)
        if (
            call.outcome == "complete"
            and outgoing.request.parameters.logprobs is not None
            and not call.tokens
        ):
            who = call.model.name if call.live else "The mock"
            call = replace(call, remarks=(*call.remarks, Notice(f"{who} {NO_PROBABILITIES}")))
        workspace.save(call)
    if cache_key and _is_worth_reusing(call):
        workspace.put("response", cache_key, call.id)
    return call, progress.finished.response_id if progress.finished else ""


def _with_charges(call: Call, settings: Settings) -> Call:
    """At the prices of the tier that served it, and with the calls that the provider made on the way."""
    if not (charges := call.usage.charges) or call.cost_reported or not call.prices:
        return call
    facts = facts_for(call.model, settings, call.at, charges.tier) if charges.tier else None
    prices = (facts and facts.prices) or call.prices
    remarks = unpriced_in(call.usage, ModelFacts(call.model, prices, None, None))
    costs = [prices.cost(call.usage)]
    for kind, name, usage in charges.others:
        own = facts_for(replace(call.model, name=name), settings, call.at).prices if name else prices
        costs += [own.cost(usage)] if own else []
        said = f"The provider also made a {kind} call, of {usage.input:,} tokens in and {usage.output:,} out."
        remarks.append(Notice(said) if own else Notice(f"{said} Its price is unknown.", "uncounted"))
    return replace(call, prices=prices, cost=total_cost(costs), remarks=(*call.remarks, *remarks))


def _in_turn(
    process: ModelProcess, events: Iterator[StreamEvent], cancel: threading.Event
) -> Iterator[StreamEvent | Queued]:
    with Ticket() as ticket, process.watched():
        yield from map(Queued, ticket.wait(cancel))
        yield from events


def begin(
    chat: Chat, access: Access, call: Call, body: bytes, uncounted: int = 0, most_output: int = 0
) -> None:
    """Writes the Call, setting aside the most that it could cost so that no other tab can spend it."""
    most = uncounted + (call.estimate if call.exact else round(call.estimate * _ESTIMATE_MARGIN))
    usages = (Usage(most, output=most_output, cache_write=written) for written in (0, most))
    lent = access.borrows(call.model)
    chat.workspace.begin(
        call,
        body,
        worst_case=max(map(call.prices.cost, usages)) if call.prices else None,
        caps=chat.workspace.settings().caps,
        loan=lent.loan if lent else None,
    )


def _most_replayed(request: Request) -> int:
    """Our count of sealed reasoning is only a guess from its length, so a cap allows for more."""
    parts = (part for message in request.messages for part in message.parts)
    states = (part for part in parts if isinstance(part, ProviderState))
    characters = sum(len(state.data) for state in states if state.is_for(request.model))
    return characters // _STATE_CHARACTERS_PER_TOKEN


def _mock(chat: Chat, access: Access, outgoing: Outgoing) -> Endpoint:
    from playground.mock import MockServer

    call, setup = outgoing.call, chat.setup.mock
    server = MockServer(
        call.model,
        window=call.window,
        cache=outgoing.target.facts.cache,
        state=access.mock_state,
        setup=setup if call.purpose == "reply" else replace(setup, words_per_second=0),
        clock=access.clock,
        correction=call.correction,
    )
    # A key is masked wherever an error quotes it, so this one must not be a word that the mock uses.
    return Endpoint(call.model.provider, outgoing.target.base_url, "stand-in-key", transport=server)


def warm(access: Access, workspace: Workspace, calls: Sequence[Call], as_of: float) -> None:
    """Fills the mock's prompt cache as these calls had left it at the time `as_of`."""
    from playground.mock.state import cache_use

    for call in calls[-_CALLS_REPLAYED:]:
        rules, age = facts_for(call.model, workspace.settings()).cache, max(0, as_of - call.at)
        if rules and call.purpose == "reply" and not call.live and call.usage.input >= rules.minimum:
            request = decode_request(call.model.protocol, workspace.body(call.id), call.url)
            cache = access.mock_state.prompt_cache(call.model)
            cache_use(request, counter_for(call.model, call.correction), cache, rules, access.clock() - age)


def _cache_key(chat: Chat, outgoing: Outgoing) -> str:
    call = outgoing.call
    server = f"{call.url} {'live' if call.live else (chat.setup.mock, call.window)}\n"
    return hashlib.sha256(server.encode() + outgoing.encoded.body).hexdigest()


def _is_worth_reusing(call: Call) -> bool:
    """Not an answer that the user is told to retry, or no retry could ever get past it."""
    said = call.reply is not None and bool(call.reply.text.strip() or call.reply.tool_calls)
    usable = call.outcome == "complete" and (call.purpose == "reply" or call.stop_reason == "end")
    return usable and said and not truncation_in(call)


def _reuse(chat: Chat, outgoing: Outgoing, earlier: Call) -> Generator[CallEvent, None, Call]:
    parts = earlier.reply.parts if earlier.reply else ()
    reply = Message("assistant", parts, at=outgoing.call.at, call_id=outgoing.call.id)
    call = replace(outgoing.call, reused=True, cost=Decimal(0), standing="exact")
    chat.workspace.begin(call, outgoing.encoded.body)
    call = replace(call, outcome="complete", reply=reply, stop_reason=earlier.stop_reason, seconds=0)
    call = replace(call, tokens=earlier.tokens)
    chat.workspace.save(call)
    yield from _as_events(call, outgoing.held)
    return call


def _as_events(call: Call, held: bool) -> Iterator[CallEvent]:
    yield call
    if call.reply and not held:
        yield TextDelta(call.reply.text)


class _Progress:
    """What has arrived of a reply."""

    def __init__(self, call: Call) -> None:
        self.call = call
        self.started = time.perf_counter()
        self.text: list[str] = []
        self.reasoning: list[str] = []
        self.usage: Usage | None = None
        self.cost: Decimal | None = None
        self.finished: Finished | None = None
        self.error: ProviderError | None = None
        self.unsent_until = 0.0
        """Before this moment no server is working on the request, so stopping costs nothing."""

    def take(self, event: StreamEvent) -> None:
        if isinstance(event, Retrying):
            self.call = replace(self.call, remarks=(*self.call.remarks, Notice(f"Retried: {event.why}")))
            self.unsent_until = time.perf_counter() + event.seconds
        elif isinstance(event, UsageSeen):
            self.usage, self.cost = event.usage, event.cost
        else:
            if self.call.first_token_seconds is None:
                self.call = replace(self.call, first_token_seconds=time.perf_counter() - self.started)
            if isinstance(event, Finished):
                self.finished, self.usage, self.cost = event, event.usage, event.cost
            else:
                (self.text if isinstance(event, TextDelta) else self.reasoning).append(event.text)

    def so_far(self) -> Call:
        call, text, reasoning = self.call, "".join(self.text), "".join(self.reasoning)
        reply = self.finished.message if self.finished else Message.of("assistant", text) if text else None
        call = replace(
            call,
            reply=reply and replace(reply, call_id=call.id, at=call.at),
            reasoning=reasoning,
            tokens=self.finished.tokens if self.finished else (),
            seconds=time.perf_counter() - self.started,
        )
        if self.finished and self.usage and self.usage.input:
            call = replace(call, usage=self.usage, standing="reported" if call.live else "simulated")
        else:
            # A provider bills a reply that was cut short, but never says for how much.
            arguments = "".join(c.name + c.arguments for c in reply.tool_calls) if reply else ""
            output = counter_for(call.model, call.correction).text(reasoning + text + arguments)
            known = self.usage or Usage()
            usage = replace(known, input=known.input or call.estimate, output=max(known.output, output))
            call = replace(call, usage=usage)
        if self.cost is not None:
            return replace(call, cost=self.cost, cost_reported=True)
        return replace(call, cost=call.prices.cost(call.usage) if call.prices else None)

    def ended(self) -> Call:
        call = self.so_far()
        if self.finished:
            warning = truncation_in(call) or call.warning or _why_silent(call)
            return replace(call, outcome="complete", stop_reason=self.finished.stop_reason, warning=warning)
        if self.error is None:
            call, accepted = replace(call, outcome="stopped"), time.perf_counter() >= self.unsent_until
        else:
            call = replace(call, outcome="failed", error=str(self.error), fault=self.error.fault)
            accepted = self.error.fault in ("timeout", "cut")
            if isinstance(self.error, ReplyDiscarded):
                call = replace(call, reply=None)
        billed = accepted or self.text or self.reasoning or self.usage
        return call if billed else replace(call, usage=Usage(), cost=Decimal(0))


def failed(call: Call, error: PlaygroundError) -> Call:
    fault = error.fault if isinstance(error, ProviderError) else "request"
    return replace(call, outcome="failed", error=str(error), fault=fault, cost=Decimal(0))


def completed(call: Call, reported: Usage | None, estimate: Usage, seconds: float) -> Call:
    """Billed at the estimate where the server reported no usage."""
    usage = reported or estimate
    return replace(
        call,
        outcome="complete",
        usage=usage,
        standing="reported" if reported else "estimated",
        cost=call.prices.cost(usage) if call.prices else None,
        seconds=seconds,
    )


def _why_silent(call: Call) -> str:
    is_silent = not (call.reply and (call.reply.text or call.reply.tool_calls))
    if not (is_silent and call.live and call.model.is_local and call.purpose == "reply"):
        return ""
    if call.by_source.get("new message"):
        return "The model ended its reply before writing anything."
    return "With no new message, the model took the last reply as its own to finish, and added nothing."
