"""Counts a request the way its model's provider does: the text, and what is wrapped around it."""

import json
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from playground.core.counter import Counter, ParameterCount
from playground.core.errors import Notice
from playground.core.extra import kept_for
from playground.core.media import Media
from playground.core.message import Attachment, Message, ProviderBlock, ProviderState, Text, ToolCall
from playground.core.model import Model
from playground.core.request import Parameters, Request, Tool
from playground.core.sources import SOURCES, Source, source_of
from playground.families import Counting, Family, family_of
from playground.tokens.definitions import as_json, as_namespace, compact, shown_schema
from playground.tokens.media import caveat_for, image_tokens, text_tokens
from playground.tokens.vocabulary import count

_PROVIDERS_TOOLS = ("tools", "web_search_options", "mcp_servers")
_STORED_CONTEXT = ("previous_response_id", "conversation", "prompt", "cachedContent", "cached_content")
_NOT_READ_IN_A_BLOCK = ("type", "id", "tool_use_id", "call_id", "status")
_REMEMBERED = 20_000


class FamilyCounter:
    def __init__(self, model: Model, family: Family, correction: float = 1) -> None:
        self.model, self.family, self.rules, self.correction = model, family, family.counting, correction
        self.key: Hashable = (model.provider, self.rules, family.media_counting, family.media, correction)
        self.priming = self.rules.priming if self.rules.exact else self._corrected(self.rules.priming)
        self.keeps_reasoning = self.rules.keeps_reasoning
        self._calls: dict[str, int] = {}
        """The tokens of each message's calls, whose JSON is slow to write out again."""

    def text(self, text: str) -> int:
        tokens = self._count(text)
        return tokens if self.rules.exact else self._corrected(tokens)

    def message(self, message: Message) -> int:
        if len(message.parts) == 1 and type(message.parts[0]) is Text:
            return self._own(message)
        return sum(self.shares(message).values())

    def shares(self, message: Message) -> Mapping[Source, int]:
        shares = {source_of(message): self._own(message)}
        if message.media:
            shares["media"] = self._corrected(sum(map(self._media, message.media)))
        # A reply that calls no tool ends its turn, so a model that forgets never reads its reasoning again.
        if message.role == "assistant" and (self.keeps_reasoning or message.tool_calls):
            states = (p for p in message.parts if isinstance(p, ProviderState) and p.is_for(self.model))
            if reasoning := sum(_reasoning(state, self.rules) for state in states):
                shares["reasoning"] = self._corrected(reasoning)
        return shares

    def tool(self, tool: Tool) -> int:
        if kept_for(self.model.protocol, tool.extra).get("defer_loading"):
            return 0
        return self._corrected(_definition(tool, self.rules))

    def tools(self, tools: Sequence[Tool], with_system: bool) -> int:
        return _definitions(self, tuple(tools), with_system) if tools else 0

    def wrapping(self, with_system: bool) -> int:
        rules = self.rules
        shell = self._count(as_namespace(())) if rules.definitions == "namespace" else 0
        return self._corrected(shell + (rules.tools_with_system if with_system else rules.tools_alone))

    def parameters(self, parameters: Parameters, with_tools: bool) -> ParameterCount:
        rules, family, tokens = self.rules, self.family, 0.0
        if parameters.output_schema and rules.schema_scale:
            shown = shown_schema(parameters.output_schema, rules.definitions == "namespace")
            tokens += rules.with_schema + rules.schema_scale * count(shown, rules.vocabulary)
        asked = parameters.thinking_budget or (
            parameters.effort not in (None, "none") and not family.takes_effort
        )
        if asked and family.takes_budget:
            tokens += rules.with_thinking
        elif with_tools and family.forced_tool_choice and parameters.tool_choice not in ("", "auto", "none"):
            tokens += rules.with_forced_call
        others, caveats = kept_for(self.model.protocol, parameters.extra), []
        if any(others.get(name) not in (None, []) for name in _PROVIDERS_TOOLS):
            caveats.append(
                Notice("Tools that the provider defines or runs itself are not counted.", "uncounted")
            )
        if any(others.get(name) for name in _STORED_CONTEXT):
            caveats.append(Notice("Context that the provider has stored is not counted.", "uncounted"))
        exact = not (tokens or caveats or parameters.output_schema or others.get("response_format"))
        return ParameterCount(self._corrected(round(tokens)), exact, tuple(caveats))

    def is_exact(self, message: Message) -> bool:
        return (
            self.rules.exact
            and message.role in ("system", "user", "assistant")
            and not message.name
            and len(message.parts) == 1
            and isinstance(message.parts[0], Text)
            and bool(message.text)
        )

    def caveats(self, message: Message) -> tuple[Notice, ...]:
        found: list[Notice | None] = []
        for part in message.parts:
            if isinstance(part, Media) and (part.form not in ("image", "pdf") or self._reads(part)):
                found.append(caveat_for(part, self.family.media_counting))
            elif isinstance(part, ProviderBlock) and part.protocol == self.model.protocol:
                found.append(Notice(f"Only the readable text of {part.name[:40]} is counted.", "uncounted"))
        return tuple(filter(None, found)) if found else ()

    def _own(self, message: Message) -> int:
        """All but its media and reasoning."""
        rules = self.rules
        tokens = rules.per_message + self._count(message.text)
        if message.name:
            tokens += rules.per_name + self._count(message.name)
        if calls := message.tool_calls:
            if (known := self._calls.get(message.digest)) is None:
                if len(self._calls) > _REMEMBERED:
                    self._calls.clear()
                known = self._calls[message.digest] = sum(map(self._call, calls))
            tokens += known
            if len(calls) > 1:
                tokens += rules.parallel + rules.per_parallel_call * len(calls)
        elif message.role == "assistant":
            tokens += rules.per_reply
        for part in message.parts:
            if isinstance(part, ProviderBlock) and part.protocol == self.model.protocol:
                tokens += self._count(_readable(part))
        return tokens if self.correction == 1 or self.is_exact(message) else self._corrected(tokens)

    def _call(self, call: ToolCall) -> int:
        # The name heads the result too. It is counted here because a result need not carry it.
        name = self._count(f"functions.{call.name}")
        return self.rules.per_call + 2 * name + self._count(compact(call.arguments))

    def _reads(self, media: Media) -> bool:
        return self.family.maker == "other" or media.form in self.family.media

    def _media(self, media: Media) -> int:
        rules = self.family.media_counting
        if media.form not in ("image", "pdf"):
            return round(text_tokens(media) * self.rules.scale)
        if not self._reads(media):
            return self._count(Attachment(media.form, media.name).placeholder)
        if media.form == "image":
            return image_tokens(media, rules)
        text = round(text_tokens(media) * self.rules.scale) if rules.pdf_text else 0
        return text + rules.per_page * max(1, media.pages)

    def _count(self, text: str) -> int:
        return round(count(text, self.rules.vocabulary) * self.rules.scale)

    def _corrected(self, tokens: int) -> int:
        return round(tokens * self.correction)


