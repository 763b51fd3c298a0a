"""Builds a Transcript from a log that tells it in order, each message once. Each reply in it was a Call."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import lru_cache
from typing import Any

from playground.core.billing import Charges, Usage
from playground.core.call import Call, HeldRequest
from playground.core.conversation import Conversation
from playground.core.message import Message, new_id, well_formed
from playground.core.model import UNKNOWN_MODEL, Model
from playground.text.secrets import mask_secrets
from playground.transcripts.file_setup import kept_parameters, own_model
from playground.transcripts.transcript import Transcript
from playground.wire.reading import Linker

_LONGEST_ERROR = 500
_own_model = lru_cache(maxsize=256)(own_model)


def recorded_call(
    *,
    reply: Message | None = None,
    model: Model | None = None,
    usage: Usage | None = None,
    cost: Decimal | None = None,
    simulated: bool = False,
    at: float | None = None,
    seconds: float | None = None,
    error: str = "",
    id: str = "",
    **request: Any,
) -> Call:
    """A Call with what its log says, and no more. `request` holds the fields of its HeldRequest.

    Its standing is `estimated` where the log has no usage. `simulated` says that our mock answered.
    """
    held = HeldRequest(**request)
    return Call(
        "",
        "",
        "reply",
        model or _own_model(held.model_name, held.protocol) or UNKNOWN_MODEL,
        not simulated,
        "",
        {},
        exact=False,
        outcome="failed" if error else "complete",
        reply=reply,
        # A provider's error may quote the key that it refused.
        error=error and mask_secrets(well_formed(error[: 10 * _LONGEST_ERROR]))[:_LONGEST_ERROR],
        usage=usage or Usage(),
        standing="estimated" if usage is None else "reported",
        cost=cost,
        cost_reported=cost is not None,
        seconds=seconds,
        at=at or 0,
        id=id or new_id(),
        request=held,
    )


def _made_on_the_way(call: Call) -> Iterator[Call]:
    """The provider's own calls, such as a compaction. A cost that the log recorded includes them."""
    charges = call.usage.charges
    for kind, name, usage in charges.others if charges and not call.cost_reported else ():
        made = recorded_call(
            model=None if name else call.model,
            model_name=name or call.request.model_name,
            usage=replace(usage, charges=Charges(charges.tier) if charges and not name else None),
            simulated=not call.live,
            at=call.at,
            place=f"{call.request.place}, its {kind}",
        )
        yield replace(made, purpose="summary" if kind == "compaction" else "completion")


def placed(message: Message, linker: Linker, at: float | None) -> Message:
    """The message with an id of its own. Its text is not copied."""
    return replace(message, parts=linker.parts_of(message), id=new_id(), at=at, call_id="")


@dataclass(frozen=True, slots=True)
class Moment:
    """Where a conversation stood, to go back or to branch from."""

    context: Conversation = field(default_factory=Conversation)
    """What the next call would be sent."""
    messages: Conversation = field(default_factory=Conversation)
    last_call: str = ""


@dataclass(eq=False)
class TranscriptBuilder:
    title: str = ""
    key: str = ""
    """The log's own id for it, which a subagent gives as its `parent`."""
    parent: str = ""
    now: Moment = field(default_factory=Moment)
    calls: list[Call] = field(default_factory=list)
    stated_usage: Usage | None = None
    stated_cost: Decimal | None = None
    linker: Linker = field(default_factory=Linker)

    def add(self, message: Message, at: float | None = None) -> None:
        self._append(placed(message, self.linker, at), self.now.last_call)

    def keep(self, message: Message) -> None:
        """Puts a message that was already said back into the context."""
        self.now = replace(self.now, context=self.now.context.append(message))

    def add_or_keep(self, message: Message, said: dict[str, Message], at: float | None) -> None:
        """For a history that the log writes out again. `said` holds the earlier messages by digest."""
        if message.digest in said:
            self.keep(said.pop(message.digest))
        else:
            self.add(message, at)

    def call(self, reply: Message | None, at: float | None, **facts: Any) -> None:
        """Records that the context so far was sent. `facts` are for `recorded_call`."""
        call_id = new_id()
        reply = reply and replace(placed(reply, self.linker, at), call_id=call_id)
        now = self.now
        self.calls.append(
            recorded_call(
                messages=now.context, reply=reply, at=at, id=call_id, follows=now.last_call, **facts
            )
        )
        if reply:
            self._append(reply, call_id)

    def instruct(self, system: Message) -> None:
        """From here on, calls open with this system prompt."""
        context, messages = self.now.context, self.now.messages
        if context and context[0].digest == system.digest:
            return
        had_one = bool(context) and context[0].is_instruction
        if not (messages and messages[0].is_instruction):
            messages = messages.splice(0, 0, [system])
        self.now = replace(self.now, context=context.splice(0, had_one, [system]), messages=messages)

    def compact(self, kept: list[Message]) -> None:
        """From here on, calls are sent `kept` in place of all that came before."""
        self.now = replace(self.now, context=Conversation(kept))

    def state_totals(self, usage: Usage | None, cost: Decimal | None) -> None:
        """A log's totals are used only where none of its calls has figures of its own."""
        self.stated_usage = usage if all(call.standing == "estimated" for call in self.calls) else None
        self.stated_cost = None if any(call.cost for call in self.calls) else cost

    def built(self, parent: int | None) -> Transcript:
        """With the model that answered most often, and the tools and parameters of its last call."""
        replies = {message.call_id for message in self.now.messages}
        calls = [call for call in self.calls if call.id in replies] or self.calls
        ((name, _),) = Counter(call.request.model_name for call in calls).most_common(1)
        last = next(call for call in reversed(calls) if call.request.model_name == name)
        if last.model not in (UNKNOWN_MODEL, _own_model(name, last.request.protocol)):
            name = str(last.model)
        parameters, unused = kept_parameters(last.request.parameters)
        return Transcript(
            self.title,
            self.now.messages,
            last.request.tools,
            name,
            parameters=parameters,
            unused=unused,
            protocol=last.request.protocol,
            calls=tuple(each for call in self.calls for each in (call, *_made_on_the_way(call))),
            parent=parent,
            stated_usage=self.stated_usage,
            stated_cost=self.stated_cost,
        )

    def _append(self, message: Message, last_call: str) -> None:
        self.now = Moment(self.now.context.append(message), self.now.messages.append(message), last_call)
