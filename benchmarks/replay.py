"""A replay beside LangChain's `trim_messages`, how it grows with length, and how long a sweep takes.

    pip install langchain-core
    python -m benchmarks.replay [locomo10.json]

Times are CPU seconds. Every timed replay is of text that has not been counted before, and includes
counting it, simulating the prompt cache and pricing each call. LangChain only trims.
"""

import gc
import json
import statistics
import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import cache, partial
from itertools import count, cycle, islice
from multiprocessing import get_context
from pathlib import Path

from benchmarks.locomo import DEFAULT_PATH, load
from playground.analysis.replay import Replayer
from playground.core.conversation import Conversation
from playground.core.message import Message, ToolCall, ToolResult
from playground.features.compare.comparison import Comparison
from playground.features.compare.goal import Goal
from playground.features.compare.suggesting import suggest_probes
from playground.features.compare.sweep import sweep
from playground.memory import parse_policy
from playground.tokens import encoding
from playground.transcripts import Transcript

BUDGET, REPEATS = 4000, 5
Work = Callable[[list[Message]], object]
_serial = count()


def unseen(source: Conversation, length: int) -> list[Message]:
    """Numbered, so that no remembered count applies."""
    return [Message.of(each.role, f"{each.text} {next(_serial)}") for each in islice(cycle(source), length)]


def ours(policy: str, messages: list[Message]) -> object:
    return Replayer(Transcript("", Conversation(messages))).replay(parse_policy(policy)).ledger.cost


def langchain(memoised: bool, messages: list[Message]) -> None:
    from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, trim_messages

    def text_tokens(text: str) -> int:
        return len(encoding("o200k_base").encode_ordinary(text))

    tokens = cache(text_tokens) if memoised else text_tokens

    def counter(some: list[BaseMessage]) -> int:
        return 3 + sum(4 + tokens(each.content) for each in some)

    history: list[BaseMessage] = []
    for message in messages:
        if message.role == "assistant":
            trim_messages(
                history, max_tokens=BUDGET, token_counter=counter, strategy="last", start_on="human"
            )
        history.append((AIMessage if message.role == "assistant" else HumanMessage)(message.text))


def seconds(work: Work, source: Conversation, length: int) -> float:
    messages = unseen(source, length)
    gc.collect()
    started = time.process_time()
    work(messages)
    return time.process_time() - started


def medians(source: Conversation, *rivals: tuple[Work, int]) -> list[float]:
    """Each work on its number of messages, in turn, so that a change in the machine's speed falls on all."""
    rounds = [[seconds(work, source, length) for work, length in rivals] for _ in range(REPEATS)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def peak_bytes(policy: str, messages: list[Message]) -> int:
    """In a fresh process, or one replay is charged for resizing the table of every earlier one's counts."""
    with get_context("spawn").Pool(1) as pool:
        return pool.apply(_peak_bytes, (policy, messages))


def _peak_bytes(policy: str, messages: list[Message]) -> int:
    ours(policy, [Message.of("user", "Load the vocabulary and the prices.")])
    gc.collect()
    tracemalloc.start()
    ours(policy, messages)
    return tracemalloc.get_traced_memory()[1]


def recommend(messages: list[Message]) -> None:
    replayer = Replayer(Transcript("", Conversation(messages)))
    sweep(Comparison([replayer], [suggest_probes(replayer)]), Goal())


def as_rounds(work: Work, messages: list[Message]) -> object:
    """Each pair becomes a tool call and its result, which names the file that the next call reads."""
    run = [Message.of("user", "Read every file.")]
    for at, (asked, answered) in enumerate(zip(messages[::2], messages[1::2], strict=True)):
        call = ToolCall(f"c{at}", "read", json.dumps({"path": f"part_{at}.txt", "why": asked.text}))
        result = ToolResult(call.id, f"{answered.text * 8} Continued in part_{at + 1}.txt", call.name)
        run += [Message("assistant", (call,)), Message("tool", (result,))]
    return work(run)


def main() -> None:
    samples = load(Path(sys.argv[1]) if sys.argv[1:] else DEFAULT_PATH)
    source = max((sample.conversation for sample in samples), key=len)
    length, trim = len(source), f"tokens:{BUDGET}"
    for warm_up in (partial(ours, trim), partial(langchain, False), recommend):
        warm_up(unseen(source, 40))

    rivals = (partial(ours, trim), partial(langchain, False), partial(langchain, True))
    own, *others = medians(source, *((work, length) for work in rivals))
    print(f"{length} messages at {BUDGET:,} tokens: the replay takes {own:.3f} s")
    for name, theirs in zip(("plain", "memoised counter"), others, strict=True):
        print(f"  trim_messages, {name}: {theirs:.3f} s, {theirs / own:.1f}× as long")

    print(f"{10 * length:,} messages against {length}:")
    for policy in ("full", trim):
        short, long = medians(source, *((partial(ours, policy), n) for n in (length, 10 * length)))
        small, large = (peak_bytes(policy, unseen(source, n)) for n in (length, 10 * length))
        print(f"  {policy}: {long / short:.1f}× the time, {large / small:.1f}× the peak memory")

    swept, once = medians(source, (recommend, length), (partial(ours, trim), length))
    print(f"Suggesting probes and sweeping {length} messages: {swept:.1f} s, {swept / once:.0f}× one replay")

    print("One turn of 1,000 tool rounds against 100:")
    works = {policy: partial(ours, policy) for policy in ("agent", trim)} | {"a sweep": recommend}
    for name, work in works.items():
        short, long = medians(source, *((partial(as_rounds, work), 2 * n) for n in (100, 1000)))
        print(f"  {name}: {long / short:.1f}× the time")


if __name__ == "__main__":
    main()
