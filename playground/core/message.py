"""A Message: a role, the parts it is made of, and whether it is on and pinned."""

import hashlib
import json
import os
import random
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal, get_args

from playground.core.errors import InputError
from playground.core.extra import Extra
from playground.core.media import Media
from playground.core.model import Model, ProtocolName

Role = Literal["system", "developer", "user", "assistant", "tool"]
ROLES: tuple[Role, ...] = get_args(Role)
MAX_MESSAGE_CHARACTERS = 500_000
_READABLE = ("thinking", "reasoning", "reasoning_content", "text", "summary")
_SEALED = ("signature", "thoughtSignature", "thought_signature", "encrypted_content", "data")

_SERVER_CALLS = ("server_tool_use", "mcp_tool_use", "mcp_approval_request")

_ids = random.Random()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_ids.seed)  # Or every forked worker would make the same ids.


def new_id() -> str:
    """A name for a stored thing. It is unique, not secret."""
    return f"{_ids.getrandbits(64):016x}"


def well_formed(text: str) -> str:
    """Replaces half a surrogate pair, which JSON can spell and UTF-8 cannot."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def check_size(text: str) -> str:
    """Returns the text of one message, or refuses it for its length."""
    if len(text) > MAX_MESSAGE_CHARACTERS:
        raise InputError(
            f"This message is {len(text):,} characters and the limit is {MAX_MESSAGE_CHARACTERS:,}. "
            "Shorten it, or split it into several messages."
        )
    return text


@dataclass(frozen=True, slots=True)
class Text:
    text: str
    extra: Extra | None = field(default=None, repr=False, compare=False)
    kind: Literal["text"] = field(default="text", repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", well_formed(self.text))


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """JSON as the model wrote it, which may be broken."""
    extra: Extra | None = field(default=None, repr=False, compare=False)
    kind: Literal["tool_call"] = field(default="tool_call", repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "arguments", well_formed(self.arguments))


@dataclass(frozen=True, slots=True)
class ToolResult:
    """The first part of a message whose role is `tool`. Any parts after it are inside the result."""

    call_id: str
    content: str
    name: str = ""
    is_error: bool = False
    extra: Extra | None = field(default=None, repr=False, compare=False)
    kind: Literal["tool_result"] = field(default="tool_result", repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "content", well_formed(self.content))


@dataclass(frozen=True, slots=True)
class Attachment:
    """Stands for an image or a file whose bytes we do not have. It is sent as its placeholder."""

    media: str = "image"
    name: str = ""
    kind: Literal["attachment"] = field(default="attachment", repr=False)

    @property
    def placeholder(self) -> str:
        return f"[{self.media} not included{': ' + self.name if self.name else ''}]"


@dataclass(frozen=True, slots=True)
class ProviderState:
    """Reasoning, or a signature on it, that a provider needs back and only that provider can read."""

    provider: str
    """Or the protocol, for state from a file that does not say who served it."""
    data: str
    """JSON, replayed verbatim."""
    prefix: str = ""
    """A digest of the request that produced it, for providers that tie it to what came before."""
    kind: Literal["provider_state"] = field(default="provider_state", repr=False)

    def is_for(self, model: Model) -> bool:
        """Whether it is sent to `model`. OpenAI's own Chat Completions takes none."""
        return self.provider == model.provider or (
            self.provider == model.protocol and model.provider != "openai"
        )

    @property
    def reasoning(self) -> str:
        """What can be read of it."""
        return "\n".join(self._strings(_READABLE))

    @property
    def sealed(self) -> int:
        """How many of its characters are signatures and encrypted reasoning."""
        return sum(map(len, self._strings(_SEALED)))

    def _strings(self, keys: tuple[str, ...]) -> list[str]:
        found: list[str] = []
        with suppress(ValueError, RecursionError):
            json.loads(
                self.data,
                object_pairs_hook=lambda pairs: found.extend(
                    value for key, value in pairs if key in keys and value and isinstance(value, str)
                ),
            )
        return found


@dataclass(frozen=True, slots=True)
class ProviderBlock:
    """A block that we have no part for, such as a provider's own web search. Only its protocol gets it."""

    protocol: ProtocolName
    name: str
    """Its type, for naming it where it is left out."""
    data: str
    """JSON, sent verbatim."""
    kind: Literal["provider_block"] = field(default="provider_block", repr=False)


Part = Text | ToolCall | ToolResult | Attachment | Media | ProviderState | ProviderBlock


