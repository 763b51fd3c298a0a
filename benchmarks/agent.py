"""How much of an agent's run each policy sends, what that costs with a prompt cache, and what it loses.

    python -m benchmarks.agent RUN...

A call needs those parts of its tool arguments that an earlier message held: identifiers, and lines of
30 characters or more. It is intact if all of them are in the request. The needs are worked out here
from scratch, apart from the policy's own rules. Each run is replayed up to its first compaction.
The cost is the whole bill: 10,000 tokens of system prompt and tools, the prefix shared with the call before
at 0.1, the rest at 1.25, and output at 5. A call that lacks something first fetches it again: one more call
is billed, and the latest messages that held it join the history as a tool result.
"""

import json
import re
import statistics
import sys
from collections import Counter
from functools import cache
from itertools import pairwise
from pathlib import Path

from playground.core.conversation import Conversation
from playground.core.message import Message, ToolCall, ToolResult
from playground.core.model import Model
from playground.memory import AssemblyInputs, assemble, parse_policy
from playground.tokens import counter_for
from playground.transcripts import read_files

POLICIES = ("window:21", "full,keep=3", "full,keep=3,batch=20", "agent")
READ, WRITE, OUTPUT, FIXED, FETCHING = 0.1, 1.25, 5, 10_000, 50
COUNTER = counter_for(Model.parse("openai:gpt-4o"))


def strings(value):
    if isinstance(value, dict | list):
        return [s for each in (value.values() if isinstance(value, dict) else value) for s in strings(each)]
    return [str(value)]


def written(message):
    return "\n".join(s for call in message.tool_calls for s in strings(json.loads(call.arguments)))


@cache
def text_of(message: Message) -> str:
    return f"{message.text}\n{written(message)}"


@cache
def size(message: Message) -> int:
    return COUNTER.text(message.text) + sum(COUNTER.text(call.arguments) for call in message.tool_calls)


def needs_of(reply, earlier):
    """Each with the latest message that held it."""
    words = {word for word in re.findall(r"[\w-]{5,}", written(reply)) if re.search(r"\d|_|.[A-Z]", word)}
    lines = {line for line in map(str.strip, written(reply).split("\n")) if len(line) >= 30}
    holders = {
        need: next((at for at in reversed(range(len(earlier))) if need in text_of(earlier[at])), None)
        for need in words | lines
    }
    return {need: at for need, at in holders.items() if at is not None}


def with_needs(run):
    return [
        (each, needs_of(each, run[:at]) if each.role == "assistant" else {}) for at, each in enumerate(run)
    ]


def measure(run, policy):
    """Cost in input tokens, the calls that have needs, and those that are intact with nothing fetched."""
    return Counter(dict(_replay(run, policy, False), cost=_replay(run, policy, True)["cost"]))


def _replay(run, policy, fetches):
    totals, history, before = Counter(cost=(WRITE - READ) * FIXED), Conversation(), ()

    def send(output):
        nonlocal before
        sent = assemble(history, parse_policy(policy), AssemblyInputs(COUNTER)).messages()
        pairs = enumerate(zip(sent, before, strict=False))
        shared = next((n for n, (a, b) in pairs if a.digest != b.digest), min(len(sent), len(before)))
        sizes, before = list(map(size, sent)), sent
        totals["cost"] += READ * (FIXED + sum(sizes[:shared])) + WRITE * sum(sizes[shared:]) + OUTPUT * output
        return sent

    for message, needs in run:
        if message.role == "assistant":
            sent = send(size(message))
            request = "\n".join(map(text_of, sent)) if needs else ""
            holders = sorted({at for need, at in needs.items() if need not in request})
            totals.update(calls=bool(needs), intact=bool(needs) and not holders)
            if holders and fetches:
                call = ToolCall(f"again-{len(history)}", "fetch", json.dumps({"messages": holders}))
                result = ToolResult(call.id, "\n".join(text_of(run[at][0]) for at in holders), call.name)
                history = history.append(Message("assistant", (call,))).append(Message("tool", (result,)))
                send(FETCHING)
        history = history.append(message)
    return totals


def load(path):
    """A log's first conversation, up to its first compaction."""
    transcript = read_files([path]).transcripts[0]
    if not (calls := [call for call in transcript.calls if call.purpose == "reply" and call.reply]):
        return list(transcript.conversation)
    cuts = (a for a, b in pairwise(calls) if len(b.request.messages) < len(a.request.messages))
    last = next(cuts, calls[-1])
    return [*last.request.messages, last.reply]


def main():
    runs = [with_needs(load(Path(name))) for name in sys.argv[1:]]
    if not runs:
        sys.exit(__doc__)
    full = [measure(run, "full") for run in runs]
    whole = sum(full, Counter())
    print(f"{len(runs)} runs, {whole['calls']} calls with needs\n")
    print("| Policy | Calls intact | All runs together | Median run | Dearest run |\n|---|--:|--:|--:|--:|")
    for policy in POLICIES:
        own = [measure(run, policy) for run in runs]
        total, each = sum(own, Counter()), [a["cost"] / b["cost"] for a, b in zip(own, full, strict=True)]
        costs = (total["cost"] / whole["cost"], statistics.median(each), max(each))
        print(
            f"| `{policy}` | {total['intact'] / total['calls']:.1%} | "
            f"{' | '.join(f'{c:.0%}' for c in costs)} |"
        )


if __name__ == "__main__":
    main()
