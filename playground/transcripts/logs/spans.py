"""Model calls as traced spans, whose attributes follow one of several conventions."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from playground.text.loose_json import Json, as_list, as_text, first, label, money, objects_in, unquoted
from playground.transcripts.logs.bodies import LoggedBody, holds_messages, read_body
from playground.transcripts.logs.builder import recorded_call
from playground.transcripts.logs.linking import Exchange
from playground.transcripts.logs.log import Log, Place
from playground.transcripts.logs.messages import is_message, read_instructions, read_tools
from playground.transcripts.logs.replies import read_reply
from playground.transcripts.logs.usage import read_usage

_OPERATIONS = ("chat", "text_completion", "generate_content", "completion", "call_llm", "responses")
_INPUTS = ("gen_ai.input.messages", "llm.input_messages", "gen_ai.prompt", "ai.prompt.messages")
_OUTPUTS = ("gen_ai.output.messages", "llm.output_messages", "gen_ai.completion")
_RAW_INPUTS = ("input.value", "gcp.vertex.agent.llm_request", "langfuse.observation.input")
_RAW_OUTPUTS = ("output.value", "gcp.vertex.agent.llm_response", "langfuse.observation.output")
_LISTS = ("messages", "input", "contents", "prompt")
_SYSTEMS = ("gen_ai.system_instructions", "output.value/instructions")
_TOOLS = ("gen_ai.tool.definitions", "llm.tools", "llm.request.functions", "ai.prompt.tools")
_USAGES = ("gen_ai.usage", "llm.token_count", "ai.usage", "llm.usage")
_MODELS = ("gen_ai.response.model", "llm.model_name", "ai.response.model", "gen_ai.request.model")
_COSTS = ("operation.cost", "gen_ai.usage.cost", "llm.cost.total", "gen_ai.cost.total_cost")
_WRAPPERS = ("message", "message_content", "tool_call", "tool", "json_schema")
"""OpenInference puts each entry of a list under a key that only names its kind."""


@dataclass(eq=False)
class TraceSpan:
    id: str
    parent: str
    trace: str
    place: Place
    is_tool: bool = False
    exchange: Exchange | None = None
    facts: dict[str, Any] = field(default_factory=dict)
    """What is known of its call so far, for `recorded_call`."""

    def read(self, attributes: Json, log: Log, start: float | None, end: float | None, error: str) -> None:
        request = _request(attributes, log)
        raw = read_reply(first(attributes, *_RAW_OUTPUTS))
        listed = read_reply(_first_tree(attributes, _OUTPUTS) or _written_apart(attributes))
        message = (raw.message if raw.id else None) or listed.message or raw.message
        counts = {key: value for name in _USAGES[::-1] for key, value in _under(attributes, name).items()}
        tools = _first_tree(attributes, _TOOLS) or first(
            attributes, "model_request_parameters/function_tools", "llm.invocation_parameters/tools"
        )
        self.facts = {
            "tools": request.tools or log.pool.tools(read_tools(tools)),
            "parameters": request.parameters,
            "model_name": raw.model or label(attributes, *_MODELS) or request.model,
            "protocol": request.protocol if request.body else None,
            "body": request.body,
            "usage": raw.usage or read_usage(counts, cache_apart=False) or listed.usage,
            "cost": money(first(attributes, *_COSTS)),
            "at": start,
            "seconds": end - start if start and end else None,
            "error": error or label(attributes, "error.type"),
            "place": str(self.place),
        }
        self.exchange = Exchange(
            request.sent,
            log.pool.said(message) if message else None,
            recorded_call(),
            session=label(attributes, "session.id", "gen_ai.conversation.id") or self.trace,
            reply_id=label(attributes, "gen_ai.response.id", "ai.response.id") or raw.id,
            previous_reply_id=label(attributes, "input.value/previous_response_id"),
        )


def is_model_call(attributes: Json) -> bool:
    """An agent's span may pass too, by the usage that it sums. `add_calls` leaves it out."""
    if kind := label(attributes, "openinference.span.kind"):
        return kind.upper() == "LLM"
    if operation := label(attributes, "gen_ai.operation.name", "llm.request.type"):
        return operation.lower() in _OPERATIONS
    if "embed" in label(attributes, "ai.operationId"):
        return False
    return any(key.startswith((*_INPUTS, *_USAGES)) for key in attributes)


