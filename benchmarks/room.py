"""Sixty learners in one room, against a lone one: `python -m benchmarks.room`.

It starts a shared server on loopback, as `benchmarks.load` does. Each learner joins, predicts and sends turns
in the first lesson, while their tab and the presenter's keep asking for the room's news.
"""

import argparse
import math
import os
import random
import re
import statistics
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from benchmarks.load import check, said, usage
from playground.features.lessons.rooms import seat_of
from tests.chromium import App
from tests.visitor import Visitor, workspace_of

LESSON = "remembers-nothing"


def join(learner: Visitor, code: str, number: int) -> None:
    learner.open("lessons", f"room={code}").fill("Your name", f"Learner {number}", then_press="Join")
    learner.open("lessons", f"lesson={LESSON}").press("No")


def take_part(learner: Visitor, number: int, turns: int, pause: float) -> list[float]:
    chance, seconds = random.Random(number), []
    for turn in range(turns):
        if learner.idle(pause * (chance.uniform(2 / 3, 4 / 3) if turn else chance.random())):
            raise AssertionError("the page was run again, though the learner did nothing")
        started = time.perf_counter()
        learner.say(said(number, turn))
        seconds.append(time.perf_counter() - started)
        if learner.errors:
            raise AssertionError(f"turn {turn} showed {learner.errors}")
        check(learner.messages[1:], number, range(turn + 1), "the page")
    return seconds


def measure(app: App, code: str, numbers: range, turns: int, pause: float) -> float:
    with ExitStack() as stack, ThreadPoolExecutor(len(numbers)) as pool:
        learners = {number: stack.enter_context(Visitor(app, record=False)) for number in numbers}
        list(pool.map(lambda number: join(learners[number], code, number), numbers))
        cpu, started = usage(app)[0], time.perf_counter()
        runs = list(pool.map(lambda number: take_part(learners[number], number, turns, pause), numbers))
        busy = (usage(app)[0] - cpu) / (time.perf_counter() - started)
    for number, learner in learners.items():
        workspace = workspace_of(app, learner.cookie)
        member, (listed,) = seat_of(workspace).member, workspace.listing(kind="lesson")
        stored = [(each.role, each.text) for each in workspace.open(listed.id).conversation]
        check(stored[1:], number, range(turns), "the database")
        if (member.name, member.lesson, member.predictions) != (f"Learner {number}", LESSON, {LESSON: 3}):
            raise AssertionError(f"the room has the wrong news of learner {number}")
        workspace.store.close()
    seconds = sorted(each for run in runs for each in run)
    slow = seconds[math.ceil(0.95 * len(seconds)) - 1]
    print(
        f"{len(numbers):3} learners, {len(seconds):4} turns: median {statistics.median(seconds):.2f} s, "
        f"95th percentile {slow:.2f} s, server busy {busy:.0%} of a core",
        flush=True,
    )
    return slow


def present(presenter: Visitor, over: threading.Event) -> None:
    presenter.open("lessons", f"lesson={LESSON}&slide=1")
    presenter.idle(5)
    presenter.press("Bring everyone here")
    while not over.is_set():
        presenter.idle(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--learners", type=int, choices=range(1, 99), default=60, metavar="N")
    parser.add_argument("--turns", type=int, choices=range(1, 15), default=6, metavar="N")
    parser.add_argument(
        "--pause", type=float, default=15, help="mean seconds from a reply to the next message"
    )
    asked = parser.parse_args()
    unset = {name: "" for name in os.environ if name.startswith("PLAYGROUND_") and name != "PLAYGROUND_HOME"}
    environment = {**unset, "PLAYGROUND_SHARED": "1", "STREAMLIT_SERVER_ADDRESS": "127.0.0.1"}
    with (
        tempfile.TemporaryDirectory() as folder,
        App(Path(folder, "app"), environment) as app,
        Visitor(app, record=False) as presenter,
        ThreadPoolExecutor(1) as pool,
    ):
        presenter.open("lessons").press("Open a room").press("Open the room")
        code, over = re.search(r"room=(\w+)", presenter.html)[1], threading.Event()
        presenting = pool.submit(present, presenter, over)
        try:
            measure(app, code, range(1), 2, 0)  # This warms the server up.
            alone = measure(app, code, range(1, 2), 14, 1)
            together = measure(app, code, range(2, 2 + asked.learners), asked.turns, asked.pause)
        finally:
            over.set()
        presenting.result()
        if "Traceback" in app.log.read_text():
            sys.exit(app.log.read_text())
    print("No error, nothing lost, and no learner's page was run again by another's doing.")
    print(f"95th percentile, together over alone: {together / alone:.2f}x (the aim is within 2x)")


if __name__ == "__main__":
    main()
