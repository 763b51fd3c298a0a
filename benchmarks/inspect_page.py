"""How much longer Inspect takes to open a 100,000-token prompt than a 1,000-token one, in Chromium.

    python -m benchmarks.inspect_page

Every opening is of a conversation with new text, so nothing about it is cached. "By address" loads
the page afresh; "from Chat" clicks its link. The clock stops when the tokens are drawn.
"""

import argparse
import random
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

from playground.analysis.checks import count_findings
from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.tokens import encode
from tests.chromium import App, launched, new_page, settle

SIZES = (1_000, 100_000)
WORDS = "the a parcel train river invoice garden was left near before Monday 48213 green and my quickly"


def conversation(tokens: int, seed: int) -> Conversation:
    """Messages of about 100 tokens."""
    chance, messages, total = random.Random(seed), [], 0
    while total < tokens:
        text = " ".join(" ".join(chance.choices(WORDS.split(), k=10)).capitalize() + "." for _ in range(8))
        messages.append(Message.of("assistant" if len(messages) % 2 else "user", text))
        total += len(encode(text)) + 4
    return Conversation(messages)


def seconds_to_open(app: App, page: Any, messages: Conversation, from_chat: bool) -> float:
    chat = app.workspace().create(messages)
    page.goto(f"{app.url}/?c={chat.id}" if from_chat else "about:blank")
    if from_chat:
        settle(page)
    started = time.perf_counter()
    if from_chat:
        page.get_by_role("link", name="Inspect").first.click()
    else:
        page.goto(f"{app.url}/inspect?c={chat.id}")
    page.wait_for_function("document.querySelector('.cp-tokens .cp-token')")
    return time.perf_counter() - started


def time_counting() -> None:
    messages = conversation(200_000, 0)
    count_findings(messages)
    times = []
    for number in range(20):
        messages = messages.append(
            Message.of("assistant" if len(messages) % 2 else "user", f"Note {number}.")
        )
        started = time.process_time()
        count_findings(messages)
        times.append(time.process_time() - started)
    print(f"Findings recounted in {len(messages):,} messages: {statistics.median(times) * 1000:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    time_counting()
    with tempfile.TemporaryDirectory() as folder, App(Path(folder) / "app") as app, launched() as browser:
        page, seeds = new_page(browser), iter(range(1, 10_000))
        for label, from_chat in (("By address", False), ("From Chat", True)):
            seconds_to_open(app, page, conversation(SIZES[0], next(seeds)), from_chat)
            runs = [
                [seconds_to_open(app, page, conversation(size, next(seeds)), from_chat) for size in SIZES]
                for _ in range(rounds)
            ]
            small, large = (statistics.median(times) for times in zip(*runs, strict=True))
            print(f"{label}: {small:.2f} s and {large:.2f} s, a ratio of {large / small:.2f}", flush=True)


if __name__ == "__main__":
    main()
