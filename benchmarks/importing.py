"""Time and memory to import a ChatGPT export, against parsing its JSON alone.

python -m benchmarks.importing
"""

import gc
import json
import random
import time
import tracemalloc
from collections.abc import Callable
from typing import Any

from playground.transcripts import read_transcripts

MESSAGES = 20
WORDS = ["the", "model", "reads", "every", "message", "again", "and", "each", "call", "pays", "for", "them"]


def export(conversations: int) -> bytes:
    chance = random.Random(0)
    texts = [" ".join(chance.choices(WORDS, k=chance.randint(10, 300))) for _ in range(200)]

    def node(at: int) -> dict[str, Any]:
        message = {
            "author": {"role": ("user", "assistant")[at % 2], "name": None, "metadata": {}},
            "create_time": 1.7e9 + at,
            "content": {"content_type": "text", "parts": [chance.choice(texts)]},
            "status": "finished_successfully",
            "metadata": {"finish_details": {"type": "stop"}, "citations": [], "model_slug": "gpt-4o"},
            "recipient": "all",
        }
        return {"id": f"{at:036}", "message": message, "parent": f"{at - 1:036}", "children": []}

    records = [
        {"title": f"Chat {number}", "mapping": {f"{at:036}": node(at) for at in range(MESSAGES)}}
        for number in range(conversations)
    ]
    return json.dumps(records).encode()


def seconds(work: Callable[[bytes], object], data: bytes) -> float:
    gc.collect()
    started = time.process_time()
    work(data)
    return time.process_time() - started


def peak_bytes(data: bytes) -> int:
    tracemalloc.start()
    read_transcripts(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main() -> None:
    print("conversations  MB  CPU s  x json.loads  peak memory / file size")
    for conversations in (200, 2_000, 10_000):
        data = export(conversations)
        ours, parsing = seconds(read_transcripts, data), seconds(json.loads, data)
        # Tracing is slow, so the largest is only timed.
        memory = f"{peak_bytes(data) / len(data):.1f}" if conversations <= 2_000 else "-"
        print(
            f"{conversations:>13,} {len(data) / 1e6:>3.0f} {ours:>6.2f} {ours / parsing:>13.1f} {memory:>24}"
        )


if __name__ == "__main__":
    main()
