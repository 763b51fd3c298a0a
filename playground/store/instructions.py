"""Instructions that a conversation's requests sent and that it no longer has.

A removed rules file and the system prompt of a discarded try were never messages, so no earlier version
of the list holds them. They are read from the requests themselves.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from playground.core.message import Message
from playground.store.export import Exported
from playground.text.redaction import redact

_FIELDS = ("system", "instructions", "systemInstruction")
_ROLES = ("system", "developer")
_HAS_SOME = re.compile(f'"(?:{"|".join(_FIELDS + _ROLES)})"'.encode())


def withdrawn_instructions(one: Exported) -> list[Message]:
    """Paragraph by paragraph, since a request joins the system prompt, the rules and later instructions."""
    if one.kind != "chat":  # The others send what their own list never held.
        return []
    sent = {part.strip() for text in _sent(one) for part in text.split("\n\n")}
    known = [each.text for each in one.conversation if each.is_instruction] + [one.setup.documents.rules]
    here = "\n\n".join(known)
    if gone := [part for part in sent if part not in here]:
        here = "\n\n".join(map(redact, known))
    return [Message.of("system", part) for part in gone if part not in here]


def _sent(one: Exported) -> Iterator[str]:
    """Only a request with a new piece that may hold instructions is read, so the work stays linear."""
    seen: set[bytes] = set()

    def has_new(digest: bytes) -> bool:
        if digest in seen:
            return False
        seen.add(digest)
        chunk = one.tree[digest]
        return bool(_HAS_SOME.search(chunk) if isinstance(chunk, bytes) else sum(map(has_new, chunk)))

    for call in one.calls:
        if call.purpose == "reply" and call.by_source.get("system") and has_new(one.roots[call.id]):
            with suppress(ValueError, RecursionError, AttributeError, TypeError):
                body = json.loads(one.body(call.id))
                listed = body.get("messages") or body.get("input") or []
                yield from _texts([body.get(name) for name in _FIELDS])
                yield from _texts([each for each in listed if each.get("role") in _ROLES])


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for each in value:
            yield from _texts(each)
    elif isinstance(value, dict):
        yield from _texts([value.get(name) for name in ("content", "parts", "text")])
