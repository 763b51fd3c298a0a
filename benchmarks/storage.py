"""How much room 400 turns take, and whether the store slows down as a conversation grows.

python -m benchmarks.storage [DATABASE_URL]

With a URL, the timings run there, in a workspace of their own that is then erased.
"""

import itertools
import random
import statistics
import string
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from functools import partial
from pathlib import Path

from playground.core.billing import Prices, Rates, Usage
from playground.core.call import Call, Step, Turn, ids_at_ends
from playground.core.message import Message, new_id
from playground.core.model import Model
from playground.core.request import Request
from playground.core.settings import Caps
from playground.store import Chat, Store, Workspace
from playground.wire import encode

MODEL = Model("openai", "gpt-4o")
PRICES = Prices(Rates(Decimal("2.50"), Decimal(10), Decimal("1.25")))
noise = random.Random(0)
WORDS = ["".join(noise.choices(string.ascii_lowercase, k=noise.randint(2, 8))) for _ in range(5000)]
FREQUENCIES = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def prose(words: int) -> str:
    return " ".join(noise.choices(WORDS, cum_weights=FREQUENCIES, k=words))


def take_turn(chat: Chat, window: int | None, caps: Caps | None = None) -> int:
    """Makes a turn's writes, with one save of progress, and returns the size of its request."""
    question = Message.of("user", prose(40))
    chat.append(question)
    turn = Turn(question.id)
    chat.save_turn(turn)
    sent = tuple(chat.conversation[-window if window else 0 :])
    body = encode(Request(MODEL, sent)).body
    call = Call(chat.id, turn.id, "reply", MODEL, True, "", {"history": len(body) // 4}, True, prices=PRICES)
    call = replace(call, held=(ids_at_ends(sent, range(len(sent))),))
    chat.workspace.begin(call, body, worst_case=Decimal("0.01"), caps=caps)
    reply = replace(Message.of("assistant", prose(160)), call_id=call.id)
    chat.workspace.save(call := replace(call, reply=reply))
    chat.workspace.save(replace(call, outcome="complete", usage=Usage(1, 0, 1), cost=Decimal("0.001")))
    chat.append(reply, undoable=False)
    steps = (Step("call", "reply", call_id=call.id),)
    chat.save_turn(replace(turn, outcome="complete", reply=reply.text, steps=steps))
    return len(body)


def measure_sizes(folder: Path) -> None:
    print("400 turns   text  requests  their chunks  database  export (MB)  requests/database")
    for name, window in ("full", None), ("window:20", 19):
        store = Store(f"sqlite:///{(path := folder / f'{window}.db')}")
        chat = store.workspace().create()
        sent = sum(take_turn(chat, window) for _ in range(400))
        text = sum(len(message.text) for message in chat.conversation)
        exported = len(chat.workspace.export())
        with store.database.read() as connection:
            chunks = connection.exec_driver_sql("SELECT sum(length(data)) FROM chunks").scalar_one()
        store.close()
        sizes = zip((text, sent, chunks, path.stat().st_size, exported), (6, 10, 14, 10, 8), strict=True)
        row = "".join(f"{size / 1e6:{width}.1f}" for size, width in sizes)
        print(f"{name:10}{row}{sent / path.stat().st_size:23.1f}x")


def measure_times(workspace: Workspace) -> None:
    short, long = workspace.create(), workspace.create()
    for chat, turns in (short, 10), (long, 1000):
        for _ in range(turns):
            take_turn(chat, 19)

    def rerun(chat: Chat) -> None:
        workspace.open(chat.id)
        for _ in range(10):
            _ = chat.conversation, chat.setup, chat.calls, chat.turns, chat.notes

    jobs: dict[str, Callable[[Chat], object]] = {
        "open, then 50 reads": rerun,
        "save a reply's progress": lambda chat: workspace.save(replace(chat.calls[-1], outcome="running")),
        "edit the first message": lambda chat: chat.change(
            lambda old: old.splice(0, 1, [old[0].with_text(new_id())])
        ),
        "a turn under window:20": partial(take_turn, window=19),
        "the same, with a cap": partial(take_turn, window=19, caps=Caps(per_conversation=Decimal(100))),
    }
    print("\nMedian of 21, ms of this thread's CPU   20 messages   2,000   ratio")
    for name, job in jobs.items():
        times: tuple[list[float], list[float]] = [], []
        for _ in range(21):
            for chat, taken in zip((short, long), times, strict=True):
                started = time.thread_time()
                job(chat)
                taken.append((time.thread_time() - started) * 1000)
        few, many = map(statistics.median, times)
        print(f"{name:38}{few:13.2f}{many:8.2f}{many / few:7.1f}x")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        measure_sizes(Path(folder))
        store = Store(sys.argv[1] if sys.argv[1:] else f"sqlite:///{folder}/times.db")
        workspace = store.workspace(f"benchmark-{new_id()}")
        try:
            measure_times(workspace)
        finally:
            workspace.erase()
            store.close()


if __name__ == "__main__":
    main()
