"""LangChain's messages, as objects or in any of their JSON forms, put in the Chat Completions shape."""

from typing import Any

from playground.text.loose_json import Json, as_object, objects_in

_ROLES = {
    "human": "user",
    "ai": "assistant",
    "system": "system",
    "tool": "tool",
    "function": "tool",
    "chat": "",
}
_CALL_BLOCKS = ("tool_use", "tool_call", "function_call")
_REASONING = ("reasoning_content", "reasoning")


def langchain_fields(raw: Any) -> Json | None:
    """A message's own fields, with its `role`. None if it is not a LangChain message."""
    if not isinstance(raw, dict):
        raw = dict(vars(raw)) if hasattr(raw, "content") and hasattr(raw, "type") else {}
    kind, fields = raw.get("type"), raw
    if kind == "constructor" and isinstance(path := raw.get("id"), list) and path:
        kind, fields = path[-1], raw.get("kwargs")
    elif isinstance(raw.get("data"), dict):
        fields = raw["data"]
    if not isinstance(kind, str) or not isinstance(fields, dict):
        return None
    role = _ROLES.get(kind.lower().removesuffix("chunk").removesuffix("message"))
    if role is None or (fields is raw and ("content" not in raw or (role and "role" in raw))):
        return None
    if as_object(fields.get("additional_kwargs")).get("__openai_role__") == "developer":
        role = "developer"
    return fields | {"role": role or fields.get("role")}


def as_chat_message(fields: Json) -> Json:
    """A tool call may be in the content, in `tool_calls` and in `additional_kwargs`. It is kept once."""
    extra = as_object(fields.get("additional_kwargs"))
    parsed = objects_in(fields.get("tool_calls")) + objects_in(fields.get("invalid_tool_calls"))
    content = fields.get("content") or ""
    if parsed and isinstance(content, list):
        content = [block for block in content if as_object(block).get("type") not in _CALL_BLOCKS]
    return {
        "role": fields["role"],
        "content": content,
        "name": fields.get("name"),
        "tool_call_id": fields.get("tool_call_id"),
        "is_error": fields.get("status") == "error",
        "tool_calls": parsed or extra.get("tool_calls"),
        "function_call": None if parsed else extra.get("function_call"),
        **{name: extra[name] for name in _REASONING if isinstance(extra.get(name), str)},
    }
