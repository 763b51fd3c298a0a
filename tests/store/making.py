"""Values to store, and child processes to store them."""

import json
import subprocess
import sys
import textwrap
from contextlib import contextmanager
from dataclasses import replace
from decimal import Decimal

from playground.core.billing import Prices, Rates, Usage
from playground.core.call import Call, Turn
from playground.core.message import Message
from playground.core.model import Model
from tests.needs import ROOT
from tests.talk import user

PRICES = Prices(Rates(Decimal("2.50"), Decimal(10)))


def texts(chat):
    return [message.text for message in chat.conversation]


def body_of(said, system="Be brief."):
    messages = [{"role": "user", "content": text} for text in said]
    request = {"model": "gpt-4o", "system": system, "messages": messages, "stream": True}
    return json.dumps(request, ensure_ascii=False, separators=(",", ":")).encode()


def call_in(chat, turn_id="", live=True, purpose="reply", **fields):
    url = "https://api.openai.com/v1/chat/completions"
    call = Call(chat.id, turn_id, purpose, Model("openai", "gpt-4o"), live, url, {"history": 1000}, True)
    return replace(call, **{"prices": PRICES, **fields})


def pay(chat, amount, *, caps=None, loan=None, body=b"{}", **fields):
    """One finished call that cost `amount`, which was also its worst case."""
    call, cost = call_in(chat, **fields), amount and Decimal(amount)
    chat.workspace.begin(call, body, worst_case=cost, caps=caps, loan=loan)
    call = replace(call, outcome="complete", cost=cost, usage=Usage(1000, 200, 30))
    chat.workspace.save(call)
    return call


def start_turn(chat, question, partial, body=b"{}", **limits):
    """A turn whose reply has begun to arrive."""
    message = user(question)
    chat.append(message)
    turn = Turn(message.id)
    chat.save_turn(turn)
    call = call_in(chat, turn.id)
    chat.workspace.begin(call, body, **limits)
    call = replace(call, reply=replace(Message.of("assistant", partial), call_id=call.id))
    chat.workspace.save(call)
    return turn, call


def whole_turn(chat, question, answer, body=b"{}"):
    turn, call = start_turn(chat, question, answer, body)
    chat.workspace.save(replace(call, outcome="complete", cost=Decimal("0.01")))
    chat.append(call.reply, undoable=False)
    chat.save_turn(replace(turn, outcome="complete", reply=answer))


@contextmanager
def child(url, chat, code):
    """Runs `code` in another process, where `chat` is open."""
    opening = (
        "import sys\nfrom tests.store.making import *\nfrom playground.core.errors import *\n"
        "from playground.core.settings import *\nfrom playground.store import Store\n"
        "chat = Store(sys.argv[1]).workspace().open(sys.argv[2])\n"
    )
    command = [sys.executable, "-u", "-c", opening + textwrap.dedent(code), url, chat.id]
    with subprocess.Popen(
        command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()
