"""A small experiment, and a stand-in server whose reply depends on what it is sent."""

import json
import threading

import httpx

from playground.core.billing import Usage
from playground.core.setup import Setup
from playground.features.experiments.expectations import Expectation
from playground.features.experiments.experiment import Experiment, Input, Variant
from playground.features.experiments.run import headings, new_run, open_run
from playground.features.experiments.runner import start
from playground.store import Store
from playground.wire import reply_stream
from tests.engine.scenes import Server
from tests.loopback import send_events


def plan(count=3, /, **changes):
    fields = {
        "variants": (Variant("A", system="alpha"), Variant("B", system="beta")),
        "inputs": tuple(Input(f"Question {number}") for number in range(count)),
        "expect": (Expectation("contains", "beta"),),
        "setup": Setup("openai:gpt-4o"),
    }
    return Experiment(**fields | changes)


class Echo(Server):
    """Replies with the first message. `before(n)` runs ahead of the nth request, and may answer it."""

    def __init__(self, before=lambda number: None):
        super().__init__()
        self.before, self.lock = before, threading.Lock()

    def __call__(self, request):
        with self.lock:
            self.requests.append(request)
            number = len(self.requests)
        if (response := self.before(number)) is not None:
            return response
        text = json.loads(request.content)["messages"][0]["content"]
        events = reply_stream("openai-chat", "m", [text], (), Usage(1000, output=100), "end", "r1")
        return httpx.Response(200, headers={"content-type": "text/event-stream"}, content=events)

    @property
    def bodies(self):
        return [json.loads(request.content) for request in self.requests]


def refusal(status):
    return httpx.Response(status, headers={"retry-after-ms": "1"}, json={"error": {"message": "Not now."}})


def finish(run, access, concurrency=1):
    assert start(run, access, concurrency).done.wait(60)
    return run


def ran(experiment, access, workspace=None, concurrency=1):
    return finish(
        new_run(workspace or Store.in_memory().workspace(), experiment, access.live),
        access,
        concurrency,
    )


def stored(run):
    """The latest run as a new session would find it."""
    return open_run(run.workspace, headings(run.workspace)[0])


def drifting(handler, received):
    """For a loopback server. Under a short system prompt, it stops signing from the third turn."""
    messages = json.loads(received.body)["messages"]
    length, turn = len(messages[0]["content"]), sum(each["role"] == "user" for each in messages)
    text = f"Under {length}: {messages[-1]['content']}" + ("" if length < 20 and turn >= 3 else " Regards")
    usage = Usage(len(received.body) // 4, output=9)
    send_events(handler, b"".join(reply_stream("openai-chat", "m", [text], (), usage, "end", "r")))
