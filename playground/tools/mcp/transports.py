"""The two ways to reach a server, each with a bound on what the server may send.

The `mcp` package speaks the protocol. Its own stdio transport would hold an endless line in memory.
"""

import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
import httpx2
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream
from mcp.client.stdio import get_default_environment
from mcp.client.streamable_http import streamable_http_client
from mcp.os.posix.utilities import terminate_posix_process_tree
from mcp.shared.message import SessionMessage
from mcp_types import jsonrpc_message_adapter

from playground.tools.mcp.launch import Launch

MAX_BYTES = 20_000_000
"""From one request to the next."""
_BYTES_A_LINE = 400
"""What a line counts as at least, so that a flood of short ones is stopped too."""
_LAST_WORDS = 600
_PIPE_CLOSED = (anyio.ClosedResourceError, anyio.BrokenResourceError, anyio.IncompleteRead, OSError)


class Watch:
    """Counts what a server sends, and gives the reason to `fail` if it floods, or to `on_exit` if it ends."""

    def __init__(self, fail: Callable[[str], None]) -> None:
        self.fail = self.on_exit = fail
        self.received = 0
        self.last_words = b""

    def count(self, data: bytes) -> None:
        self.received += len(data) + _BYTES_A_LINE * data.count(b"\n")
        if self.received > MAX_BYTES:
            self.flooded()

    def flooded(self) -> None:
        self.fail(f"It sent over {MAX_BYTES // 10**6} MB, or too many lines, and was disconnected.")


@asynccontextmanager
async def over_stdio(launch: Launch, watch: Watch) -> AsyncIterator[Any]:
    # Only harmless variables are inherited, so the server never sees a provider's key.
    environment = get_default_environment() | dict(launch.variables)
    process = await anyio.open_process(launch.command, env=environment, start_new_session=True)
    to_client, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
    outgoing, from_client = anyio.create_memory_object_stream[SessionMessage]()
    all_heard = anyio.Event()

    async def read() -> None:
        assert process.stdout
        lines = BufferedByteReceiveStream(process.stdout)
        try:
            while True:
                watch.count((line := await lines.receive_until(b"\n", MAX_BYTES)) + b"\n")
                await anyio.lowlevel.checkpoint()
                with suppress(ValueError):  # Many servers print a greeting.
                    message = jsonrpc_message_adapter.validate_json(line, by_name=False)
                    await to_client.send(SessionMessage(message))
        except anyio.DelimiterNotFound:
            watch.flooded()
        except _PIPE_CLOSED:
            with anyio.move_on_after(1):
                await process.wait()
                await all_heard.wait()
            said = launch.masked(watch.last_words.decode(errors="replace"))[-_LAST_WORDS:].strip()
            status = "" if process.returncode is None else f" with status {process.returncode}"
            watch.on_exit(f"It ended{status}. Its last words were: {said}" if said else f"It ended{status}.")

    async def listen() -> None:
        assert process.stderr
        with suppress(*_PIPE_CLOSED):
            async for data in process.stderr:
                watch.count(data)
                watch.last_words = (watch.last_words + data)[-10 * _LAST_WORDS :]
        all_heard.set()

    async def write() -> None:
        assert process.stdin
        with suppress(*_PIPE_CLOSED):
            async for each in from_client:
                line = each.message.model_dump_json(by_alias=True, exclude_unset=True)
                await process.stdin.send(line.encode() + b"\n")

    try:
        async with to_client, incoming, outgoing, from_client, anyio.create_task_group() as tasks:
            for task in (read, listen, write):
                tasks.start_soon(task)
            yield incoming, outgoing
            tasks.cancel_scope.cancel()
    finally:
        with anyio.move_on_after(5, shield=True):
            await _end(process)


async def _end(process: Process) -> None:
    if sys.platform == "win32":
        process.kill()
    else:
        await terminate_posix_process_tree(process, 1)
    await process.aclose()


class _Counted(httpx2.AsyncByteStream):
    def __init__(self, stream: Any, watch: Watch) -> None:
        self._stream, self._watch = stream, watch

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for data in self._stream:
            self._watch.count(data)
            await anyio.lowlevel.checkpoint()
            yield data

    async def aclose(self) -> None:
        await self._stream.aclose()


@asynccontextmanager
async def over_http(launch: Launch, watch: Watch) -> AsyncIterator[Any]:
    async def arrived(response: httpx2.Response) -> None:
        response.stream = _Counted(response.stream, watch)
        if response.status_code in (401, 403):
            watch.fail(f"It refused the token (HTTP {response.status_code}). Enter one that it accepts.")

    headers = {"Accept-Encoding": "identity"}
    headers |= {"Authorization": f"Bearer {launch.token}"} if launch.token else {}
    async with (
        httpx2.AsyncClient(
            headers=headers, timeout=httpx2.Timeout(30, read=None), event_hooks={"response": [arrived]}
        ) as client,
        streamable_http_client(launch.url, http_client=client, max_sse_event_size=None) as streams,
    ):
        yield streams
