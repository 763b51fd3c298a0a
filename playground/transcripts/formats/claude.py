"""Claude's export: `chat_messages`, in a row or, in newer exports, as a tree."""

from typing import Any

from playground import wire
from playground.core.conversation import Conversation
from playground.core.message import Attachment, Message, Part, Text, ToolCall, ToolResult
from playground.core.request import as_tool_name
from playground.text.loose_json import as_text, objects
from playground.transcripts.chat_exports import Node, current_branch, split_at_results
from playground.transcripts.fields import read_role, read_time, text_of_blocks
from playground.transcripts.transcript import JsonFormat, Transcript


def _read(record: dict[str, Any]) -> Transcript:
    nodes: dict[str, Node] = {}
    before = None
    for number, raw in enumerate(objects(record["chat_messages"], '"chat_messages"')):
        key = as_text(raw.get("uuid"))
        key = key if key and key not in nodes else f"#{number}"
        nodes[key] = Node(raw.get("parent_message_uuid", before), read_time(raw.get("created_at")), raw)
        before = key
    # With no link between any two messages, the file's order is all there is to follow.
    linked = any(as_text(node.parent) in nodes for node in nodes.values())
    marked = record.get("current_leaf_message_uuid")
    branch = current_branch(nodes, marked) if linked or marked else list(nodes.values())
    messages = (
        message for number, node in enumerate(branch, 1) for message in _messages(node, f"Message {number}")
    )
    return Transcript("", Conversation(wire.linked(list(messages))), model=as_text(record.get("model")))


def _messages(node: Node, place: str) -> list[Message]:
    raw = node.content
    parts = [*_files(raw, place), *map(_part, _blocks(raw, place))]
    return split_at_results(read_role(raw.get("sender"), place), parts, node.at)


def _part(block: dict[str, Any]) -> Part:
    kind, name = block.get("type"), as_tool_name(as_text(block.get("name")))
    if kind == "tool_use":
        return ToolCall(as_text(block.get("id")), name, as_text(block.get("input") or {}))
    if kind == "tool_result":
        content = text_of_blocks(block.get("content"))
        return ToolResult(as_text(block.get("tool_use_id")), content, name, bool(block.get("is_error")))
    if kind == "image":
        return Attachment()
    return Text("" if kind == "thinking" else as_text(block.get("text")))


def _blocks(raw: dict[str, Any], place: str) -> list[dict[str, Any]]:
    """`text` flattens the blocks, thinking and all, so it is used only where they say nothing."""
    content = raw.get("content")
    blocks = [{"text": content}] if isinstance(content, str) else objects(content, f'{place}: "content"')
    if any(block.get("text") or block.get("type", "text") != "text" for block in blocks):
        return blocks
    return [{"text": raw.get("text")}]


def _files(raw: dict[str, Any], place: str) -> list[Part]:
    """The text of a pasted or attached document was sent to the model, so it is kept."""
    parts: dict[object, Part] = {}
    listed = (*objects(raw.get("attachments"), f"{place}: attachments"), *objects(raw.get("files"), place))
    for number, file in enumerate(listed):
        name = as_text(file.get("file_name"))
        if text := as_text(file.get("extracted_content")):
            parts[number if name in parts else name] = Text(text)
        else:
            image = name.lower().endswith((".png", ".jpg", ".jpeg", ".gif", ".webp"))
            parts.setdefault(name, Attachment("image" if image else "file", name))
    return list(parts.values())


FORMAT = JsonFormat("claude-export", "Claude export", lambda record: "chat_messages" in record, _read)
