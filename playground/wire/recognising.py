"""Which protocol a list of messages is written in."""

from typing import Any

from playground.core.model import ProtocolName

_ANTHROPIC_BLOCKS = (
    "tool_use",
    "tool_result",
    "thinking",
    "redacted_thinking",
    "server_tool_use",
    "mcp_tool_use",
    "compaction",
)
_RESPONSES_BLOCKS = ("input_text", "output_text", "input_image", "input_file")


def protocol_of(messages: object, tools: object = None) -> ProtocolName | None:
    """None if nothing tells them apart, as plain text does not."""
    turns = _objects(messages)
    blocks = [block for turn in turns for block in _objects(turn.get("content"))]
    if any(turn.get("tool_calls") or turn.get("tool_call_id") for turn in turns):
        return "openai-chat"
    if any(block.get("type") in _ANTHROPIC_BLOCKS or "source" in block for block in blocks):
        return "anthropic"
    if any(block.get("type") in _RESPONSES_BLOCKS for block in blocks) or any(map(_is_item, turns)):
        return "openai-responses"
    return "anthropic" if any("input_schema" in tool for tool in _objects(tools)) else None


def _is_item(turn: dict[str, Any]) -> bool:
    return "role" not in turn and str(turn.get("type")).endswith(
        ("reasoning", "_call", "_output", "compaction", "_request")
    )


def _objects(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
