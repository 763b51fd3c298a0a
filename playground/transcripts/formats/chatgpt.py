"""ChatGPT's export: each conversation is a tree of nodes under `mapping`."""

import json
import re
from contextlib import suppress
from typing import Any

from playground import wire
from playground.core.conversation import Conversation
from playground.core.message import Attachment, Message, Part, Text, ToolCall
from playground.core.request import as_tool_name
from playground.text.loose_json import a_list, an_object, as_text, objects
from playground.transcripts.chat_exports import Node, current_branch
from playground.transcripts.fields import read_role, read_time
from playground.transcripts.transcript import JsonFormat, Transcript

_UNSEEN = ("thoughts", "reasoning_recap", "user_editable_context", "model_editable_context")
_MARKER = re.compile("( ?)\ue200([^\ue200\ue201]*+)\ue201|【\\d[\\d:]*+†[^【】]*+】|[\ue203-\ue206]")
"""Where the page showed a citation, a link or a card."""


def _read(record: dict[str, Any]) -> Transcript:
    nodes = {}
    for key, raw in an_object(record["mapping"], '"mapping"').items():
        node = an_object(raw, 'Each node of "mapping"')
        message = an_object(node.get("message"), 'A node\'s "message"')
        nodes[key] = Node(node.get("parent"), read_time(message.get("create_time")), message)
    branch = current_branch(nodes, record.get("current_node"))
    messages = (_message(node, f"Node {number} of the branch") for number, node in enumerate(branch, 1))
    conversation = Conversation(wire.linked(list(filter(None, messages))))
    return Transcript("", conversation, model=as_text(record.get("default_model_slug")))


def _message(node: Node, place: str) -> Message | None:
    raw = node.content
    metadata = an_object(raw.get("metadata"), f'{place}: "metadata"')
    content = an_object(raw.get("content"), f'{place}: "content"')
    if (
        not raw
        or metadata.get("is_visually_hidden_from_conversation")
        or content.get("content_type") in _UNSEEN
    ):
        return None
    author = an_object(raw.get("author"), f'{place}: "author"')
    role = read_role(author.get("role"), place)
    message = Message(role, (*_parts(content, place), *_files(metadata, place)), at=node.at)
    if role != "user" and _MARKER.search(message.text):
        parts = (Text(_MARKER.sub(_shown, p.text)) if isinstance(p, Text) else p for p in message.parts)
        message = Message(role, tuple(parts), at=node.at)
    recipient = as_text(raw.get("recipient")) or "all"
    if role == "assistant" and recipient != "all":
        return Message(role, (ToolCall("", as_tool_name(recipient), _arguments(message.text)),), at=node.at)
    if not message.parts:
        return None
    if role == "tool":
        return Message.of(role, message.text, at=node.at)
    return message


def _shown(marker: re.Match[str]) -> str:
    """The words that a marker put in the sentence. A citation put none."""
    kind, first, *_ = f"{marker[2] or ''}\ue202".split("\ue202")
    if kind in ("url", "link_title", "video"):
        return f"{marker[1]}{first}"
    if kind.endswith("entity") and len(names := re.findall(r'"((?:[^"\\]|\\.)*+)"', first)) > 1:
        with suppress(ValueError):
            return marker[1] + as_text(json.loads(f'"{names[1]}"'))
    return ""


def _parts(content: dict[str, Any], place: str) -> list[Part]:
    """Code, its output and quotes from the web keep their text under other keys than `parts`."""
    pieces = a_list(content.get("parts"), f'{place}: "parts"') or [
        content.get("text") or content.get("result")
    ]
    parts: list[Part] = []
    for piece in pieces:
        if isinstance(piece, dict) and "text" not in piece:
            kind = as_text(piece.get("content_type")) or "image"
            parts.append(
                Attachment(next((each for each in ("image", "video", "audio") if each in kind), "file"))
            )
        elif (text := as_text(piece["text"] if isinstance(piece, dict) else piece)).strip():
            parts.append(Text(text))
    return parts


def _files(metadata: dict[str, Any], place: str) -> list[Attachment]:
    """Images are listed here too, but they have their place among the parts."""
    return [
        Attachment("file", as_text(file.get("name")))
        for file in objects(metadata.get("attachments"), f'{place}: "attachments"')
        if not as_text(file.get("mime_type") or file.get("mimeType")).startswith("image/")
        and "width" not in file
    ]


def _arguments(text: str) -> str:
    """Some of ChatGPT's tools take bare code or prose, and every protocol wants an object."""
    try:
        if isinstance(json.loads(text), dict):
            return text
    except (ValueError, RecursionError):
        pass
    return json.dumps({"input": text}, ensure_ascii=False)


FORMAT = JsonFormat("chatgpt-export", "ChatGPT export", lambda record: "mapping" in record, _read)
