"""A Setup: the choices that one conversation is sent with. It is stored and exported with it.

Keys, server addresses and the switch from the mock to a real model are not here, so that
opening someone's file can never spend money or send a key anywhere.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

from playground.core.message import Message, Role
from playground.core.model import DEFAULT_MODEL, Model
from playground.core.ranges import MOST_TOKENS, Range
from playground.core.request import DEFAULT_REPLY_LIMIT, PARAMETER_NAMES, Parameters, Request, Tool

GuardAction = Literal["flag", "redact", "block"]
MockFault = Literal["none", "key", "rate", "server", "timeout", "cut", "stream-error", "no-usage", "truncate"]


@dataclass(frozen=True, slots=True)
class CustomTool:
    tool: Tool
    result: str | None = None
    """None if an MCP server gives the result, or else it is typed when the call arrives."""
    enabled: bool = True


@dataclass(frozen=True, slots=True)
class ToolSetup:
    builtin: tuple[str, ...] = ()
    custom: tuple[CustomTool, ...] = ()
    max_rounds: Annotated[int, Range(0, 100)] = 5
    check_permission: bool = True
    """Whether `lookup_order` checks in code whose order it is."""


@dataclass(frozen=True, slots=True)
class DocumentSetup:
    as_tool: bool = False
    """Offer search as a tool, instead of searching on every turn."""
    chunk_tokens: Annotated[int, Range(1, MOST_TOKENS)] = 200
    chunks: Annotated[int, Range(0, 1000)] = 3
    budget: Annotated[int, Range(0, MOST_TOKENS)] = 800
    rules_name: str = ""
    rules: str = ""
    """A rules file, sent as standing system text."""


@dataclass(frozen=True, slots=True)
class GuardSetup:
    name: str
    action: GuardAction
    fallback: str = ""
    """The reply shown when it blocks; empty for the guard's own."""
    judge: str = ""
    """A model that decides in place of the rules."""
    topic: str = ""
    pattern: str = ""
    schema: str = ""
    retries: Annotated[int, Range(0, 10)] = 1


@dataclass(frozen=True, slots=True)
class MockSetup:
    """How the mock server behaves. What it says still comes from the request alone."""

    length: Literal["short", "medium", "long"] = "short"
    words_per_second: Annotated[float, Range(1, 1_000_000, or_zero=True)] = 60
    """0 for an instant reply."""
    gullible: bool = False
    fault: MockFault = "none"
    endless_tools: bool = False
    """It calls a tool again after every result."""


@dataclass(frozen=True, slots=True)
class Setup(Parameters):
    """The Parameters of its requests, and the choices that shape them but are not sent."""

    model: str = DEFAULT_MODEL
    policy: str = "full"
    roles_off: tuple[Role, ...] = ()
    window: Annotated[int | None, Range(1, MOST_TOKENS)] = None
    """A window set small for a demonstration; None for the model's own."""
    reply_limit: Annotated[int | None, Range(1, MOST_TOKENS)] = field(
        default=DEFAULT_REPLY_LIMIT, kw_only=True
    )
    room_for_reasoning: bool = field(default=True, kw_only=True)
    """Whether the default reply limit grows for a model that reasons. False where it was asked for."""
    summary_model: str = ""
    """Empty for the conversation's own."""
    summary_prompt: str = ""
    """Empty for the built-in one."""
    tools: ToolSetup = ToolSetup()
    documents: DocumentSetup = DocumentSetup()
    guards: tuple[GuardSetup, ...] = ()
    mock: MockSetup = MockSetup()

    @property
    def parameters(self) -> Parameters:
        return Parameters(**{name: getattr(self, name) for name in PARAMETER_NAMES})

    def with_parameters(self, parameters: Parameters) -> "Setup":
        return replace(self, **{name: getattr(parameters, name) for name in PARAMETER_NAMES})

    def request(
        self, messages: Iterable[Message], tools: tuple[Tool, ...] = (), model: Model | None = None
    ) -> Request:
        """The one place where a Request to send is made. `model` takes the place of the Setup's own."""
        model = model or Model.parse(self.model)
        stored = self.stored_transcript and model.protocol == "openai-responses"
        parameters = replace(self.parameters, stored_transcript=stored)
        return Request(model, tuple(messages), tools, parameters)
