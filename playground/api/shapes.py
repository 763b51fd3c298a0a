"""The shapes in which programs hold their messages. What is to be sent goes back in the one that came."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, takewhile
from typing import Any

from playground import wire
from playground.core.context import Context
from playground.core.errors import InputError
from playground.core.extra import Extra
from playground.core.message import Message
from playground.core.model import Model, ProtocolName
from playground.core.request import Request, Tool
from playground.text.loose_json import first, label
from playground.wire.extras import IMPORTED, has_state, with_stamp, without_state

Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Fate:
    """What became of one message."""

    fate: str
    """`whole`, `retrieved`, `masked`, `summarised` or `dropped`."""
    why: str
    """A short phrase for people. Its wording may change."""
    score: float | None = None
    """For a retrieved turn, from 0 to 1, where the best match is 1."""


@dataclass(frozen=True, slots=True)
class Applied:
    messages: list[Any]
    """What to send, in the shape that you passed. A message that is sent as it is, is your own object."""
    tokens: int
    """The whole prompt, tool definitions included."""
    exact: bool
    """False if `tokens` is an estimate."""
    by_source: dict[str, int]
    fates: list[Fate] = field(repr=False)
    """One for each message that you passed, in order."""
    notes: list[Json] = field(repr=False)
    """Summaries and facts, as JSON values. Pass them to the next call, so that they are not made again."""
    over_budget: str = ""
    """Says by how much, if what must always be sent is more than the budget."""
    _write_request: Callable[[], Json] = field(default=dict, repr=False, compare=False)

    @property
    def request(self) -> Json:
        """The whole body in the model's own protocol, with the tools and the cache's markers."""
        return self._write_request()


KEYS: dict[ProtocolName, tuple[str, str]] = {
    "openai-chat": ("", "messages"),
    "anthropic": ("system", "messages"),
    "openai-responses": ("instructions", "input"),
    "gemini": ("systemInstruction", "contents"),
}
"""Where a body holds its instructions apart, and its messages."""


class ChatMessages:
    """Chat Completions messages, which are ours one for one."""

    def __init__(self, own: list[Any], plain: list[Any], tools: list[Any]) -> None:
        self._own, self._plain = own, plain
        self.messages: Sequence[Message] = wire.read_messages(plain)
        self.tools: tuple[Tool, ...] = wire.read_tools(tools)
        self.places: Sequence[Sequence[int]] = [(at,) for at in range(len(own))]
        """For each of the caller's messages, where it is among ours."""

        self.signed = {at for at, each in enumerate(plain) if _without_thinking(_fields_of(own[at], each))}
        """Where Claude's thinking stands."""
        self.extra: Extra | None = None

    def write(self, context: Context, stale: Collection[int]) -> list[Any]:
        written = []
        for item in context.items:
            if not (item.message or item.stand_ins or stale):
                written += self._own[item.start : item.stop]
            elif item.start == item.stop:
                written.append(self._new(wire.write_messages(context.messages_of(item))[0]))
            else:
                for at, sent in enumerate(context.messages_of(item), item.start):
                    changes = self._changes(at, sent)
                    message = self._copy(at, changes) if changes else self._own[at]
                    written.append(self._unsigned(message, at) if at in stale else message)
        return written

    def _changes(self, at: int, sent: Message) -> Json:
        before, original = self._plain[at], self.messages[at]
        if sent.digest == original.digest:
            return {}
        written = wire.write_messages([sent])[0]
        if sent.tool_calls != original.tool_calls:
            return {"tool_calls": written["tool_calls"]}
        key = next((key for key in before if str(key).lower() == "content"), "content")
        joined = sent.text.removesuffix(original.text)
        if (
            isinstance(before.get(key), list)
            and sent.text.endswith(original.text)
            and sent.media == original.media
        ):
            return {key: [{"type": "text", "text": joined}, *before[key]]}
        return {key: written["content"]}

    def _unsigned(self, message: Any, at: int) -> Any:
        fields = _fields_of(message, message if isinstance(message, dict) else self._plain[at])
        changes = _without_thinking(fields)
        if _is_langchain(message):
            return message.model_copy(update=changes)
        return {
            key: value for key, value in (fields | changes).items() if value is not None or key == "content"
        }

    def _new(self, message: Json) -> Any:
        return message

    def _copy(self, at: int, changes: Json) -> Any:
        return {**self._plain[at], **changes}


class LangChainMessages(ChatMessages):
    """They are converted by LangChain itself, which a caller who has them has installed."""

    def __init__(self, own: list[Any], tools: list[Any]) -> None:
        from langchain_core.messages import convert_to_openai_messages
        from langchain_core.utils.function_calling import convert_to_openai_tool

        try:
            plain, definitions = convert_to_openai_messages(own), list(map(convert_to_openai_tool, tools))
        except (ValueError, NotImplementedError) as error:
            raise InputError(f"LangChain cannot convert these messages or tools: {error}") from None
        if len(plain) != len(own):
            raise InputError("A LangChain message holds tool results as blocks. Make each a ToolMessage.")
        super().__init__(own, plain, definitions)

    def _new(self, message: Json) -> Any:
        from langchain_core.messages import convert_to_messages

        return convert_to_messages([message])[0]

    def _copy(self, at: int, changes: Json) -> Any:
        converted = self._new(super()._copy(at, changes))
        if not _is_langchain(self._own[at]):
            return converted
        return self._own[at].model_copy(update={name: getattr(converted, name) for name in changes})


