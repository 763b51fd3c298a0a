"""The time to first byte that the recording proxy adds, beside a bare relay on the same libraries.

    python -m benchmarks.proxy

The server and the relays are processes of their own on loopback. The request is about 100,000 tokens.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import ExitStack

import anyio
import httpx
import uvicorn
from starlette.applications import Starlette
from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import StreamingResponse
from starlette.routing import Route

from benchmarks.importing import WORDS
from playground.core.billing import Usage
from playground.tokens import encoding
from playground.wire import reply_stream
from tests.loopback import free_port

REPEATS, PATH, POLICY = 61, "/v1/chat/completions", "tokens:80000,step=20000"


def serve(port: int, upstream: str) -> None:
    client = httpx.AsyncClient(trust_env=False)
    events = list(reply_stream("openai-chat", "m", ["Hello"], (), Usage(100_000, output=1), "end", "r"))

    async def stream() -> AsyncIterator[bytes]:
        for event in events:
            yield event
            await anyio.sleep(0.005)

    async def answer(request: Request) -> StreamingResponse:
        body = await request.body()
        if not upstream:
            return StreamingResponse(stream(), media_type="text/event-stream")
        reply = await client.send(client.build_request("POST", upstream + PATH, content=body), stream=True)
        return StreamingResponse(reply.aiter_raw(), background=BackgroundTask(reply.aclose))

    uvicorn.run(Starlette(routes=[Route(PATH, answer, methods=["POST"])]), port=port, log_level="error")


def first_byte(client: httpx.Client, url: str, body: bytes) -> float:
    started = time.perf_counter()
    with client.stream("POST", url + PATH, content=body) as response:
        chunks = response.raise_for_status().iter_raw()
        next(chunks)
        seconds = time.perf_counter() - started
        list(chunks)
    time.sleep(0.1)  # As a program would between calls. The proxy writes its record then.
    return seconds


def main() -> None:
    chance, vocabulary = random.Random(0), encoding("o200k_base")
    texts = [
        vocabulary.decode(vocabulary.encode(" ".join(chance.choices(WORDS, k=500)))[:500]) for _ in range(200)
    ]
    messages = [{"role": ("assistant", "user")[at % 2], "content": text} for at, text in enumerate(texts)]
    bodies = [  # Each extends the one before.
        json.dumps(
            {
                "model": "gpt-4o",
                "stream": True,
                "messages": messages
                + [{"role": ("assistant", "user")[at % 2], "content": f"And {at}?"} for at in range(2 * n)],
            }
        ).encode()
        for n in range(REPEATS)
    ]
    ports = [str(free_port()) for _ in range(4)]
    urls = [f"http://127.0.0.1:{port}" for port in ports]
    commands = [
        ["benchmarks.proxy", ports[0], ""],
        ["benchmarks.proxy", ports[1], urls[0]],
        ["playground", "record", "--live", "--base-url", f"{urls[0]}/v1", "--port", ports[2]],
        [
            "playground",
            "record",
            "--live",
            "--base-url",
            f"{urls[0]}/v1",
            "--port",
            ports[3],
            "--policy",
            POLICY,
        ],
    ]
    with ExitStack() as stack, httpx.Client(trust_env=False) as client:
        environment = {**os.environ, "PLAYGROUND_HOME": stack.enter_context(tempfile.TemporaryDirectory())}
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        for command in commands:
            process = subprocess.Popen([sys.executable, "-m", *command], env=environment, **quiet)
            stack.callback(stack.enter_context(process).terminate)
        time.sleep(10)
        rounds = [[first_byte(client, url, body) for url in urls] for body in bodies]
    direct, bare, ours, applying = (1000 * statistics.median(times) for times in zip(*rounds, strict=True))
    print(f"First byte of {len(bodies[0]):,} bytes: {direct:.1f} ms directly.")
    print(f"A bare relay adds {bare - direct:.1f} ms, and the proxy {ours - direct:.1f} ms.")
    print(f"Ratio: {(ours - direct) / (bare - direct):.2f}")
    print(
        f"Under {POLICY} it adds {applying - direct:.1f} ms. Ratio: "
        f"{(applying - direct) / (bare - direct):.2f}"
    )


if __name__ == "__main__":
    serve(int(sys.argv[1]), sys.argv[2]) if sys.argv[1:] else main()