def _definition(tool: Tool, rules: Counting) -> int:
    if rules.definitions == "namespace":
        return count(as_namespace([tool]), rules.vocabulary) - count(as_namespace([]), rules.vocabulary)
    return round(count(as_json(tool), rules.vocabulary) * rules.definition_scale)


@lru_cache(maxsize=256)
def _definitions(counter: FamilyCounter, tools: tuple[Tool, ...], with_system: bool) -> int:
    return counter.wrapping(with_system) + sum(map(counter.tool, tools))


@lru_cache(maxsize=4096)
def _reasoning(state: ProviderState, rules: Counting) -> int:
    """What can be read is often only a summary. The whole is then judged by the length of its encryption."""
    readable = count(state.reasoning, rules.vocabulary) * rules.scale
    return round(max(readable, (state.sealed - rules.empty_seal) * rules.seal_scale))


@lru_cache(maxsize=256)
def _readable(block: ProviderBlock) -> str:
    """Its strings, without ids and what is encrypted or encoded, which has no spaces in it."""
    found: list[str] = []
    with suppress(ValueError, RecursionError):
        json.loads(
            block.data,
            object_pairs_hook=lambda pairs: found.extend(
                value
                for key, value in pairs
                if isinstance(value, str)
                and key not in _NOT_READ_IN_A_BLOCK
                and (len(value) < 200 or " " in value)
            ),
        )
    return "\n".join(found)


@lru_cache(maxsize=256)
def counter_for(model: Model, correction: float = 1) -> Counter:
    """The model's counter. `correction` scales its estimates, and leaves its exact counts alone."""
    return FamilyCounter(model, family_of(model), correction)


def shares_as_read(messages: Sequence[Message], counter: Counter) -> list[Mapping[Source, int]]:
    """Each message's tokens where it stands: some models pass over the reasoning of earlier turns."""
    shares = list(map(counter.shares, messages))
    if not counter.keeps_reasoning:
        turn = next((at for at in reversed(range(len(messages))) if messages[at].role == "user"), 0)
        shares[:turn] = ({s: n for s, n in each.items() if s != "reasoning"} for each in shares[:turn])
    return shares


def count_by_source(request: Request, counter: Counter) -> dict[Source, int]:
    """A request does not say which text is new, a summary or a document, so all of that is history."""
    by_source = dict.fromkeys(SOURCES, 0)
    for shares in shares_as_read(request.messages, counter):
        for source, tokens in shares.items():
            by_source[source] += tokens
    with_system = any(message.is_instruction for message in request.messages)
    by_source["tool definitions"] += counter.tools(request.tools, with_system)
    by_source["parameters"] += counter.parameters(request.parameters, bool(request.tools)).tokens
    by_source["history"] += counter.priming
    return by_source


def count_request(request: Request, counter: Counter) -> int:
    return sum(count_by_source(request, counter).values())


def is_exact(request: Request, counter: Counter) -> bool:
    return (
        not request.tools
        and counter.parameters(request.parameters, False).exact
        and all(map(counter.is_exact, request.messages))
    )


def caveats_in(request: Request, counter: Counter) -> tuple[Notice, ...]:
    found = [caveat for message in request.messages for caveat in counter.caveats(message)]
    return tuple(dict.fromkeys((*found, *counter.parameters(request.parameters, False).caveats)))
