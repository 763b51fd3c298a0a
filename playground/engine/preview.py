"""The next call as the list stands. `run_turn` sends exactly this, so what is shown is what is sent."""

from dataclasses import dataclass, replace
from functools import cached_property

from playground.core.call import Trail
from playground.core.context import Context
from playground.core.conversation import Conversation
from playground.core.counter import Counter
from playground.core.document import Passage
from playground.core.framing import frame_passages
from playground.core.model import Model
from playground.core.request import Request
from playground.core.setup import Setup
from playground.engine.access import Access, Target
from playground.engine.embeddings import NotEmbedded, embedder_for
from playground.engine.redaction import as_sendable, is_redacting
from playground.engine.routing import reason_to_route
from playground.engine.trail import continuing
from playground.guards import redact
from playground.memory import Given, Policy, assemble, parse_policy
from playground.pricing import ModelFacts
from playground.store import Chat
from playground.tokens import correction, counter_for
from playground.tools import find_passages, offered
from playground.wire import Encoded, encode


@dataclass(frozen=True)
class Preview:
    context: Context
    target: Target
    setup: Setup
    policy: Policy
    given: Given
    correction: float
    passages: tuple[Passage, ...]
    """Those retrieved for this turn without a tool call."""
    trail: Trail | None
    live: bool
    remarks: tuple[str, ...] = ()

    @property
    def facts(self) -> ModelFacts:
        return self.target.facts

    @property
    def counter(self) -> Counter:
        return self.given.counter

    @cached_property
    def request(self) -> Request:
        """All that the model will read, whether or not the provider has stored some of it."""
        protocol = self.target.model.protocol
        return Request(
            self.target.model,
            self.context.messages(),
            self.context.tools,
            self.setup.reply_limit,
            self.setup.temperature,
            cache_control=self.setup.cache_control and protocol == "anthropic",
            store=self.setup.stored_transcript and protocol == "openai-responses",
        )

    @cached_property
    def encoded(self) -> Encoded:
        return encode(continuing(self.request, self.trail, self.live))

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
            return replace(routed, remarks=(reason, *routed.remarks))
    return _prepare(chat, access, own, may_spend, turn_id)


def question_in(conversation: Conversation) -> str:
    """The user message that awaits an answer, perhaps behind some tool rounds; empty if none does."""
    for message in reversed(conversation):
        if message.enabled and message.role == "user":
            return message.text
        if message.enabled and message.role == "assistant" and not message.tool_calls:
            break
    return ""


def search_documents(chat: Chat, query: str, counter: Counter) -> tuple[Passage, ...]:
    passages = find_passages(chat.documents, query, chat.setup.documents, counter)
    if is_redacting(chat.setup):
        return tuple(
            replace(passage, document=redact(passage.document), text=redact(passage.text))
            for passage in passages
        )
    return tuple(passages)


def _prepare(chat: Chat, access: Access, model: Model, may_spend: bool, turn_id: str) -> Preview:
    setup, settings = chat.setup, chat.workspace.settings()
    own, policy = Model.parse(setup.model), parse_policy(setup.policy)
    target = access.target(model, settings, own)
    summariser = access.target(Model.parse(setup.summary_model or setup.model), settings, own)
    factor = correction(chat.calls, model)
    counter = counter_for(model, factor)
    conversation = as_sendable(chat.conversation, setup)
    clean = redact if is_redacting(setup) else str

    question = question_in(chat.conversation) if chat.documents and not setup.documents.as_tool else ""
    passages = search_documents(chat, question, counter) if question else ()
    given = Given(
        counter,
        tools=tuple(
            replace(tool, description=clean(tool.description), parameters=clean(tool.parameters))
            for tool in offered(setup, bool(chat.documents))
        ),
        notes=tuple(replace(note, text=redact(note.text)) for note in chat.notes)
        if is_redacting(setup)
        else tuple(chat.notes),
        roles_off=setup.roles_off,
        window=setup.window or target.facts.window,
        reply_reserve=setup.reply_limit,
        rules=clean(setup.documents.rules),
        documents=frame_passages(passages) if question else "",
        summary_prompt=setup.summary_prompt,
        summary_window=summariser.facts.window,
        embedder=embedder_for(chat, access, may_spend, turn_id) if policy.embed else None,
    )
    remarks: tuple[str, ...] = ()
    try:
        context = assemble(conversation, policy, given)
    except NotEmbedded:
        context = assemble(conversation, replace(policy, embed=False), replace(given, embedder=None))
        remarks = ("Embeddings are fetched on sending, so the turns retrieved may differ from these.",)
    return Preview(context, target, setup, policy, given, factor, passages, chat.trail, access.live, remarks)
