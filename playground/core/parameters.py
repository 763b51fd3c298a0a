"""Parameters: everything in a request besides its messages and tools, in no protocol's words."""

import json
from dataclasses import dataclass, fields
from typing import Literal, get_args

from playground.core.errors import InputError
from playground.core.extra import Extra
from playground.core.ranges import check_ranges

Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
EFFORTS: tuple[Effort, ...] = get_args(Effort)
CacheLifetime = Literal["5m", "30m", "1h", "12h", "24h"]
CACHE_LIFETIMES: tuple[CacheLifetime, ...] = get_args(CacheLifetime)
TOOL_MODES = ("auto", "none", "required")
DEFAULT_REPLY_LIMIT = 1024


@dataclass(frozen=True, slots=True, kw_only=True)
class Parameters:
    """A field at its default is not sent, which leaves the choice to the provider."""

    reply_limit: int | None = None
    """The most tokens in a reply, reasoning included."""
    temperature: float | None = None
    top_p: float | None = None
    stop: tuple[str, ...] = ()
    seed: int | None = None
    effort: Effort | None = None
    """How hard the model reasons."""
    thinking_budget: int | None = None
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
        check_ranges(self)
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
