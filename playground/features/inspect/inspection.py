"""What Inspect looks at: the next call or a stored one, in the same terms."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from playground.analysis.numbering import AS_LISTED, Numbering, by_id, of_call
from playground.analysis.templates import tag, trace
from playground.core.billing import Prices
from playground.core.call import Call
from playground.core.conversation import Conversation
from playground.core.counter import Counter
from playground.core.document import Document
from playground.core.errors import InputError
from playground.core.note import Note
from playground.core.request import Request
from playground.core.setup import CustomTool, DocumentSetup, Setup, ToolSetup
from playground.engine import Access, preview
from playground.store import Chat
from playground.tokens import counter_for
from playground.wire import decode_request, encode


@dataclass(frozen=True, eq=False)
class Inspection:
    request: Request
    body: bytes
    counter: Counter
    prices: Prices | None
    input_tokens: int
    remarks: tuple[str, ...]
    numbering: Numbering
    """Of the request's messages."""
    conversation: Conversation
    """With the three fields below, what would make this request again."""
    setup: Setup
    notes: Sequence[Note] = ()
    documents: Sequence[Document] = ()
    call: Call | None = None
    """None for the next call."""

    @property
    def conversation_numbering(self) -> Numbering:
        return self.numbering if self.call else AS_LISTED

    @cached_property
    def indented_body(self) -> str:
        return _indented(self.body)

    @cached_property
    def in_body(self) -> dict[int, list[tuple[int, int]]]:
        """Where each message stands in `indented_body`."""
        tagged, pieces = tag(self.request.messages)
        again = _indented(encode(replace(self.request, messages=tuple(tagged))).body)
        found: dict[int, list[tuple[int, int]]] = {}
        for place in trace(self.indented_body, again, pieces):
            span = (
                _object_around(self.indented_body, place.start)
                if place.piece.is_call
                else (place.start, place.stop)
            )
            found.setdefault(place.piece.message, []).append(span)
        return found

    def cost_of(self, position: int) -> tuple[int, Decimal | None]:
        """One message's tokens for this model, and their price if none is cached."""
        tokens = self.counter.message(self.request.messages[position])
        return tokens, tokens * self.prices.rates_for(
            self.input_tokens
        ).input / 1_000_000 if self.prices else None


def next_call(chat: Chat, access: Access) -> Inspection:
    upcoming = preview(chat, access)
    context = upcoming.context
    awaited = [
        f"The {kind} will be made on sending, so the real request will differ." for kind in context.awaits
    ]
    return Inspection(
        upcoming.request,
        upcoming.encoded.body,
        upcoming.counter,
        upcoming.facts.prices,
        context.tokens,
        (*awaited, *map(str, (*upcoming.remarks, *upcoming.encoded.changes))),
        by_id(upcoming.request.messages, chat.conversation),
        chat.conversation,
        chat.setup,
        chat.notes,
        chat.documents,
    )


def inspectable(calls: Sequence[Call]) -> list[Call]:
    """Those whose body is a list of messages."""
    return [call for call in calls if call.purpose not in ("embedding", "completion")]


def stored_call(chat: Chat, call: Call) -> Inspection:
    body = chat.workspace.body(call.id)
    try:
        json.loads(body)
    except ValueError:
        raise InputError(
            "This call's stored request is not JSON, so it cannot be inspected. Choose another."
        ) from None
    request = replace(decode_request(call.model.protocol, body, call.url), model=call.model)
    partial = ["The provider held the earlier messages, so only those that were sent are shown."]
    setup = replace(
        chat.setup,
        model=str(call.model),
        policy="full",
        roles_off=(),
        stored_transcript=False,
        tools=ToolSetup(custom=tuple(map(CustomTool, request.tools))),
        documents=DocumentSetup(),
    )
    return Inspection(
        request,
        body,
        counter_for(call.model, call.correction),
        call.prices,
        call.estimate,
        (*map(str, call.remarks), *(partial if request.previous_response_id else ())),
        of_call(request.messages, chat, call),
        Conversation(request.messages),
        setup,
        call=call,
    )


def _indented(body: bytes) -> str:
    return json.dumps(json.loads(body), ensure_ascii=False, indent=2)


def _object_around(text: str, offset: int) -> tuple[int, int]:
    """In indented JSON, from the line at `offset` to the end of the object that it is in."""
    start = text.rfind("\n", 0, offset) + 1
    depth = text.index('"', start) - start
    end = re.compile(rf"\n {{{max(0, depth - 2)}}}\}}").search(text, offset)
    return start + depth, end.start() if end else len(text)
