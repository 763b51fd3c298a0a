"""What goes into a request besides the conversation. Chat and Compare both take it from here."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import dropwhile, islice

from playground.core.conversation import Conversation
from playground.core.counter import Counter
from playground.core.document import Document, Passage
from playground.core.message import Message
from playground.core.note import Note
from playground.core.setup import Setup
from playground.engine.reasoning import with_room
from playground.engine.redaction import is_redacting
from playground.guards import redact
from playground.memory import AssemblyInputs
from playground.pricing import ModelFacts, cache_prices
from playground.tools import find_passages, offered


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
