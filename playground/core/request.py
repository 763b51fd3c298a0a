"""A Request: what one call asks of a model, before any protocol gives it a shape."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from playground.core.extra import Extra
from playground.core.message import Message
from playground.core.model import Model
from playground.core.parameters import Parameters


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
