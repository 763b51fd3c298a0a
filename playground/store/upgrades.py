"""Turns the JSON that version 1 stored into today's. Databases and export files both pass through here.

Each step takes parsed JSON and returns a changed copy. An export may leave out any field that has a
default, and may be malformed: a value that a step cannot read is passed on for validation to refuse.
"""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.store import codec
from playground.text.personal_data import redact_message

Json = dict[str, Any]
MALFORMED = (AttributeError, LookupError, TypeError, ValueError)


def _with_kinds_of_remark(call: Json) -> Json:
    """Version 1 knew a routed call by the opening word of its remark."""
    remarks = [
        {"text": each, "kind": "routed" if each.startswith("Routed") else "note"}
        for each in call.get("remarks", ())
    ]
    return call | {"remarks": remarks} if remarks else call


_STEPS: dict[str, Callable[[Json], Json]] = {"calls": _with_kinds_of_remark}
"""By what they change: `messages`, `setup`, `calls`, `turns`, `notes`, `settings` or `experiment`."""
_INSIDE = {
    "calls": {"reply": "messages"},
    "experiment": {"setup": "setup", "messages": "messages"},
    "conversations": {name: name for name in ("messages", "setup", "calls", "turns", "notes")},
}
"""For each kind of value, its fields that hold other kinds."""
_RECORDS = {"settings": "settings", "experiment-as-run": "experiment", "experiment-draft": "experiment"}
_PARTS: dict[str, tuple[str, Json]] = {
    "text": ("Text", {"text": ""}),
    "tool_call": ("ToolCall", {"id": "", "name": "", "arguments": ""}),
    "tool_result": ("ToolResult", {"call_id": "", "content": "", "name": "", "is_error": False}),
    "attachment": ("Attachment", {"media": "image", "name": ""}),
    "provider_state": ("ProviderState", {"provider": "", "data": "", "prefix": ""}),
}
"""Version 1's digests hashed `repr`, so they depend on these classes, fields and defaults."""


def value(kind: str, old: Any, digests: Mapping[str, str] | None = None) -> Any:
    """One stored value, or a list of them. `digests` comes from `new_digests`."""
    digests = digests or {}
    try:
        if isinstance(old, list):
            return [value(kind, one, digests) if isinstance(one, dict) else one for one in old]
        inside = _INSIDE.get(kind, {})
        new = {
            name: value(inside[name], one, digests) if name in inside else one for name, one in old.items()
        }
        if kind == "notes" and new.get("covers") in digests:
            new["covers"] = digests[new["covers"]]
        if kind == "trail":
            # With a digest unknown, the next call would be said to differ where it does not.
            known = all(digest in digests for digest in new["messages"] if digest)
            return new | {"messages": [digests.get(one, "") for one in new["messages"]]} if known else None
        return _STEPS[kind](new) if kind in _STEPS else new
    except MALFORMED:
        return old


def record(kind: str, old: Any) -> Any:
    return value(_RECORDS[kind], old) if kind in _RECORDS else old


def export_file(old: Json) -> Json:
    new = dict(old)
    for name, step in (("conversations", _exported_conversation), ("records", _exported_record)):
        if isinstance(old.get(name), list):
            new[name] = [step(one) for one in old[name]]
    return new | {"settings": value("settings", old.get("settings"))}


def new_digests(
    messages: Mapping[int, Json], histories: Iterable[Sequence[int]], notes: Sequence[Json], setup: Json
) -> dict[str, str]:
    """Today's digest for each old one, of a message or of the messages that a Note covers.

    `histories` are the conversation's versions, as keys of `messages`: undo may make a Note valid again.
    """
    pairs = {number: _both(message) for number, message in messages.items()}
    if any(each["name"] == "pii" and each.get("action") == "redact" for each in setup.get("guards", ())):
        # Notes then cover the redacted messages. One made from text that is only now redacted goes stale.
        sent = {number: redact_message(new) for number, (_, new) in pairs.items()}
        pairs = {number: _both(codec.adapter(Message).dump_python(new)) for number, new in sent.items()}
    digests = {old: new.digest for old, new in pairs.values()}
    wanted = {note["covers"] for note in notes if note.get("covers")}
    longest = max((note.get("upto", 0) for note in notes), default=0)
    for history in histories:
        if wanted <= digests.keys():
            break
        covered = [pairs[number] for number in history[:longest]]
        conversation, running = Conversation(new for _, new in covered), ""
        for length, (old, new) in enumerate(covered, 1):
            running = _hash(f"{running}{old}{new.enabled}")
            if running in wanted:
                digests[running] = conversation.digest(length)
    return digests


def _exported_conversation(old: Any) -> Any:
    try:
        messages = dict(enumerate(old["messages"])) if old.get("notes") else {}
        digests = new_digests(messages, [list(messages)], old.get("notes", []), old.get("setup", {}))
    except MALFORMED:
        digests = {}
    return value("conversations", old, digests)


def _exported_record(old: Any) -> Any:
    try:
        return old | {"value": record(old["kind"], old["value"])}
    except MALFORMED:
        return old


def _both(message: Json) -> tuple[str, Message]:
    """A message's old digest, and the message as it is today."""
    parts = []
    for part in message["parts"]:
        name, defaults = _PARTS[part["kind"]]
        parts.append(
            f"{name}({', '.join(f'{key}={part.get(key, usual)!r}' for key, usual in defaults.items())})"
        )
    listed = f"({', '.join(parts)}{',' if len(parts) == 1 else ''})"
    old = _hash(f"({message['role']!r}, {message.get('name', '')!r}, {listed})")
    return old, codec.adapter(Message).validate_python(value("messages", message))


def _hash(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=10).hexdigest()
