"""What goes into a request besides the conversation. Chat and Compare both take it from here.

When the `pii` guard redacts, policies see a redacted twin of the conversation. That keeps budgets and
counts true to what is sent, and means that no summary is ever made from the original text.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import dropwhile, islice

from playground.core.call import Call
from playground.core.conversation import Conversation
from playground.core.counter import Counter
from playground.core.document import Document, Passage
from playground.core.message import Message
from playground.core.model import Model
from playground.core.note import Note
from playground.core.request import DEFAULT_REPLY_LIMIT, Tool
from playground.core.setup import Setup
from playground.guards import redact, redact_message
from playground.memory import AssemblyInputs
from playground.pricing import ModelFacts, cache_prices
from playground.tokens import counter_for
from playground.tools import find_passages, offered
from playground.wire import USUAL_REASONING, reasoning_tokens


def is_redacting(setup: Setup) -> bool:
    return any(guard.name == "pii" and guard.action == "redact" for guard in setup.guards)


def as_sendable(conversation: Conversation, setup: Setup) -> Conversation:
    if not is_redacting(setup):
        return conversation
    return conversation.derive(_Twin, _Twin).conversation.upto(len(conversation))


def sendable_notes(notes: Iterable[Note], setup: Setup) -> tuple[Note, ...]:
    """A Note may have been typed, or made before the guard was switched on."""
    if not is_redacting(setup):
        return tuple(notes)
    return tuple(replace(note, text=redact(note.text)) for note in notes)


class _Twin:
    def __init__(self) -> None:
        self.conversation = Conversation()

    def add(self, message: Message) -> None:
        self.conversation = self.conversation.append(redact_message(message))


_CALLS_RECALLED = 20


@dataclass(frozen=True, slots=True)
class Reasoning:
    text: str
    """Empty where the provider bills for reasoning that it does not show."""
    tokens: int
    estimated: bool
    """The tokens are our count of the text, since the provider gave none."""
    cost: Decimal | None
    """A part of the Call's cost, not an addition to it. None where the price is unknown."""


def reasoning_of(call: Call) -> Reasoning | None:
    if not has_reasoned(call):
        return None
    usage = call.usage
    tokens = usage.reasoning or counter_for(call.model, call.correction).text(call.reasoning)
    tokens = min(tokens, usage.output or tokens)
    cost = call.prices.rates_for(usage.input).output * tokens / 1_000_000 if call.prices else None
    return Reasoning(call.reasoning, tokens, not usage.reasoning, cost)


def has_reasoned(call: Call) -> bool:
    return bool(call.reasoning or call.usage.reasoning)


def room_needed(setup: Setup, model: Model, tools: tuple[Tool, ...] = (), calls: Sequence[Call] = ()) -> int:
    """Tokens to allow for reasoning. A model that the table does not know is judged by its latest `calls`."""
    tokens = reasoning_tokens(setup.request((), tools, model))
    if tokens is None:
        seen = any(call.model == model and has_reasoned(call) for call in calls[-_CALLS_RECALLED:])
        return USUAL_REASONING if seen else 0
    return tokens


def with_room(setup: Setup, facts: ModelFacts, tools: tuple[Tool, ...], calls: Sequence[Call] = ()) -> Setup:
    """Raises the default reply limit for a model that reasons, to at most a quarter of the window."""
    if not setup.room_for_reasoning or setup.reply_limit != DEFAULT_REPLY_LIMIT:
        return setup
    limit = DEFAULT_REPLY_LIMIT + room_needed(setup, facts.model, tools, calls)
    if window := setup.window or facts.window:
        limit = min(limit, window // 4)
    return replace(setup, reply_limit=limit) if limit > DEFAULT_REPLY_LIMIT else setup


def inputs_for(
    setup: Setup,
    counter: Counter,
    model: ModelFacts,
    summariser: ModelFacts,
    notes: Sequence[Note],
    has_documents: bool,
) -> AssemblyInputs:
    """All that `assemble` needs but the passages, which depend on the turn, and an embedder.

    `notes` is not copied, so a caller can add to it.
    """
    tools, rules = offered(setup, has_documents), setup.documents.rules
    if is_redacting(setup):
        tools = tuple(
            replace(tool, description=redact(tool.description), parameters=redact(tool.parameters))
            for tool in tools
        )
        rules = redact(rules)
    return AssemblyInputs(
        counter,
        tools=tools,
        notes=notes,
        roles_off=setup.roles_off,
        window=setup.window or model.window,
        reply_reserve=with_room(setup, model, tools).reply_reserve,
        rules=rules,
        summary_prompt=setup.summary_prompt,
        summary_window=summariser.window,
        parameters=counter.parameters(setup.parameters, bool(tools)),
        cache_prices=cache_prices(model.model),
    )


def passages_for(
    conversation: Conversation, documents: Sequence[Document], setup: Setup, counter: Counter
) -> tuple[Passage, ...] | None:
    """Those retrieved without a tool call. None if no search is made, as against one that finds nothing."""
    question = question_in(conversation) if documents and not setup.documents.as_tool else ""
    if not question:
        return None
    spoken = (each for each in reversed(conversation) if each.enabled and each.role in ("user", "assistant"))
    earlier = islice(dropwhile(lambda each: each.role != "user", spoken), 1, None)
    return search_documents(documents, question, setup, counter, earlier)


def search_documents(
    documents: Sequence[Document], query: str, setup: Setup, counter: Counter, earlier: Iterable[Message] = ()
) -> tuple[Passage, ...]:
    passages = find_passages(documents, query, setup.documents, counter, earlier)
    if is_redacting(setup):
        return tuple(
            replace(passage, document=redact(passage.document), text=redact(passage.text))
            for passage in passages
        )
    return tuple(passages)


def question_in(conversation: Conversation) -> str:
    """The user message that awaits an answer, perhaps behind some tool rounds; empty if none does."""
    for message in reversed(conversation):
        if message.enabled and message.role == "user":
            return message.text
        if message.enabled and message.role == "assistant" and not message.tool_calls:
            break
    return ""
