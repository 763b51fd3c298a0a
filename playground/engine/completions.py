"""Sends bare text to a local completions endpoint, to show a model continuing it or answering it."""

import threading
import time
from dataclasses import replace

from playground.core.billing import Usage
from playground.core.call import Call
from playground.core.errors import InputError, PlaygroundError
from playground.core.message import Message
from playground.core.model import Model
from playground.engine.access import Access
from playground.engine.calls import completed, failed, new_call
from playground.local.process import Ticket
from playground.store import Chat
from playground.tokens import counter_for
from playground.wire import LocalServer, completion_body

COMPLETION_TOKENS = 64


def local_address(chat: Chat, access: Access) -> str:
    """Where the conversation's own model is served if that is local, else the usual compatible server."""
    return access.target(_local_model(chat), chat.workspace.settings()).base_url


def server_at(address: str, chat: Chat, access: Access) -> LocalServer:
    """Refuses an address that a shared server may not call. A key goes only to its own provider's address."""
    access.check_address(address)
    model = _local_model(chat)
    target = replace(access, lent=None).target(model, chat.workspace.settings())
    server = LocalServer(address, "", target.timeout, access.transport)
    is_its_own = server.root == LocalServer(target.base_url).root
    return replace(server, key=access.keys.get(model.provider, "")) if is_its_own else server


def can_be_measured(call: Call) -> bool:
    """Whether it was answered by a local model, or by a server that may be llama.cpp."""
    return call.live and call.model.provider in ("local", "compatible")


def llama_server(chat: Chat, access: Access, model: Model) -> LocalServer:
    """The one behind a model that can be asked how likely any text is."""
    if model.is_local:
        return access.process(model).server
    if model.provider != "compatible":
        raise InputError(f"{model} cannot be measured. Choose local:smol, or a llama.cpp server.")
    endpoint = access.endpoint(access.target(model, chat.workspace.settings()))
    return LocalServer(endpoint.base_url, endpoint.key, endpoint.timeout, access.transport)


def complete(chat: Chat, access: Access, address: str, model_name: str, prompt: str) -> Call:
    """A real call, whichever way the mock switch stands. It is capped, stored and billed like any other."""
    model = Model(_local_model(chat).provider, model_name.strip() or "default")
    return _complete(chat, access, server_at(address, chat, access), model, prompt)


def complete_locally(chat: Chat, access: Access, model: Model, prompt: str) -> Call:
    process = access.process(model)
    with Ticket() as ticket, process.watched():
        list(ticket.wait(threading.Event()))
        return _complete(chat, access, process.server, model, prompt)


def _complete(chat: Chat, access: Access, server: LocalServer, model: Model, prompt: str) -> Call:
    workspace = chat.workspace
    target = access.target(model, workspace.settings())
    estimate = counter_for(model).text(prompt)
    body = completion_body(model.name, prompt, COMPLETION_TOKENS)
    url = f"{server.root}/v1/completions"
    call = new_call(chat, replace(access, live=True), target, "completion", url, {"new message": estimate})
    worst_case = call.prices.cost(Usage(2 * estimate, output=COMPLETION_TOKENS)) if call.prices else None
    workspace.begin(call, body, worst_case=worst_case, caps=workspace.settings().caps)
    started = time.perf_counter()
    try:
        text, reported = server.complete(body)
    except PlaygroundError as error:
        workspace.save(failed(call, error))
        raise
    guess = Usage(estimate, output=counter_for(model).text(text))
    call = completed(call, reported, guess, time.perf_counter() - started)
    call = replace(call, reply=Message.of("assistant", text))
    workspace.save(call)
    return call


def _local_model(chat: Chat) -> Model:
    own = Model.parse(chat.setup.model)
    return own if own.provider in ("ollama", "compatible") else Model("compatible", "default")
