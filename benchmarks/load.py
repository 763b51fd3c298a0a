"""A room of visitors on one shared server, against a lone one: `python -m benchmarks.load`.

It starts its own server on loopback, with a new SQLite database. Each visitor has its own cookie and
websocket, and sends streamed mock turns. A turn runs from Enter until the server has sent the whole
page with the finished reply; the browser's painting is not in it. Linux only, as it reads /proc.
"""

import argparse
import math
import os
import random
import re
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from tests.chromium import App
from tests.visitor import Visitor, workspace_of

MOST_VISITORS, MOST_TURNS, MOST_PAUSE, MOST_SECONDS = 60, 40, 30, 1800
TARGET_RATIO = 3
_MARK = re.compile(r"v(\d+)t\d+")


def said(number: int, turn: int) -> str:
    """Every message names its visitor, and every second reply has to quote one."""
    mark = f"v{number}t{turn}"
    if turn % 2:
        return f"What is my booking reference? I am asking as {mark}."
    return f"My booking reference is {mark}. Please keep it in mind for later."


def converse(visitor: Visitor, number: int, turns: int, pause: float, deadline: float) -> list[float]:
    """The seconds that each turn took. Raises at the first thing on the page that is wrong."""
    chance, seconds = random.Random(number), []
    for turn in range(turns):
        time.sleep(pause * (chance.uniform(2 / 3, 4 / 3) if turn else chance.random()))
        if time.monotonic() > deadline:
            raise TimeoutError(f"the run passed {MOST_SECONDS} seconds")
        started = time.perf_counter()
        visitor.say(said(number, turn))
        seconds.append(time.perf_counter() - started)
        if visitor.errors:
            raise AssertionError(f"turn {turn} showed {visitor.errors}")
        shown = visitor.messages
        check(shown, number, range(turn + 1)[-max(1, len(shown) // 2) :], "the page")
    return seconds


def check(messages: list[tuple[str, str]], number: int, turns: range, where: str) -> None:
    questions, replies = messages[0::2], messages[1::2]
    if questions != [("user", said(number, turn)) for turn in turns] or len(replies) != len(turns):
        raise AssertionError(f"{where} lost or gained a message")
    for turn, (role, text) in zip(turns, replies, strict=True):
        if role != "assistant" or not text or (turn % 2 and not _MARK.search(text)):
            raise AssertionError(f"{where} lacks the reply to turn {turn}")
        if set(_MARK.findall(text)) - {str(number)}:
            raise AssertionError(f"{where} has another visitor's text in turn {turn}")


def check_stored(app: App, visitor: Visitor, number: int, turns: int) -> None:
    workspace = workspace_of(app, visitor.cookie)
    (listed,) = workspace.listing()
    chat = workspace.open(listed.id)
    check([(one.role, one.text) for one in chat.conversation], number, range(turns), "the database")
    if [call.outcome for call in chat.calls] != ["complete"] * turns:
        raise AssertionError("the database lacks a complete Call")
    workspace.store.close()


def usage(app: App) -> tuple[float, float]:
    """The server's CPU seconds so far, and its resident megabytes."""
    fields = Path(f"/proc/{app.process.pid}/stat").read_text().rpartition(")")[2].split()
    ticks, pages = int(fields[11]) + int(fields[12]), int(fields[21])
    return ticks / os.sysconf("SC_CLK_TCK"), pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def measure(app: App, label: str, numbers: range, turns: int, pause: float, deadline: float) -> float:
    """Prints a row of figures and returns the 95th percentile, or ends the run with what went wrong."""
    _, memory_before = usage(app)
    with ExitStack() as stack, ThreadPoolExecutor(len(numbers)) as pool:
        visitors = {number: stack.enter_context(Visitor(app, record=False)) for number in numbers}
        list(pool.map(Visitor.open, visitors.values()))
        cpu_before, _ = usage(app)
        runs = {n: pool.submit(converse, one, n, turns, pause, deadline) for n, one in visitors.items()}
        if faults := [f"Visitor {n}: {run.exception()!r}" for n, run in runs.items() if run.exception()]:
            sys.exit("\n".join(faults))
        cpu, memory = usage(app)
    for number, visitor in visitors.items():
        check_stored(app, visitor, number, turns)
    seconds = sorted(second for run in runs.values() for second in run.result())
    slow = seconds[math.ceil(0.95 * len(seconds)) - 1]
    print(
        f"{label:12} {len(seconds):4} turns, median {statistics.median(seconds):.2f} s, 95th percentile "
        f"{slow:.2f} s; server CPU {(cpu - cpu_before) / len(seconds):.3f} s a turn; "
        f"memory {memory:.0f} MB, {(memory - memory_before) / len(numbers):+.2f} MB a visitor",
        flush=True,
    )
    return slow


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=30)
    parser.add_argument("--turns", type=int, default=20)
    parser.add_argument(
        "--pause", type=float, default=15, help="mean seconds from a reply to the next message"
    )
    asked = parser.parse_args()
    if not (
        0 < asked.visitors <= MOST_VISITORS
        and 0 < asked.turns <= MOST_TURNS
        and 0 <= asked.pause <= MOST_PAUSE
    ):
        parser.error(
            f"at most {MOST_VISITORS} visitors, {MOST_TURNS} turns and a pause of {MOST_PAUSE} seconds"
        )
    # Whatever is configured in this shell, the server under load is a private one with a new database.
    unset = {name: "" for name in os.environ if name.startswith("PLAYGROUND_") and name != "PLAYGROUND_HOME"}
    environment = {**unset, "PLAYGROUND_SHARED": "1", "STREAMLIT_SERVER_ADDRESS": "127.0.0.1"}
    deadline, room = time.monotonic() + MOST_SECONDS, range(2, 2 + asked.visitors)
    with tempfile.TemporaryDirectory() as folder, App(Path(folder, "app"), environment) as app:
        measure(app, "warm-up", range(1), 2, 0, deadline)
        # Alone, there is nothing to wait out, so a short pause does.
        alone = measure(app, "alone", range(1, 2), asked.turns, min(asked.pause, 1), deadline)
        together = measure(app, f"{len(room)} at once", room, asked.turns, asked.pause, deadline)
        if "Traceback" in app.log.read_text():
            sys.exit(app.log.read_text())
    print("No error, and no lost or crossed message, on any page or in the database.")
    print(
        f"95th percentile, together over alone: {together / alone:.2f}x (the aim is within {TARGET_RATIO}x)"
    )


if __name__ == "__main__":
    main()