def add_calls(spans: list[TraceSpan], log: Log) -> None:
    """Frameworks wrap a call in spans that repeat or sum it, so only the innermost is one."""
    known = {(span.trace, span.id): span for span in spans}
    inner: dict[TraceSpan, list[TraceSpan]] = defaultdict(list)
    above: dict[TraceSpan, TraceSpan | None] = {}
    for span in known.values():
        if span.exchange and (outer := _wrapper(span, known, above)):
            inner[outer].append(span)
    for outer, wrapped in inner.items():
        if len(wrapped) == 1:
            _fill_in(wrapped[0], outer)
    for span in known.values():
        if span.exchange and span not in inner:
            span.exchange.call = recorded_call(**span.facts)
            log.add(span.exchange)


def _wrapper(
    span: TraceSpan, known: dict[tuple[str, str], TraceSpan], above: dict[TraceSpan, TraceSpan | None]
) -> TraceSpan | None:
    """The nearest span around it that looks like a call. What a tool calls is a call of its own."""
    path: dict[TraceSpan, None] = {span: None}
    outer = known.get((span.trace, span.parent))
    while outer and not (outer.exchange or outer.is_tool or outer in path or outer in above):
        path[outer] = None
        outer = known.get((outer.trace, outer.parent))
    if outer and not outer.exchange:
        outer = above.get(outer)
    above |= dict.fromkeys(path, outer)
    return None if outer is span else outer


def _fill_in(inner: TraceSpan, outer: TraceSpan) -> None:
    assert inner.exchange and outer.exchange
    inner.exchange.sent = inner.exchange.sent or outer.exchange.sent
    inner.exchange.reply = inner.exchange.reply or outer.exchange.reply
    for name in ("usage", "cost", "model_name", "tools"):
        inner.facts[name] = inner.facts[name] or outer.facts[name]


def _request(attributes: Json, log: Log) -> LoggedBody:
    """The body as it was sent is best, then the convention's messages, then whatever was the input."""
    raw = unquoted(first(attributes, *_RAW_INPUTS))
    if isinstance(raw, dict) and "model" in raw and "config" not in raw and holds_messages(raw):
        return read_body(raw, log.pool)
    given = _first_tree(attributes, _INPUTS) or first(raw, *_LISTS) or first(attributes, "llm.prompts") or raw
    given = unquoted(given)
    while isinstance(given, list) and len(given) == 1 and isinstance(given[0], list):
        given = given[0]
    entries = as_list(given) or ([given if is_message(given) else as_text(given)] if given else [])
    # LangChain's tracer lists the tools' definitions after the messages.
    tools = [each["content"] for each in objects_in(entries) if _is_definition(each)]
    sent = log.pool.listed(entries[: len(entries) - len(tools)]).said
    if not any(each.message.is_instruction for each in sent):
        system = first(attributes, *_SYSTEMS) or first(raw, "system", "config/system_instruction")
        sent = [*map(log.pool.said, read_instructions(system)), *sent]
    return LoggedBody(sent, log.pool.tools(read_tools(tools or first(raw, "tools", "config/tools"))))


def _is_definition(entry: Json) -> bool:
    content = entry.get("content")
    return (
        entry.get("role") == "tool"
        and isinstance(content, dict)
        and bool(first(content, "function/name", "input_schema"))
    )


def _written_apart(attributes: Json) -> Json | None:
    """The AI SDK keeps a reply's text and its tool calls in two attributes."""
    text = first(attributes, "ai.response.text", "ai.response.object")
    calls = first(attributes, "ai.response.toolCalls")
    return {"role": "assistant", "content": text, "tool_calls": calls} if text or calls else None


def _under(attributes: Json, name: str) -> Json:
    return {key[len(name) + 1 :]: value for key, value in attributes.items() if key.startswith(f"{name}.")}


def _first_tree(attributes: Json, names: tuple[str, ...]) -> Any:
    return next(filter(None, (_tree(attributes, name) for name in names)), None)


def _tree(attributes: Json, name: str) -> Any:
    """An attribute's value, also where it is flattened into keys such as `name.0.role`."""
    if whole := attributes.get(name):
        return unquoted(whole)
    root: Json = {}
    for key, value in _under(attributes, name).items():
        *path, last = key.split(".")
        node = root
        for step in path:
            if not isinstance(node.get(step), dict):
                node[step] = {}
            node = node[step]
        node[last] = value
    return as_list(_unflattened(root))


def _unflattened(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    if numbered := [key for key in node if key.isdecimal() and len(key) < 10]:
        return [_unflattened(node[key]) for key in sorted(numbered, key=int)]
    if len(node) == 1 and (key := next(iter(node))) in _WRAPPERS:
        return _unflattened(node[key])
    fields = {key: _unflattened(value) for key, value in node.items()}
    # Some instrumentations write a list of parts as JSON in place of the text.
    parts = as_list(fields.get("content"))
    is_listed = parts and all(
        label(part, "type") in ("text", "image_url", "tool_use", "tool_result") for part in parts
    )
    return fields | {"content": parts} if is_listed else fields
