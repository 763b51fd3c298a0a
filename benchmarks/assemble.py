"""What one turn costs as the history grows: adding a message and assembling the next request.

    python -m benchmarks.assemble

Prints medians and ratios from one run, and exits with status 1 if a target is missed. Every timed
message is new, so its counting and indexing are included.
"""

import random
import sys
from collections.abc import Callable
from itertools import accumulate
from statistics import median
from time import perf_counter

import bm25s
import Stemmer

from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.core.model import DEFAULT_MODEL, Model
from playground.core.note import Note
from playground.memory import AssemblyInputs, assemble, next_note, parse_policy
from playground.tokens import counter_for

SMALL, LARGE, TURNS = 200, 10_000, 60
POLICIES = ("full", "window:20", "tokens:4000", "summary:4000", "lru:4000", "retrieve:4000", "hybrid:4000")

_dice = random.Random(0)
_WORDS = ["".join(_dice.choices("aeioustnrlmdp", k=_dice.randint(2, 6))) for _ in range(8000)]
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))


def sentence() -> str:
    """About 60 tokens, with word frequencies like a language's and no stop words to make search easy."""
    return " ".join(_dice.choices(_WORDS, cum_weights=_ZIPF, k=_dice.randint(15, 45))) + "."


def message(position: int) -> Message:
    return Message.of("assistant" if position % 2 else "user", sentence())


def seconds(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


def one_turn(history: list[Message], text: str) -> float:
    """The median over TURNS turns. Notes are canned, and made outside the timing."""
    policy, notes = parse_policy(text), list[Note]()
    given = AssemblyInputs(counter_for(Model.parse(DEFAULT_MODEL)), notes=notes)
    conversation, times = Conversation(history), []
    for turn in range(TURNS + 1):
        question = message(0)
        start = perf_counter()
        conversation = conversation.append(question)
        context = assemble(conversation, policy, given)
        if turn:  # the first builds the indexes of the whole history
            times.append(perf_counter() - start)
        while context.awaits and (job := next_note(conversation, policy, given)):
            notes.append(job.note(sentence()))
        conversation = conversation.append(message(1))
    return median(times)


def fresh_index(texts: list[str]) -> None:
    tokens = bm25s.tokenize(texts, stopwords="en", stemmer=Stemmer.Stemmer("english"), show_progress=False)
    bm25s.BM25().index(tokens, show_progress=False)


def main() -> None:
    history = [message(position) for position in range(LARGE)]
    print(f"{'policy':16}{f'{SMALL:,} messages':>16}{f'{LARGE:,} messages':>18}{'ratio':>8}")
    small, large = {}, {}
    for policy in POLICIES:
        small[policy], large[policy] = one_turn(history[:SMALL], policy), one_turn(history, policy)
        ratio = large[policy] / small[policy]
        print(f"{policy:16}{small[policy] * 1000:>13.2f} ms{large[policy] * 1000:>15.2f} ms{ratio:>7.1f}×")

    texts = [each.text for each in history[:1000]]
    rebuild = median(seconds(lambda: fresh_index(texts)) for _ in range(7))
    growth, share = large["tokens:4000"] / small["tokens:4000"], large["retrieve:4000"] / rebuild
    print(
        f"\ntokens:4000 at {LARGE:,} messages takes {growth:.2f}× its time at {SMALL} (target: at most 3×)."
    )
    print(
        f"retrieve:4000 at {LARGE:,} messages takes {share:.2f}× the {rebuild * 1000:.0f} ms "
        "of a fresh bm25s index of 1,000 (target: under 1×)."
    )
    sys.exit(growth > 3 or share >= 1)


if __name__ == "__main__":
    main()
