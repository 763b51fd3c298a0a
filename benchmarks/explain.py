"""The built-in model: whether `explain` finds a fact, whether our figures are the server's, and the speed.

    python -m benchmarks.explain

It downloads the model if need be. Times are on the clock, since the work is done in another process.
"""

import json
import math
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import httpx
import yaml

from playground.analysis.explaining import Explanation, span_of
from playground.cli.choices import access_for
from playground.core.call import Call
from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.core.model import SMALL_MODEL, Model
from playground.core.setup import Setup
from playground.engine import finish_turn, preview
from playground.store import Store, Workspace

MODEL, ACCESS = Model.parse(SMALL_MODEL), access_for(True, None)
SETUP = Setup(SMALL_MODEL, logprobs=5, reply_limit=32)
CASES = yaml.safe_load(Path(__file__).with_name("explain_cases.yaml").read_text(encoding="utf-8"))
REPLIES = (
    "Thanks for telling me.",
    "Good to know.",
    "I see.",
    "That sounds fine.",
    "I will keep it in mind.",
    "All right.",
    "Understood.",
)
PROMPTS = (
    "Please begin.",
    "What comes next?",
    "Tell me more.",
    "And then?",
    "Anything else?",
    "Go on.",
    "Is that all?",
)
ROUNDS = 7
CLIENT = httpx.Client(timeout=600, trust_env=False, limits=httpx.Limits(max_keepalive_connections=0))


def messages_of(case: dict) -> list[Message]:
    facts, form = case["facts"], case["as"]
    if form == "rules":
        told = [("system", " ".join(facts))]
    elif form == "user":
        told = [
            each
            for fact, reply in zip(facts, REPLIES, strict=False)
            for each in (("user", fact), ("assistant", reply))
        ]
    elif form == "assistant":
        told = [
            each
            for fact, asked in zip(facts, PROMPTS, strict=False)
            for each in (("user", asked), ("assistant", fact))
        ]
    else:
        told = [("user", fact) for fact in facts]
    return [Message.of(role, text) for role, text in (*told, ("user", case["ask"]))]


def straight(body: bytes, **more: object) -> httpx.Response:
    server = ACCESS.process(MODEL).server
    return CLIENT.post(
        f"{server.address}/chat/completions",
        json=json.loads(body) | more,
        headers={"authorization": f"Bearer {server.key}"},
    ).raise_for_status()


def empty_cache() -> None:
    straight(b"{}", messages=[{"role": "system", "content": "x"}], max_tokens=1, cache_prompt=False)


def sent(workspace: Workspace, messages: list[Message], setup: Setup = SETUP) -> tuple[Call, bytes]:
    chat = workspace.create(Conversation(messages), setup=setup)
    finish_turn(chat, None, ACCESS)
    return chat.calls[-1], workspace.body(chat.calls[-1].id)


def explained(body: bytes, reply: str, words: str) -> Explanation:
    return Explanation(ACCESS.process(MODEL).server, MODEL, body, reply, span_of(words, reply)).start().wait()


def accuracy(workspace: Workspace) -> None:
    first = answered = counted = 0
    gaps = []
    for case in CASES:
        empty_cache()
        call, body = sent(workspace, messages_of(case))
        empty_cache()
        own = straight(body, stream=False, stream_options=None).json()
        counted += call.exact and call.estimate == own["usage"]["prompt_tokens"]
        theirs = own["choices"][0]["logprobs"]["content"]
        gaps += [
            abs(a.probability - math.exp(b["logprob"])) for a, b in zip(call.tokens, theirs, strict=False)
        ]
        # Where the model's own reply lacks the fact, the bare fact is explained in its place.
        has_it = case["words"].lower() in call.reply.text.lower()
        top = explained(body, call.reply.text if has_it else case["words"], case["words"]).ranked[0]
        is_right = len(top.parts) == 1 and case["words"] in top.parts[0].text
        first, answered = first + is_right, answered + has_it
        if not is_right:
            print(f"  Missed: {case['ask']} First was: {top.parts[0].text}")
    print(f"The fact ranks first in {first} of {len(CASES)}. The model's own reply gave it in {answered}.")
    print(f"Our prompt tokens equal the server's in {counted} of {len(CASES)}.")
    print(f"Over {len(gaps)} tokens, our probability differs from the server's by at most {max(gaps):.2g}.")


def seconds(work: Callable[[], object]) -> float:
    empty_cache()
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def ratio(name: str, ours: Callable[[], object], theirs: Callable[[], object], rounds: int) -> None:
    own, other = map(
        statistics.median, zip(*((seconds(ours), seconds(theirs)) for _ in range(rounds)), strict=True)
    )
    print(f"{name}: {own:.2f} s against {other:.2f} s, or {own / other:.2f}×")


def speed(workspace: Workspace) -> None:
    messages = messages_of(CASES[0])[1:]
    messages[0] = Message.of("system", "You are a helpful assistant who is talking to Marek.")
    for name, history in (("A turn of 1 message", messages[-1:]), ("A turn of 12 messages", messages)):
        body = preview(workspace.create(Conversation(history), setup=SETUP), ACCESS).encoded.body
        ratio(name, partial(sent, workspace, history), partial(straight, body), ROUNDS)

    def uncached() -> None:
        for _ in messages:
            straight(body, max_tokens=1, cache_prompt=False)

    ratio("Explaining a word in 12 messages", lambda: explained(body, "You are Marek.", "Marek"), uncached, 3)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        place = Store(f"sqlite:///{folder}/benchmark.db").workspace()
        speed(place)
        accuracy(place)
