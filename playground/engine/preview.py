"""The next call as the list stands. `run_turn` sends exactly this, so what is shown is what is sent."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from playground.core.call import RequestFingerprint
from playground.core.context import Context, Source
from playground.core.counter import Counter
from playground.core.document import Passage
from playground.core.errors import OVERFLOW_ADVICE, Notice, ProviderError
from playground.core.model import Model
from playground.core.request import Request
from playground.core.settings import Routing
from playground.core.setup import Setup
from playground.engine.access import Access, Target
from playground.engine.embeddings import NotEmbedded, embedder_for
from playground.engine.fingerprint import continuing
from playground.engine.inputs import (
    as_sendable,
    inputs_for,
    passages_for,
    question_in,
    sendable_notes,
    with_room,
)
from playground.local.process import ModelProcess, local_counter
from playground.memory import AssemblyInputs, Policy, assemble, parse_policy
from playground.pricing import ModelFacts
from playground.store import Chat
from playground.text.framing import frame_passages
from playground.text.wording import counted
from playground.tokens import correction, counter_for, shares_as_read
from playground.tools import offered
from playground.wire import Encoded, encode, messages_sent

_SHORTEST_REPLY = 16
_SEND_LESS: dict[Source, str] = {
    "system": "shorten the system prompt",
    "tool definitions": "switch off some tools",
    "tool calls": "shorten the latest tool calls",
    "tool results": "shorten the latest tool results",
    "parameters": "shorten the output schema",
    "media": "attach fewer or smaller files",
    "facts": "shorten the facts",
    "documents": "send fewer document chunks",
    "history": "unpin or shorten some messages",
    "new message": "shorten the latest message",
}


def remedies(context: Context, policy: Policy, inputs: AssemblyInputs, set_small: bool) -> str:
    """`set_small` says that the window is the user's choice, and not the model's own."""
    window, found, lead = context.window, [], ""
    if window is None or not context.overflow:
        # Only the server knew that it would not fit, so there is no size to aim at.
        change = "Choose a memory policy" if policy.size is None else "Lower the memory policy's size"
        return f"{change}, or lower the reply limit." if _sends_history(context) else "Send less."
    room = window - context.reply_reserve
    if room > 0:
        trimmed = _trimmed(context, policy, inputs, room)
        if not trimmed.overflow:
            found.append(_smaller_policy(policy, room))
        else:
            lead = "No memory policy can make it fit. "
            found.append(_SEND_LESS[max(_SEND_LESS, key=lambda source: trimmed.by_source[source])])
    if (left := window - context.tokens) >= _SHORTEST_REPLY:
        found.append(f"lower the reply limit to {left:,}")
    elif room <= 0:
        found.append("lower the reply limit and send less")
    if set_small:
        found.append("choose a larger window")
    advice = ", or ".join(found)
    return f"{lead}{advice[0].upper()}{advice[1:]}."


def _sends_history(context: Context) -> bool:
    return any(context.by_source[source] for source in ("history", "tool calls", "tool results"))


def _trimmed(context: Context, policy: Policy, inputs: AssemblyInputs, room: int) -> Context:
    smaller = replace(policy, size=room, embed=False) if policy.budget else parse_policy(f"tokens:{room}")
    return assemble(context.conversation, smaller, replace(inputs, embedder=None))


def _smaller_policy(policy: Policy, room: int) -> str:
    if policy.budget:
        return f"lower the memory policy's size to {room:,} tokens"
    verb = "choose" if policy.name == "full" else "change to"
    return f"{verb} the memory policy Token budget, with {room:,} tokens"


TEMPLATE_ADDS_SYSTEM = Notice("The model's template adds system text of its own. Inspect shows it.", "change")


@dataclass(frozen=True)
class Preview:
    context: Context
    target: Target
    setup: Setup
    policy: Policy
    inputs: AssemblyInputs
    correction: float
    passages: tuple[Passage, ...]
    """Those retrieved for this turn without a tool call."""
    fingerprint: RequestFingerprint | None
    live: bool
    remarks: tuple[Notice, ...] = ()

    @property
    def facts(self) -> ModelFacts:
        return self.target.facts

    @property
    def counter(self) -> Counter:
        return self.inputs.counter

    @cached_property
    def request(self) -> Request:
        """All that the model will read, whether or not the provider has stored some of it."""
        return self.setup.request(self.context.messages(), self.context.tools, self.target.model)

    @cached_property
    def encoded(self) -> Encoded:
        return encode(continuing(self.request, self.fingerprint, self.live))

    @cached_property
    def obstacle(self) -> str:
        """Why it cannot be answered, and what would help. Empty if nothing is in the way."""
        if not self.context.items:
            switch = "a role back on under Roles" if self.setup.roles_off else "one on"
            return f"There is nothing to send. Add a message, or switch {switch}."
        return self.context.overflow and self.with_remedies(self.context.overflow)

    def with_remedies(self, overflow: str) -> str:
        advice = remedies(self.context, self.policy, self.inputs, set_small=bool(self.setup.window))
        return overflow.replace(OVERFLOW_ADVICE, advice)

    @property
    def url(self) -> str:
        return self.target.base_url + self.encoded.path


def preview(chat: Chat, access: Access) -> Preview:
    """Spends nothing and changes nothing."""
    return prepare(chat, access, may_spend=False)


def prepare(chat: Chat, access: Access, *, may_spend: bool, turn_id: str = "") -> Preview:
    own = Model.parse(chat.setup.model)
    routing = None if access.direct else chat.workspace.settings().routing
    reason = reason_to_route(question_in(chat.conversation), routing) if routing else ""
    if routing and reason and (cheaper := Model.parse(routing.model)) != own:
        routed = _prepare(chat, access, cheaper, may_spend, turn_id)
        if not routed.context.overflow:
            return replace(routed, remarks=(Notice(reason, "routed"), *routed.remarks))
    return _prepare(chat, access, own, may_spend, turn_id)


def _prepare(chat: Chat, access: Access, model: Model, may_spend: bool, turn_id: str) -> Preview:
    chosen, settings = chat.setup, chat.workspace.settings()
    own, policy = Model.parse(chosen.model), parse_policy(chosen.policy)
    target = access.target(model, settings, own)
    process = (
        access.process(model) if model.is_local and access.live and access.may_call(target.server) else None
    )
    if process:
        target = replace(target, facts=replace(target.facts, window=process.properties.window))
    setup = with_room(chosen, target.facts, offered(chosen, bool(chat.documents)), chat.calls)
    summariser = access.target(Model.parse(setup.summary_model or setup.model), settings, own)
    factor = 1 if process else correction(chat.calls, model)
    counter = local_counter(model) if process else counter_for(model, factor)
    conversation = as_sendable(chat.conversation, setup)
    passages = passages_for(conversation, chat.documents, setup, counter)
    notes = sendable_notes(chat.notes, setup)
    inputs = replace(
        inputs_for(setup, counter, target.facts, summariser.facts, notes, bool(chat.documents)),
        documents="" if passages is None else frame_passages(passages),
        embedder=embedder_for(chat, access, may_spend, turn_id) if policy.embed else None,
    )
    remarks: tuple[Notice, ...] = ()
    if setup is not chosen:
        raised = f"The reply limit is raised to {setup.reply_reserve:,}, to leave room for reasoning."
        remarks = (Notice(raised, "routine"),)
    try:
        context = assemble(conversation, policy, inputs)
    except NotEmbedded:
        context = assemble(conversation, replace(policy, embed=False), replace(inputs, embedder=None))
        remarks += (
            Notice("Embeddings are fetched on sending, so the turns retrieved may differ from these."),
        )
    if context.by_source["reasoning"]:
        context = _with_reasoning_sent(
            context, setup.request(context.messages(), context.tools, model), counter
        )
    if process and context.items:
        if not context.by_source["system"] and (added := local_counter(model).own_system):
            context = replace(context, by_source={**context.by_source, "system": added})
            remarks += (TEMPLATE_ADDS_SYSTEM,)
        context = _as_counted_by(process, context, setup.request(context.messages(), context.tools, model))
    return Preview(
        context, target, setup, policy, inputs, factor, passages or (), chat.fingerprint, access.live, remarks
    )


def _as_counted_by(process: ModelProcess, context: Context, request: Request) -> Context:
    """What else a template adds is put down to the system text, and what it omits to the history."""
    try:
        with process.watched():
            total = process.server.input_tokens(encode(request).body)
    except ProviderError:  # The template refuses this list, as the call will then say.
        return replace(context, exact=False)
    by_source, caveats = dict(context.by_source), context.caveats
    if context.tools and not process.properties.shows_tools:
        by_source["tool definitions"] = 0
        caveats += (Notice("This model's template has no place for tools, so it never sees them."),)
    rest = total - sum(by_source.values())
    by_source["system" if rest > 0 else "history"] += rest
    if min(by_source.values()) < 0:
        by_source = dict.fromkeys(by_source, 0) | {"history": total}
    return replace(context, by_source=by_source, exact=True, caveats=caveats)


def _with_reasoning_sent(context: Context, request: Request, counter: Counter) -> Context:
    """Only the encoder knows which reasoning it drops, as it must once the text before it has changed."""
    tokens = sum(shares.get("reasoning", 0) for shares in shares_as_read(messages_sent(request), counter))
    return replace(context, by_source={**context.by_source, "reasoning": tokens})


_WORD = re.compile(r"[\u3400-\u9fff]{1,2}|[^\s\u3400-\u9fff]+")
_DEMANDING = re.compile(
    r"```|\b(?:why|explain|analy[sz]e|compare|design|debug|prove|refactor|implement|write|plan)\b"
    r"|step by step|为什么|解释|分析|比较|设计|证明|实现|写",
    re.IGNORECASE,
)


def reason_to_route(question: str, routing: Routing) -> str:
    """Why this turn may go to the cheaper model; empty if it may not."""
    words = len(_WORD.findall(question))
    if not 0 < words <= routing.max_words or _DEMANDING.search(question):
        return ""
    return (
        f"Routed to {routing.model}: the message has {counted(words, 'word')} "
        f"(the limit is {routing.max_words}) and asks for no code, writing or reasoning."
    )
