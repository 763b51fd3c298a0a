"""A Request: what one call asks of a model, before any protocol gives it a shape."""

import json
from dataclasses import dataclass
from typing import Any

from playground.core.message import Message
from playground.core.model import Model


@dataclass(frozen=True, slots=True)
class Tool:
    """A tool's definition, which is sent with every call that offers it."""

    name: str
    description: str = ""
    parameters: str = '{"type": "object", "properties": {}}'
    """A JSON Schema, as JSON."""
    strict: bool | None = None

    @property
    def schema(self) -> Any:
        return json.loads(self.parameters)


@dataclass(frozen=True, slots=True)
class Request:
    model: Model
    messages: tuple[Message, ...]
    tools: tuple[Tool, ...] = ()
    reply_limit: int | None = None
    temperature: float | None = None
    cache_control: bool = False
    """Opts in to Anthropic's prompt cache."""
    store: bool = False
    """Asks a Responses server to keep the transcript."""
    previous_response_id: str = ""
    """The stored transcript that `messages` continue."""
