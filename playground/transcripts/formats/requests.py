"""One request to a line, perhaps with its reply and usage: LiteLLM's logs, our recordings and the like."""

from collections import Counter
from dataclasses import replace
from http import HTTPStatus
from itertools import accumulate

from playground import wire
from playground.core.billing import Usage
from playground.core.errors import InputError, Notice
from playground.core.model import PROVIDERS, Model
from playground.text.loose_json import (
    Json,
    as_object,
    as_text,
    first,
    label,
    money,
    number,
    objects_in,
    unquoted,
)
from playground.text.wording import counted
from playground.transcripts.fields import read_time
from playground.transcripts.logs.bodies import BODY_KEYS, holds_messages, read_body
from playground.transcripts.logs.builder import recorded_call
from playground.transcripts.logs.linking import Exchange
from playground.transcripts.logs.log import NO_CAUSE, Log, Place, Reader
from playground.transcripts.logs.messages import is_message
from playground.transcripts.logs.packing import Unpacker
from playground.transcripts.logs.replies import LoggedReply, read_reply
from playground.transcripts.logs.usage import read_usage
from playground.transcripts.transcript import UNDER_POLICY

_REQUESTS = """request/body request/json request request_body req proxy_server_request/body
    proxy_server_request body payload params input inputs""".split()  # noqa: SIM905
_REPLIES = """response/body response/body_raw response/json response response_body response_obj res reply
    completion output outputs""".split()  # noqa: SIM905
_SETTINGS = ("model_parameters", "optional_params")
_USAGES = ("usage", "usage_metadata", "token_usage", "metadata/usage_object", "tokens")
_COSTS = ("response_cost", "cost_usd", "cost", "spend", "total_cost", "usage/cost")
_STARTS = ("start_time", "started_at", "timestamp", "request/timestamp", "created_at", "time", "ts")
_SESSIONS = ("conversation_id", "session_id", "thread_id", "chat_id", "litellm_session_id")
_USERS = ("end_user", "user_id", "user", "safety_identifier")
_STATUSES = ("status", "status_code", "response/status_code", "response/status")
_ERRORS = ("error/message", "error", "error_str", "exception", "metadata/error_information/error_message")
_NOT_CHAT = ("count_tokens", "countTokens", "input_tokens", "embeddings", "moderations")


class Requests(Reader):
    NAME = "request-log"
    LABEL = "Request log"

    def __init__(self, log: Log) -> None:
        super().__init__(log)
        self._unpack = Unpacker()
        self._unrecorded = Counter[str]()
        self._asked: dict[int, Exchange] = {}
        """By the hash of the history that a program asked to send, before a policy changed it."""

    @staticmethod
    def recognises(record: Json) -> bool:
        """Bare requests could as well be separate conversations, so one alone says nothing."""
        if "request_chunk" in record or "unrecorded" in record:
            return True
        if first(record, "call_type") and {"response_cost", "spend"} & record.keys():
            return True
        return _request(record) is not None and not _is_bare(record)

    def add(self, record: Json, place: Place) -> None:
        if "unrecorded" in record:
            self._unrecorded[label(record, "unrecorded")[:80]] += 1
        elif "request_chunk" in record:
            whole = self._unpack(record)
            exchange = read_exchange(whole | {"request": unquoted(whole["request"])}, place, self.log)
            if exchange and "policy" in record:
                self._link(exchange, record)
        else:
            read_exchange(record, place, self.log)

    def _link(self, exchange: Exchange, record: Json) -> None:
        """A policy may leave two calls nothing in common, but the program's own history still links them."""
        path = label(record, "path")
        sent = read_body(
            as_object(self._unpack.asked(record)), self.log.pool, wire.protocol_at(path), path
        ).sent
        keys = (each.key for each in sent if not each.message.is_instruction)
        *earlier, whole = accumulate(keys, lambda before, key: hash((before, key)), initial=0)
        known = next((self._asked[each] for each in reversed(earlier[1:]) if each in self._asked), None)
        exchange.follows = known
        exchange.session = known.session if known else f"{UNDER_POLICY} {exchange.call.request.place}"
        self._asked[whole] = exchange

    def finish(self) -> None:
        for path, count in self._unrecorded.items():
            said = f"The recording lacks {counted(count, 'call')} to {path}, which may have been billed."
            self.log.notices.append(Notice(said, "uncounted"))