@dataclass(frozen=True)
class Message:
    role: Role
    parts: tuple[Part, ...]
    name: str = ""
    """The speaker's name, where the protocol has a field for it."""
    enabled: bool = True
    pinned: bool = False
    id: str = field(default_factory=new_id, compare=False)
    """Survives edits and moves."""
    at: float | None = field(default=None, compare=False)
    """When it was written, in Unix seconds."""
    call_id: str = field(default="", compare=False)
    """The Call that produced it, if a model wrote it here."""
    extra: Extra | None = field(default=None, repr=False, compare=False)

    @classmethod
    def of(cls, role: Role, text: str, *, pinned: bool = False, at: float | None = None) -> "Message":
        """A message of plain text. A tool message made this way answers no call yet."""
        part = ToolResult("", text) if role == "tool" else Text(text)
        return cls(role, (part,), pinned=pinned, at=at)

    @cached_property
    def text(self) -> str:
        """What a reader sees: text, placeholders and tool output, but not tool calls or Media."""
        return "\n".join(text for part in self.parts if (text := _visible(part)))

    @cached_property
    def digest(self) -> str:
        """Equal for two messages exactly when they would be sent alike.

        Digests are stored, so they must outlive changes to the parts: a new field with a default
        changes none, but renaming a field or changing its default needs a migration.
        """
        content = _CANONICAL.encode((self.role, self.name, self.parts))
        return hashlib.blake2b(content.encode(), digest_size=10).hexdigest()

    @cached_property
    def tool_calls(self) -> tuple[ToolCall, ...]:
        return tuple(part for part in self.parts if isinstance(part, ToolCall))

    @cached_property
    def media(self) -> tuple[Media, ...]:
        return tuple(part for part in self.parts if isinstance(part, Media))

    @cached_property
    def reasoning(self) -> str:
        """The readable reasoning that is sent again with it."""
        return "\n".join(text for p in self.parts if isinstance(p, ProviderState) and (text := p.reasoning))

    @property
    def tool_result(self) -> ToolResult | None:
        return next((part for part in self.parts if isinstance(part, ToolResult)), None)

    @property
    def has_content(self) -> bool:
        """Whether it holds more than blank text and provider state."""
        return bool(self.text.strip()) or any(
            isinstance(p, ToolCall | Media | ProviderBlock) for p in self.parts
        )

    @cached_property
    def is_compaction(self) -> bool:
        """Whether it holds a provider's own summary of what came before it."""
        blocks = (part for part in self.parts if isinstance(part, ProviderBlock))
        summaries = (_fields(each.data) for each in blocks if each.name.startswith("compaction"))
        return any(each.get("content") or each.get("encrypted_content") for each in summaries)

    @cached_property
    def server_calls(self) -> tuple[frozenset[str], frozenset[str]]:
        """Calls to a provider's own tools: those that it leaves open, and earlier ones that it takes up."""
        opened, closed, named = set[str](), set[str](), set[str]()
        for part in self.parts:
            if isinstance(part, ToolCall) and part.extra and "tool_id" in part.extra.data:
                named.add(str(_fields(part.extra.values.get("caller")).get("tool_id")))
            elif isinstance(part, ProviderBlock) and self.role != "tool":
                block = _fields(part.data)
                if part.name.startswith(_SERVER_CALLS):
                    opened.add(str(block.get("id")))
                closed.update(
                    str(block[key]) for key in ("tool_use_id", "approval_request_id") if block.get(key)
                )
        return frozenset(opened - closed), frozenset((closed | named) - opened)

    @property
    def is_instruction(self) -> bool:
        return self.role in ("system", "developer")

    def with_text(self, text: str) -> "Message":
        """The same message saying something else. Only its provider state no longer applies."""
        if text == self.text:
            return self
        kept = tuple(part for part in self.parts if isinstance(part, ToolCall | Media | ProviderBlock))
        if result := self.tool_result:
            return replace(self, parts=(replace(result, content=text), *kept))
        return replace(self, parts=((Text(text),) if text or not kept else ()) + kept)

    def without_media(self) -> "Message":
        """The same message with a short placeholder for each image or file."""
        if not self.media:
            return self
        parts = (Attachment(p.form, p.name) if isinstance(p, Media) else p for p in self.parts)
        return replace(self, parts=tuple(parts))


def _fields(value: object) -> dict[str, Any]:
    """Those of an object, which may be written as JSON. Anything else has none."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    return value if isinstance(value, dict) else {}


def _visible(part: Part) -> str:
    if isinstance(part, Text):
        return part.text
    if isinstance(part, ToolResult):
        return part.content
    return part.placeholder if isinstance(part, Attachment) else ""


def _canonical(value: Any) -> object:
    """A part as its kind and the compared fields that are not at their defaults, and bytes as their hash."""
    if isinstance(value, bytes):
        return hashlib.sha256(value).hexdigest()
    return {
        one.name: getattr(value, one.name)
        for one in fields(value)
        if one.name == "kind" or (one.compare and getattr(value, one.name) != one.default)
    }


_CANONICAL = json.JSONEncoder(default=_canonical, sort_keys=True, separators=(",", ":"))
