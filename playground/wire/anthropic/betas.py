"""The `anthropic-beta` header that a body needs. The names are those in Anthropic's own SDK."""

import re

from playground.text.loose_json import first, json_object, label, objects_in

_BY_TYPE = {
    "clear_tool_uses_20250919": "context-management-2025-06-27",
    "clear_thinking_20251015": "context-management-2025-06-27",
    "compact_20260112": "compact-2026-01-12",
    "advisor_20260301": "advisor-tool-2026-03-01",
    "computer_20241022": "computer-use-2024-10-22",
    "computer_20250124": "computer-use-2025-01-24",
    "computer_20251124": "computer-use-2025-11-24",
    "mcp_toolset": "mcp-client-2025-11-20",
}
_BY_KEY = {
    "compaction": "compact-2026-09-04",
    "fallbacks": "server-side-fallback-2026-07-01",
    "fallback_credit_token": "fallback-credit-2026-07-01",
    "output_format": "structured-outputs-2025-11-13",
    "output_config/task_budget": "task-budgets-2026-03-13",
    "thinking/block_binding": "thinking-binding-controls-2026-08-01",
    "thread": "message-threads-2026-08-12",
}
_WORDS = (*_BY_TYPE, *(path.rpartition("/")[2] for path in _BY_KEY), "mcp_servers", "speed")
_ANY = re.compile(f'"(?:{"|".join(_WORDS)})"'.encode())


def beta_headers(body: bytes) -> dict[str, str]:
    fields = json_object(body.decode(errors="replace")) if _ANY.search(body) else None
    if not fields:
        return {}
    typed = [*objects_in(first(fields, "context_management/edits")), *objects_in(fields.get("tools"))]
    names = [_BY_TYPE[kind] for each in typed if (kind := label(each, "type")) in _BY_TYPE]
    names += [name for path, name in _BY_KEY.items() if first(fields, path)]
    if fields.get("speed") == "fast":
        names.append("fast-mode-2026-02-01")
    if fields.get("mcp_servers") and _BY_TYPE["mcp_toolset"] not in names:
        names.append("mcp-client-2025-04-04")
    for message in objects_in(fields.get("messages")):
        for block in objects_in(message.get("content")):
            if block.get("type") == "compaction":  # Only one that was asked for is signed.
                names.append(
                    _BY_KEY["compaction"] if block.get("signature") else _BY_TYPE["compact_20260112"]
                )
    return {"anthropic-beta": ",".join(dict.fromkeys(names))} if names else {}
