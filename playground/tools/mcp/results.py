"""What an MCP tool returned, as a tool message."""

import base64
import json
from contextlib import suppress
from typing import Any

from playground.core.errors import InputError
from playground.core.media import Media
from playground.core.message import MAX_MESSAGE_CHARACTERS, Message, ToolCall, ToolResult
from playground.tools.mcp.launch import Launch

_MOST_IMAGES = 10


def failure(call: ToolCall, why: str) -> Message:
    return Message("tool", (ToolResult(call.id, f"Error: {why}", call.name, is_error=True),))


def result_of(call: ToolCall, returned: Any, launch: Launch) -> Message:
    """`returned` is MCP's CallToolResult. What a message cannot hold is named in its place."""
    texts, images = [], list[Media]()
    for block in returned.content:
        if isinstance(text := getattr(getattr(block, "resource", block), "text", None), str):
            texts.append(text)
        elif block.type == "resource_link":
            texts.append(f"[link to {block.name}: {block.uri}]")
        elif block.type == "image" and len(images) < _MOST_IMAGES and (image := _image(block.data)):
            images.append(image)
        else:
            texts.append(f"[{block.type} not included]")
    if not returned.content and returned.structured_content is not None:
        texts.append(json.dumps(returned.structured_content, ensure_ascii=False))
    content = launch.masked("\n".join(texts))
    if len(content) > MAX_MESSAGE_CHARACTERS:
        kept = MAX_MESSAGE_CHARACTERS - 100
        content = f"{content[:kept]}\n[Cut here: the result had {len(content):,} characters.]"
    return Message("tool", (ToolResult(call.id, content, call.name, returned.is_error), *images))


def _image(data: str) -> Media | None:
    with suppress(ValueError, InputError):
        image = Media.of(base64.b64decode(data))
        return image if image.width else None
    return None
