"""A log repeats a message in every later request. The Pool reads it once and holds it once."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from playground import wire
from playground.core.errors import InputError
from playground.core.message import Message
from playground.core.model import Model, ProtocolName
from playground.core.request import Request, Tool
from playground.text.loose_json import Json, as_object, label, unquoted
from playground.transcripts.logs.messages import read_turn, renumbered, turns

_spell = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


@dataclass(frozen=True, slots=True, eq=False)
class Said:
    """A message that has no place in a conversation yet."""

    message: Message
    key: int
    """Equal where the words are: a reply keeps its key when it is sent back without its reasoning."""


@dataclass(frozen=True, slots=True)
class Listed:
    """A request's list of messages."""

    entries: list[Any]
    """As they were written."""
    said: list[Said]
    cache_marks: list[Any]


class Pool:
    def __init__(self) -> None:
        self.faults: list[str] = []
        """Why parts of the request in hand could not be read. Its call was still made, and billed."""
        self._turns: dict[tuple[bytes, ProtocolName | None], Listed] = {}
        self._values: dict[bytes, Any] = {}
        self._heads: dict[tuple[bytes, ProtocolName, str], Request] = {}
        self._tools: dict[tuple[Tool, ...], tuple[Tool, ...]] = {}
        self._said: dict[Message, Said] = {}
        self._keys: dict[tuple[object, ...], int] = {}

    def shared(self, value: Any) -> Any:
        """The first value seen that is written as this one is."""
        return self._values.setdefault(_fingerprint(value), value)

    def head(self, protocol: ProtocolName, body: Json, path: str) -> Request:
        """Reads a body whose list of messages is empty, for its system prompt, tools and parameters."""
        if (key := (_fingerprint(body), protocol, path)) not in self._heads:
            try:
                request = wire.decode_request(protocol, body, path, imported=True)
            except InputError as error:
                request = Request(Model("compatible", label(body, "model")), ())
                self.faults.append(str(error))
            messages = tuple(self.said(message).message for message in request.messages)
            self._heads[key] = replace(request, messages=messages, tools=self.tools(request.tools))
        return self._heads[key]

    def tools(self, tools: tuple[Tool, ...]) -> tuple[Tool, ...]:
        return self._tools.setdefault(tools, tools)

    def said(self, message: Message) -> Said:
        if (known := self._said.get(message)) is None:
            calls = tuple((call.name, _arguments(call.arguments)) for call in message.tool_calls)
            result = message.tool_result
            words = (message.role, message.text.strip(), calls, result and result.call_id, message.media)
            known = self._said[message] = Said(message, self._keys.setdefault(words, len(self._keys)))
        return known

    def listed(self, entries: Iterable[Any], protocol: ProtocolName | None = None) -> Listed:
        whole = Listed([], [], [])
        for turn in turns(entries):
            key = (_fingerprint(turn), protocol)
            if (known := self._turns.get(key)) is None:
                marks: list[Any] = []
                try:
                    messages = read_turn([_unmarked(entry, marks) for entry in turn], protocol)
                except InputError as error:
                    messages = []
                    self.faults.append(renumbered(error, len(whole.entries) + 1))
                known = self._turns[key] = Listed(turn, [self.said(each) for each in messages], marks)
            whole.entries.extend(known.entries)
            whole.said.extend(known.said)
            whole.cache_marks.extend(known.cache_marks)
        return whole


def _fingerprint(value: Any) -> bytes:
    return hashlib.blake2b(_spell(value).encode(), digest_size=16).digest()


def _arguments(text: str) -> str:
    return json.dumps(unquoted(text), sort_keys=True)


def _unmarked(entry: Any, marks: list[Any]) -> Any:
    """A cache breakpoint moves on with each request, so it is the request's and not the message's."""
    if not isinstance(entry, dict):
        return entry
    if "cache_control" in entry:
        marks += [entry["cache_control"]] if as_object(entry["cache_control"]) else []
        entry = {key: value for key, value in entry.items() if key != "cache_control"}
    if isinstance(entry.get("content"), list):
        entry = entry | {"content": [_unmarked(block, marks) for block in entry["content"]]}
    return entry