def _request(record: Json) -> Json | None:
    """A body kept under a key of its own, or the request's fields among the log's."""
    for key in _REQUESTS:
        if holds_messages(inner := as_object(first(record, key))):
            return inner
    record = as_object(record.get("kwargs")) or record
    flat = as_object(first(record, *_SETTINGS)) | {key: record[key] for key in BODY_KEYS if key in record}
    listed = objects_in(first(record, "messages", "prompt", "request", "input_messages", "prompt_messages"))
    if listed and is_message(listed[0]):
        flat["messages"] = listed
    return flat if holds_messages(flat) else None


def _is_bare(record: Json) -> bool:
    if as_object(record.get("usage")).keys() == {"include"}:  # So a request asks OpenRouter for its usage.
        record = record | {"usage": None}
    answered = first(record, *_REPLIES, *_USAGES, "prompt_tokens", "input_tokens", "choices", "error")
    return answered is None and "response" not in record


def read_exchange(record: Json, place: Place, log: Log) -> Exchange | None:
    """Adds one call to the log, or nothing for a request of another kind, such as an embedding."""
    path = label(record, "path", "url", "request/url", "request/path", "endpoint").partition("?")[0]
    kind, body = label(record, "call_type"), _request(record)
    if path.endswith(_NOT_CHAT) or "embed" in kind or "moderation" in kind:
        return None
    if first(record, "cache_hit") in (True, "True"):  # The gateway answered, and no model was asked.
        return None
    if body is None and not kind:
        raise InputError("It holds no request with messages.")
    provider = label(record, "provider")
    provider = provider if provider in PROVIDERS else ""
    request = read_body(body or {}, log.pool, wire.protocol_at(path), path)
    reply = read_reply(first(record, *_REPLIES) or (record if "choices" in record else None), provider)
    sent, answer = request.sent, log.pool.said(reply.message) if reply.message else None
    if len(sent) > 1 and sent[-1].message.role == "assistant":
        has_none = answer is None and "response" not in record
        if has_none or (answer and answer.key == sent[-1].key):
            # The app logged its messages once the reply had joined them.
            sent, answer, request = sent[:-1], sent[-1], replace(request, body=None)
    usages = (read_usage(raw) for raw in (*(first(record, key) for key in _USAGES), record))
    name = reply.model or request.model or label(record, "model", "model_name")
    at, end = read_time(first(record, *_STARTS)), read_time(first(record, "end_time"))
    latency = number(first(record, "latency_ms", "duration_ms"))
    status = number(first(record, *_STATUSES)) or 0
    was_refused = not answer and HTTPStatus.BAD_REQUEST <= status < HTTPStatus.INTERNAL_SERVER_ERROR
    call = recorded_call(
        tools=request.tools,
        parameters=request.parameters,
        model_name=name,
        model=Model(provider, request.model or name) if provider and name else None,
        protocol=request.protocol,
        body=request.body,
        usage=reply.usage or next(filter(None, usages), Usage() if was_refused else None),
        cost=money(first(record, *_COSTS)) or reply.cost,
        simulated=record.get("live") is False,
        at=at,
        seconds=number(record.get("seconds")) or (end - at if at and end else latency and latency / 1000),
        error=_error(record, status, reply),
        place=str(place),
    )
    about = (record, record.get("metadata"), body, first(body, "metadata"))
    exchange = Exchange(
        sent,
        answer,
        call,
        session=next(filter(None, (label(each, *_SESSIONS) for each in about)), ""),
        user=next(filter(None, (label(each, *_USERS) for each in about)), ""),
        reply_id=reply.id or label(record, "request_id"),
        previous_reply_id=label(body, "previous_response_id"),
        is_bare=_is_bare(record),
        is_captured={"live", "protocol", "timestamp"} <= record.keys(),
    )
    log.add(exchange)
    return exchange


def _error(record: Json, status: float, reply: LoggedReply) -> str:
    if said := first(record, *_ERRORS):
        return as_text(said)
    if status >= HTTPStatus.BAD_REQUEST:
        return f"The server answered {status:.0f}. {reply.error}".strip()
    return reply.error or (
        NO_CAUSE if label(record, "status").lower() in ("failure", "failed", "error") else ""
    )
