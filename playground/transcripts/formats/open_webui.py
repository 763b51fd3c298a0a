"""Open WebUI's export: a tree under `chat.history`, with reasoning and tools embedded as HTML."""

import html
import json
import re
from collections.abc import Iterator
from typing import Any

from playground import wire
from playground.core.conversation import Conversation
from playground.core.message import Attachment, Message, Part, Text, ToolCall, ToolResult
from playground.text.loose_json import an_object, as_text, objects
from playground.transcripts.chat_exports import Node, current_branch, split_at_results
from playground.transcripts.fields import read_role, read_time, text_of_blocks
from playground.transcripts.transcript import JsonFormat, Transcript

_DETAILS = re.compile(r'<details type="(reasoning|tool_calls|code_interpreter)"([^<>]*+)>')
_ATTRIBUTE = re.compile(r' (\w++)="([^"]*+)"')


def _recognises(record: dict[str, Any]) -> bool:
    history = record.get("history")
    return isinstance(record.get("chat"), dict) or (isinstance(history, dict) and "messages" in history)


def _read(record: dict[str, Any]) -> Transcript:
    chat = an_object(record.get("chat"), '"chat"') or record
    history = an_object(chat.get("history"), '"history"')
    tree = an_object(history.get("messages"), '"history.messages"')
    if tree:
        nodes = {key: _node(an_object(raw, 'Each of "history.messages"')) for key, raw in tree.items()}
        branch = current_branch(nodes, history.get("currentId"))
    else:
        branch = [_node(raw) for raw in objects(chat.get("messages"), '"messages"')]
    system = as_text(an_object(chat.get("params"), '"params"').get("system") or chat.get("system"))
    messages = [Message.of("system", system)] if system.strip() else []
    for number, node in enumerate(branch, 1):
        messages += _messages(node, f"Message {number}")
    models = chat.get("models")
    model = as_text(models[0]) if isinstance(models, list) and models else ""
    return Transcript(as_text(chat.get("title")), Conversation(wire.linked(messages)), model=model)


def _node(raw: dict[str, Any]) -> Node:
    return Node(raw.get("parentId"), read_time(raw.get("timestamp")), raw)


def _messages(node: Node, place: str) -> list[Message]:
    raw = node.content
    role = read_role(raw.get("role"), place)
    content = text_of_blocks(raw.get("content"))
    if role == "tool":
        return [Message.of(role, content, at=node.at)]
    files = [
        Attachment("image" if file.get("type") == "image" else "file", as_text(file.get("name")))
        for file in objects(raw.get("files"), f'{place}: "files"')
    ]
    # `output` repeats `content`, with the tool calls in full.
    said: list[Part] = [Text(content)]
    if role == "assistant":
        said = list(_from_output(objects(raw.get("output"), f'{place}: "output"'))) or list(
            _from_html(content)
        )
    return split_at_results(role, [*files, *said], node.at)


def _from_output(items: list[dict[str, Any]]) -> Iterator[Part]:
    for item in items:
        kind, call_id = item.get("type"), as_text(item.get("call_id"))
        if kind == "message":
            yield Text(text_of_blocks(item.get("content")))
        elif kind == "function_call":
            yield ToolCall(call_id, as_text(item.get("name")), as_text(item.get("arguments") or {}))
        elif kind == "function_call_output":
            yield ToolResult(call_id, text_of_blocks(item.get("output")))


def _from_html(content: str) -> Iterator[Part]:
    at = 0
    while opening := _DETAILS.search(content, at):
        yield Text(content[at : opening.start()].strip())
        end = content.find("</details>", opening.end())
        end = len(content) if end < 0 else end
        fields = {name: html.unescape(value) for name, value in _ATTRIBUTE.findall(opening[2])}
        if opening[1] == "tool_calls":
            body = html.unescape(content[opening.end() : end].rpartition("</summary>")[2].strip())
            call_id = fields.get("id", "")
            yield ToolCall(call_id, fields.get("name") or "tool", _unquoted(fields.get("arguments") or "{}"))
            yield ToolResult(call_id, _unquoted(fields.get("result", body)))
        at = end + len("</details>")
    yield Text(content[at:].strip() if at else content)


def _unquoted(text: str) -> str:
    """Arguments and results that are already text are written as JSON once more."""
    try:
        return as_text(json.loads(text)) if text.startswith('"') else text
    except ValueError:
        return text


FORMAT = JsonFormat("open-webui-export", "Open WebUI export", _recognises, _read)
