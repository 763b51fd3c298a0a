"""The list of protocols, and requests to and from their bytes."""

import json
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

from playground.core.errors import InputError
from playground.core.model import ProtocolName
from playground.core.request import Request
from playground.text.decoding import json_fault
from playground.wire import anthropic, gemini, openai_chat, openai_responses
from playground.wire.arrange import arrange
from playground.wire.changes import Changes
from playground.wire.fields import Fields, Json, to_bytes
from playground.wire.reading import check_sizes, linked
from playground.wire.state import without_stale_state

PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        openai_chat.PROTOCOL,
        openai_responses.PROTOCOL,
        anthropic.PROTOCOL,
        gemini.PROTOCOL,
    )
}


@dataclass(frozen=True, slots=True)
class Encoded:
    path: str
    """Follows the base URL, and starts with a slash."""
    body: bytes
    changes: tuple[str, ...] = ()
    """What was merged, moved, renamed, added or left out, as sentences."""


def encode(request: Request) -> Encoded:
    """The exact bytes of a streaming request. The same request always gives the same bytes."""
    changes = Changes()
    body = to_bytes(body_of(request, changes))
    path = path_for(PROTOCOLS[request.model.protocol].path, request.model.name)
    return Encoded(path, body, changes.sentences())


def body_of(request: Request, changes: Changes) -> Json:
    request.parameters.check()
    protocol = PROTOCOLS[request.model.protocol]
    messages = without_stale_state(request, arrange(request, protocol.rules, changes), changes)
    return protocol.write_request(request, messages, changes)


def path_for(template: str, model_name: str) -> str:
    return template.format(model=quote(model_name.removeprefix("models/"), safe="", errors="replace"))


def decode_request(
    protocol: ProtocolName, body: bytes | dict[str, Any], path: str = "", *, imported: bool = False
) -> Request:
    """Reads a request as a server would. Reasoning and other opaque state are left out.

    Each text block of a turn becomes a message, which undoes the encoder's merging. With `imported`,
    for a file that another program wrote, a turn stays one message and the size limit applies.
    """
    request = PROTOCOLS[protocol].read_request(Fields(_parse(body), "The request"), path, imported)
    messages = linked(request.messages)
    return replace(request, messages=tuple(check_sizes(messages) if imported else messages))


def _parse(body: object) -> object:
    try:
        return json.loads(body) if isinstance(body, bytes) else body
    except json.JSONDecodeError as error:
        raise InputError(f"The request is not valid JSON at {json_fault(error)}.") from None
    except (ValueError, RecursionError):
        raise InputError(
            "The request cannot be read. It must be UTF-8 JSON, without extreme nesting or numbers."
        ) from None
