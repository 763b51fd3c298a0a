"""Time and memory to read a log and one ten times as large, and how much of a log is tokenised.

python -m benchmarks.logs
"""

import gc
import json
import random
import statistics
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.importing import WORDS
from playground.features.traces.analysis import analyse
from playground.tokens import vocabulary
from playground.transcripts import read_files

Json = dict[str, Any]
TURNS = 30
RUNS = 5


def text(chance: random.Random) -> str:
    return " ".join(chance.choices(WORDS, k=chance.randint(50, 400)))


def exchanges(calls: int, turns: int, window: int) -> Iterator[tuple[Json, Json]]:
    """Interleaved users, each of whom opens with the same word."""
    chance = random.Random(0)
    system = {"role": "system", "content": text(chance)}
    histories: list[list[Json]] = [[] for _ in range(calls // turns)]
    for number in range(calls):
        history = histories[number % len(histories)]
        history.append({"role": "user", "content": text(chance) if history else "Hello"})
        reply = {"role": "assistant", "content": text(chance)}
        usage = {"prompt_tokens": 100 * len(history), "completion_tokens": 100}
        request = {"model": "gpt-4o", "messages": [system, *history[-window:]]}
        yield request, {"id": str(number), "choices": [{"message": reply}], "usage": usage}
        history.append(reply)


def many_users(scale: int) -> Iterator[Json]:
    return ({"request": a, "response": b} for a, b in exchanges(300 * scale, TURNS, 2 * TURNS))


def one_window(scale: int) -> Iterator[Json]:
    return ({"request": a, "response": b} for a, b in exchanges(300 * scale, 300 * scale, 21))


def har(scale: int) -> Iterator[Json]:
    entries = [
        {
            "request": {"url": "/v1/chat/completions", "postData": {"text": json.dumps(request)}},
            "response": {"content": {"text": json.dumps(response)}},
        }
        for request, response in exchanges(300 * scale, TURNS, 2 * TURNS)
    ]
    yield {"log": {"entries": entries}}


def otlp(scale: int) -> Iterator[Json]:
    for number, bodies in enumerate(exchanges(300 * scale, TURNS, 2 * TURNS)):
        values = {"openinference.span.kind": "LLM"}
        values |= zip(("input.value", "output.value"), map(json.dumps, bodies), strict=True)
        attributes = [{"key": key, "value": {"stringValue": value}} for key, value in values.items()]
        span = {"traceId": str(number), "spanId": "1", "attributes": attributes}
        yield {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}


def claude_code(scale: int) -> Iterator[Json]:
    chance = random.Random(0)
    for line in range(2_000 * scale):
        role = ("user", "assistant")[line % 2]
        message = {"id": str(line), "role": role, "content": text(chance), "usage": {"input_tokens": line}}
        about = {"uuid": str(line), "parentUuid": str(line - 1), "sessionId": "s", "type": role}
        is_boundary = line % 400 == 398
        yield about | (
            {"type": "system", "subtype": "compact_boundary"} if is_boundary else {"message": message}
        )


LOGS: dict[str, Callable[[int], Iterator[Json]]] = {
    "Requests, many users": many_users,
    "Requests, one window": one_window,
    "HAR": har,
    "OTLP": otlp,
    "Claude Code": claude_code,
}


def seconds(path: Path) -> float:
    gc.collect()
    started = time.process_time()
    read_files([path])
    return time.process_time() - started


def peak_bytes(path: Path) -> int:
    tracemalloc.start()
    read_files([path])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def written(path: Path, records: Iterator[Json]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return path


def growth(small: Path, large: Path) -> tuple[float, float]:
    """Ten small reads stand around each large one, so that a change in the machine's speed falls on both."""
    ratios, times = [], []
    for _ in range(RUNS):
        around = [seconds(small) for _ in range(5)]
        times.append(seconds(large))
        around += [seconds(small) for _ in range(5)]
        ratios.append(times[-1] / statistics.mean(around))
    return statistics.median(times), statistics.median(ratios)


def counting(window: int) -> tuple[int, int]:
    """The bytes in a log of 300 calls, and the characters tokenised to analyse it.

    The window changes how often each message is resent, and leaves the distinct text the same.
    """
    log = "\n".join(
        json.dumps({"request": a, "response": b}) for a, b in exchanges(300, 300, window)
    ).encode()
    with (
        patch.object(vocabulary, "_counts", {}),
        patch.object(vocabulary, "encode", wraps=vocabulary.encode) as encode,
    ):
        analyse(read_files([("log.jsonl", log)]))
    return len(log), sum(len(call.args[0]) for call in encode.call_args_list)


def main() -> None:
    (few_bytes, few), (many_bytes, many) = counting(5), counting(101)
    print(f"Resent in {many_bytes / few_bytes:.1f}× the bytes, {many / few:.2f}× as much is tokenised")
    print("log                   large MB  CPU s  x time  x memory  peak memory / file size")
    for name, make in LOGS.items():
        with tempfile.TemporaryDirectory() as folder:
            small, large = (written(Path(folder, f"{scale}.jsonl"), make(scale)) for scale in (1, 10))
            (cpu, slower), size, peak = growth(small, large), large.stat().st_size, peak_bytes(large)
            larger = peak / peak_bytes(small)
        print(f"{name:<22}{size / 1e6:>8.0f}{cpu:>7.2f}{slower:>8.1f}{larger:>10.1f}{peak / size:>25.2f}")


if __name__ == "__main__":
    main()
