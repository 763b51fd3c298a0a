"""A Chat Completions request. Roles may come in any order, so the list goes almost as it was composed."""

import re

from playground.core.message import Message, ProviderState
from playground.core.model import Model
from playground.core.parameters import Parameters
from playground.core.request import Request
from playground.wire.arrange import Rules
from playground.wire.changes import Change, Changes
from playground.wire.fields import Fields, Json, numbered, present
from playground.wire.openai_chat.messages import read_message, read_tools, write_message, write_tools
from playground.wire.state import opened

RULES = Rules(call_id=re.compile(r".{1,40}"), has_names=True)
_NOT_IN_A_NAME = re.compile(r"[\s<|\\/>]")
_REPLAYED = ("reasoning_content", "reasoning_details")


def write(request: Request, messages: list[Message], changes: Changes) -> Json:
    provider = request.model.provider
    limit = "max_completion_tokens" if provider == "openai" else "max_tokens"
    return present(
        model=request.model.name,
        messages=[_write_message(message, provider, changes) for message in messages],
        tools=write_tools(request.tools) or None,
        **{limit: request.parameters.reply_limit},
        temperature=request.parameters.temperature,
        stream=True,
        stream_options={"include_usage": True},
    )


def _write_message(message: Message, provider: str, changes: Changes) -> Json:
    written = write_message(message)
    if provider == "openai":
        if "name" in written and _NOT_IN_A_NAME.search(message.name):
            changes.note(Change.NAME_CHANGED)
            written["name"] = _NOT_IN_A_NAME.sub("_", message.name)
    elif message.role == "developer":
        changes.note(Change.DEVELOPER)
        written["role"] = "system"
    if message.role == "tool" and message.tool_result and message.tool_result.is_error:
        changes.note(Change.ERROR_FLAG)
    for part in message.parts:
        if isinstance(part, ProviderState):
            written |= {name: value for name, value in opened(part).items() if name in _REPLAYED}
    if provider == "deepseek" and message.tool_calls:
        written.setdefault("reasoning_content", "")  # Its thinking models refuse a call without the field.
    return written


def read(body: Fields, path: str, whole: bool) -> Request:
    return Request(
        Model("openai", body.text("model")),
        tuple(map(read_message, numbered(body.sequence("messages", required=True), "Message"))),
        read_tools(body.sequence("tools") or body.sequence("functions")),
        Parameters(
            reply_limit=body.count("max_completion_tokens") or body.count("max_tokens"),
            temperature=body.number("temperature"),
        ),
    )
