"""How much of an agent's run each policy sends, what that costs with a prompt cache, and what it loses.

    python -m benchmarks.agent RUN...

A call needs those parts of its tool arguments that an earlier message held: identifiers, and lines of
30 characters or more. It is intact if all of them are in the request. The needs are worked out here
from scratch, apart from the policy's own rules. Each run is replayed up to its first compaction.
Cost is of the text and arguments, at 0.1 for the prefix shared with the call before and 1.25 for the rest.
"""

import json
import re
import sys
from collections import Counter
from functools import cache
from itertools import pairwise
from pathlib import Path

from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.core.model import Model
from playground.memory import AssemblyInputs, assemble, parse_policy
from playground.tokens import counter_for
from playground.transcripts import read_files

POLICIES = ("full", "window:21", "full,keep=3", "full,keep=3,batch=20", "agent", "agent:16000")
READ, WRITE = 0.1, 1.25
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
    words = {word for word in re.findall(r"[\w-]{5,}", written(reply)) if re.search(r"\d|_|.[A-Z]", word)}
    lines = {line for line in map(str.strip, written(reply).split("\n")) if len(line) >= 30}
    return [need for need in words | lines if need in earlier]


def measure(runs, policy):
    """Tokens, cost in input tokens, the calls that have needs, and those of them that are intact."""
    totals, inputs = Counter(), AssemblyInputs(COUNTER)
    for run in runs:
        conversation, before, earlier = Conversation(run), (), ""
        for at, message in enumerate(run):
            if message.role == "assistant":
                sent = assemble(conversation.upto(at), parse_policy(policy), inputs).messages()
                pairs = enumerate(zip(sent, before, strict=False))
                shared = next((n for n, (a, b) in pairs if a.digest != b.digest), min(len(sent), len(before)))
                sizes, before = list(map(size, sent)), sent
                totals.update(
                    tokens=sum(sizes), cost=READ * sum(sizes[:shared]) + WRITE * sum(sizes[shared:])
                )
                if needs := needs_of(message, earlier):
                    request = "\n".join(map(text_of, sent))
                    totals.update(calls=1, intact=all(need in request for need in needs))
            earlier += text_of(message) + "\n"
    return totals


def load(path):
    """A log's first conversation, up to its first compaction."""
    calls = read_files([path]).transcripts[0].calls
    cuts = (a for a, b in pairwise(calls) if len(b.request.messages) < len(a.request.messages))
    last = next(cuts, calls[-1])
    return [*last.request.messages, last.reply]


def main():
    runs = [load(Path(name)) for name in sys.argv[1:]]
    if not runs:
        sys.exit(__doc__)
    full = measure(runs, "full")
    print(f"{len(runs)} runs, {full['calls']} calls with needs\n")
    print("| Policy | Tokens | Cost with the cache | Calls intact |\n|---|--:|--:|--:|")
    for policy in POLICIES:
        own = measure(runs, policy)
        shares = own["tokens"] / full["tokens"], own["cost"] / full["cost"], own["intact"] / own["calls"]
        print(f"| `{policy}` | {shares[0]:.0%} | {shares[1]:.1%} | {shares[2]:.1%} |")


if __name__ == "__main__":
    main()
