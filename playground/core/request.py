"""A Request and its Parameters: what one call asks of a model, before any protocol gives it a shape."""

import json
import re
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, Literal, get_args

from playground.core.errors import InputError
from playground.core.extra import Extra
from playground.core.message import Message
from playground.core.model import Model
from playground.core.ranges import MOST_TOKENS, Range, range_faults

Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
EFFORTS: tuple[Effort, ...] = get_args(Effort)
CacheLifetime = Literal["5m", "30m", "1h", "12h", "24h"]
CACHE_LIFETIMES: tuple[CacheLifetime, ...] = get_args(CacheLifetime)
TOOL_MODES = ("auto", "none", "required")
DEFAULT_REPLY_LIMIT = 1024


@dataclass(frozen=True, slots=True, kw_only=True)
class Parameters:
    """A field at its default is not sent, which leaves the choice to the provider."""

    reply_limit: Annotated[int | None, Range(1, MOST_TOKENS)] = None
    """The most tokens in a reply, reasoning included."""
    temperature: Annotated[float | None, Range(0, 2)] = None
    top_p: Annotated[float | None, Range(0, 1)] = None
    stop: tuple[str, ...] = ()
    seed: Annotated[int | None, Range(-(2**63), 2**63 - 1)] = None
    logprobs: Annotated[int | None, Range(0, 20)] = None
    """Asks for the probability of each token of the reply, with this many alternatives."""
    effort: Effort | None = None
    """How hard the model reasons."""
    thinking_budget: Annotated[int | None, Range(0, MOST_TOKENS)] = None
    """Tokens of reasoning, for models that take a number in place of an effort. 0 switches it off."""
    output_schema: str = ""
    """A JSON Schema that the reply must follow, as JSON."""
    tool_choice: str = ""
    """One of TOOL_MODES, or the name of the tool that must be called."""
    cache_control: bool = False
    """Marks cache breakpoints, for a model that takes them. Claude caches nothing without them."""
    cache_lifetime: CacheLifetime | None = None
    stored_transcript: bool = False
    """Asks a Responses server to keep the transcript."""
    extra: Extra | None = None
    """One protocol's other keys. Tools that the provider runs itself are here, under `tools`."""

    @property
    def reply_reserve(self) -> int:
        """The room that is left in the window for the reply."""
        return self.reply_limit or DEFAULT_REPLY_LIMIT

    def check(self) -> None:
        """Refuses a value that no model would take."""
        for place, fault in range_faults(self):
            raise InputError(f"{place} {fault}.")
        for name, choices in (("effort", EFFORTS), ("cache_lifetime", CACHE_LIFETIMES)):
            if getattr(self, name) not in (None, *choices):
                raise InputError(f"{name} should be one of {', '.join(choices)}.")
        if self.output_schema and not _is_object(self.output_schema):
            raise InputError('output_schema should be a JSON Schema, such as {"type": "object"}.')
        if self.extra and not _is_object(self.extra.data):
            raise InputError('extra should be a JSON object, such as {"top_k": 40}.')


PARAMETER_NAMES = tuple(field.name for field in fields(Parameters))


def _is_object(text: str) -> bool:
    try:
        value = json.loads(text)
        json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError):
        return False
    return isinstance(value, dict)


@dataclass(frozen=True, slots=True)
class Tool:
    """A tool's definition, which is sent with every call that offers it."""

    name: str
    description: str = ""
    parameters: str = '{"type": "object", "properties": {}}'
    """A JSON Schema, as JSON."""
    strict: bool | None = None
    extra: Extra | None = field(default=None, repr=False)

    @property
    def schema(self) -> Any:
        return json.loads(self.parameters)


@dataclass(frozen=True, slots=True)
class Request:
    model: Model
    messages: tuple[Message, ...]
    tools: tuple[Tool, ...] = ()
    parameters: Parameters = field(default_factory=Parameters)
    previous_response_id: str = ""
    """The stored transcript that `messages` continue."""


def as_tool_name(name: str) -> str:
    """An app's own name for a tool, such as `web.run`, in the letters that the protocols allow."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", name[:64])