class ProtocolMessages:
    """Another protocol's messages or items. One may be several of ours, or a piece of one.

    What is sent is written as the app would write it, which also drops reasoning that is no longer valid.
    """

    def __init__(self, protocol: ProtocolName, own: list[Any], body: Json, model: Model) -> None:
        self._key = KEYS[protocol][1]
        self._own, self._plain = own, body[self._key]
        request = wire.decode_request(protocol, body | {"model": model.name}, imported=True)
        self._request = request
        self.messages, self.tools = request.messages, request.tools
        self._apart = {name: value for name, value in body.items() if name == KEYS[protocol][0]}
        self.signed = {
            at for at, each in enumerate(self.messages) if protocol == "anthropic" and has_state(each)
        }
        self.extra = request.parameters.extra
        """It holds the provider's own tools."""

    @cached_property
    def places(self) -> list[list[int]]:
        parts = (at for at, message in enumerate(self.messages) for _ in message.parts)
        self._take(parts, self._apart | {self._key: []})
        return [self._take(parts, {self._key: [each]}) for each in self._plain]

    def _take(self, parts: Iterator[int], body: Json) -> list[int]:
        """Read alone, a piece of the body gives as many parts as it does within the whole."""
        read = wire.decode_request(self._request.model.protocol, body, imported=True).messages
        return sorted(set(islice(parts, sum(len(each.parts) for each in read)))) or [len(self.messages) - 1]

    def write(self, context: Context, stale: Collection[int]) -> list[Any]:
        if not self._own:
            return []
        request: Request = replace(self._request, messages=sendable(context, self.signed, stale))
        own: dict[str, list[Any]] = {}
        for each, plain in zip(self._own, self._plain, strict=True):
            own.setdefault(_canonical(plain), []).append(each)
        written = [
            same.pop(0) if (same := own.get(_canonical(each))) else each
            for each in wire.unstreamed_body(request)[self._key]
        ]
        # Anthropic's body holds opening system messages apart, but this caller keeps them in the list.
        is_instruction = (label(each, "role").lower() in ("system", "developer") for each in self._plain)
        leading = range(len(list(takewhile(bool, is_instruction))))
        return [self._own[at] for at in leading if self._key == "messages"] + written


def sendable(context: Context, signed: Collection[int], stale: Collection[int]) -> tuple[Message, ...]:
    """Its messages, with Claude's thinking left out where it is stale, and marked as valid elsewhere."""
    messages = []
    for item in context.items:
        for at, message in enumerate(context.messages_of(item), item.start):
            if at in signed and item.start < item.stop:
                message = without_state(message) if at in stale else with_stamp(message, IMPORTED)
            messages.append(message)
    return tuple(messages)


def _fields_of(own: Any, plain: Any) -> Json:
    return {"content": own.content} if _is_langchain(own) else plain if isinstance(plain, dict) else {}


def _without_thinking(fields: Json) -> Json:
    """The fields to change. LangChain keeps Claude's thinking in the content, and gateways beside it."""

    def is_signed(block: object) -> bool:
        return isinstance(block, dict) and (
            block.get("type") in ("thinking", "redacted_thinking")
            or bool(block.get("type") == "reasoning" and first(block, "extras/signature"))
            or first(block, "value/type") == "redacted_thinking"
            or label(block, "format").startswith("anthropic")
        )

    changes: Json = {}
    for name in ("content", "thinking_blocks", "reasoning_details"):
        if isinstance(blocks := fields.get(name), list) and any(map(is_signed, blocks)):
            changes[name] = [each for each in blocks if not is_signed(each)] or (
                "" if name == "content" else None
            )
    return changes


def shape_of(
    own: list[Any], system: Any, tools: list[Any], model: Model, protocol: ProtocolName | None = None
) -> ChatMessages | ProtocolMessages:
    if any(map(_is_langchain, own)):
        if system:
            raise InputError("With LangChain messages, put a SystemMessage first in place of system=.")
        return LangChainMessages(own, tools)
    plain, tools = _plain(own), _plain(tools)
    apart: ProtocolName = "anthropic" if model.protocol == "anthropic" else "openai-responses"
    has_own_tools = any(label(each, "type") not in ("", "function", "custom") for each in tools)
    protocol = (
        protocol or wire.protocol_of(plain, tools) or (apart if system or has_own_tools else "openai-chat")
    )
    if protocol == "openai-chat":
        if system:
            raise InputError(
                "With Chat Completions messages, put a system message first in place of system=."
            )
        return ChatMessages(own, plain, tools)
    keys = KEYS[protocol]
    body = {keys[1]: plain, "tools": tools} | ({keys[0]: _plain(system)} if system else {})
    return ProtocolMessages(protocol, own, body, model)


def _is_langchain(message: object) -> bool:
    return any(kind.__module__.startswith("langchain_core.") for kind in type(message).__mro__)


def _plain(value: Any, depth: int = 3) -> Any:
    """SDK objects as JSON values, also where a reply's blocks were appended as a message's content."""
    if hasattr(value, "model_dump"):
        return value.model_dump(exclude_none=True)
    if depth and isinstance(value, list):
        return [_plain(each, depth - 1) for each in value]
    if depth and isinstance(value, dict) and isinstance(value.get("content"), list):
        return value | {"content": _plain(value["content"], depth - 1)}
    return value


def _canonical(value: object) -> str:
    return json.dumps(value, sort_keys=True, default=str)
