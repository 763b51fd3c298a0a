"""A Server: one MCP connection, kept on a thread of its own so that it outlives a page's reruns."""

import asyncio
import base64
import json
import threading
import time
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from playground.core.errors import InputError
from playground.core.media import Media
from playground.core.message import MAX_MESSAGE_CHARACTERS, Message, ToolCall, ToolResult, new_id, well_formed
from playground.core.request import Tool, as_tool_name
from playground.tools.mcp.launch import Launch

if TYPE_CHECKING:
    from anyio import CancelScope
    from mcp import Client

    from playground.tools.mcp.transports import Watch


_MOST_IMAGES = 10


def failure(call: ToolCall, why: str) -> Message:
    return Message("tool", (ToolResult(call.id, f"Error: {why}", call.name, is_error=True),))


def result_of(call: ToolCall, returned: Any, launch: Launch) -> Message:
    """`returned` is MCP's CallToolResult. What a message cannot hold is named in its place."""
    texts, images = [], list[Media]()
    for block in returned.content:
        if isinstance(text := getattr(getattr(block, "resource", block), "text", None), str):
            texts.append(text)
        elif block.type == "resource_link":
            texts.append(f"[link to {block.name}: {block.uri}]")
        elif block.type == "image" and len(images) < _MOST_IMAGES and (image := _image(block.data)):
            images.append(image)
        else:
            texts.append(f"[{block.type} not included]")
    if not returned.content and returned.structured_content is not None:
        texts.append(json.dumps(returned.structured_content, ensure_ascii=False))
    content = launch.masked("\n".join(texts))
    if len(content) > MAX_MESSAGE_CHARACTERS:
        kept = MAX_MESSAGE_CHARACTERS - 100
        content = f"{content[:kept]}\n[Cut here: the result had {len(content):,} characters.]"
    return Message("tool", (ToolResult(call.id, content, call.name, returned.is_error), *images))


def _image(data: str) -> Media | None:
    with suppress(ValueError, InputError):
        image = Media.of(base64.b64decode(data))
        return image if image.width else None
    return None


START_SECONDS = 120
"""A first start may have to download the server."""
CALL_SECONDS = 120
IDLE_SECONDS = 4 * 3600
MAX_TOOLS = 500


class Server:
    def __init__(self, launch: Launch) -> None:
        self.launch, self.id = launch, new_id()
        self.name = "The MCP server"
        self.tools: dict[Tool, str] = {}
        """Each as a model is offered it, with the server's own name for it."""
        self.allowed: set[tuple[str, str]] = set()
        """The conversations and tools whose calls need no confirmation."""
        self.problem = ""
        """Why it is no longer connected."""
        self.notice = ""
        """What is wrong with its list of tools."""
        self.listed = Future[None]()
        """Done once it has listed its tools, and before it is ready."""
        self.settled, self.ended = threading.Event(), threading.Event()
        """`settled`: it has listed its tools, or never will."""
        self._used = time.monotonic()
        self._loop = asyncio.new_event_loop()
        self._scope: CancelScope | None = None
        self._client: Client
        self._watch: Watch

    @property
    def is_ready(self) -> bool:
        return self.settled.is_set() and not self.problem

    def start(self) -> None:
        threading.Thread(target=self._run, daemon=True).start()

    def stop(self, why: str = "It was disconnected.") -> None:
        """From any thread. The first reason is kept."""
        self.problem = self.problem or self.launch.masked(why)
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(self._cancel)

    def _cancel(self) -> None:
        if self._scope:
            self._scope.cancel()

    def call(self, tool: Tool, call: ToolCall, cancel: threading.Event) -> Message:
        """The tool message. Whatever goes wrong is a result, for the model to read."""
        try:
            return result_of(call, self._send(self.tools[tool], _arguments(call), cancel), self.launch)
        except InputError as error:
            return failure(call, self.launch.masked(str(error)))

    def _send(self, name: str, arguments: dict[str, Any], cancel: threading.Event) -> Any:
        self._used, self._watch.received = time.monotonic(), 0
        request = self._client.call_tool(name, arguments)
        try:
            future = asyncio.run_coroutine_threadsafe(request, self._loop)
        except RuntimeError:
            request.close()
            raise self._lost() from None
        while not wait([future], 0.05).done:
            is_late = time.monotonic() > self._used + CALL_SECONDS
            if self.problem:
                raise self._lost()
            if is_late or cancel.is_set():
                future.cancel()
                why = f"gave no answer in {CALL_SECONDS} seconds" if is_late else "was stopped by the user"
                raise InputError(f"The tool {why}. It may have done some or all of its work.")
        if future.cancelled() or future.exception():
            self.ended.wait(0.2)  # If the connection broke, its reason says more.
            if self.problem or future.cancelled():
                raise self._lost()
            raise InputError(f"The MCP server could not run it: {_reason(future.exception())}")
        return future.result()

    def _lost(self) -> InputError:
        # What the server last printed may hold its command, which is no part of a conversation.
        return InputError(f"The MCP server is gone. {self.problem.partition(' Its last words')[0]}")

    def _run(self) -> None:
        try:
            with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
                runner.run(self._serve())
        except ImportError:
            self.stop("MCP needs one more package: pip install 'context-playground[mcp]'")
        except Exception as error:
            self.stop(f"The connection failed: {_reason(error)}")
        finally:
            self.stop()
            self.settled.set()
            self.ended.set()

    async def _serve(self) -> None:
        import anyio
        from mcp import Client

        from playground.tools.mcp.transports import Watch, over_http, over_stdio

        late = f"It did not list its tools in {START_SECONDS} seconds. Check that it is an MCP server."
        timer = self._loop.call_later(START_SECONDS, self.stop, late)
        # Some older servers exit at the newer greeting, so they are started again and given the older one.
        for mode in ("auto", "legacy"):
            self._watch = Watch(self.stop)
            if mode == "auto":
                self._watch.on_exit = lambda _: self._cancel()
            with anyio.CancelScope() as self._scope:
                if self.problem:
                    return
                transport = (over_http if self.launch.url else over_stdio)(self.launch, self._watch)
                client = Client(transport, mode=mode, cache=None, validate_tool_results=False)
                async with client as self._client:
                    self._watch.on_exit = self.stop
                    await self._list_tools()
                    timer.cancel()
                    self.listed.set_result(None)
                    self.settled.set()
                    while (left := self._used + IDLE_SECONDS - time.monotonic()) > 0:
                        await anyio.sleep(left)
                    self.stop(f"It was not used for {IDLE_SECONDS // 3600} hours, and was disconnected.")

    async def _list_tools(self) -> None:
        about, tools = self._client.server_info, dict[str, tuple[Tool, str]]()
        self.name = self.launch.masked(about.name)[:60] if about else self.name
        for each in await self._read_pages():
            # MCP allows dots and slashes in a name, and providers do not.
            name = as_tool_name(each.name)
            while name in tools:
                name = f"{name[:58]}_{len(tools)}"
            texts = each.description or "", json.dumps(each.input_schema, ensure_ascii=False)
            description, schema = (well_formed(self.launch.masked(text)) for text in texts)
            tools[name] = Tool(name, description, schema), each.name
        self.tools = dict(tools.values())

    async def _read_pages(self) -> list[Any]:
        """An empty cursor is followed like any other, although some servers mean it as the end."""
        from mcp.shared.exceptions import MCPError

        tools, followed = dict[str, Any](), set[str | None]()
        cursor = None
        while cursor not in followed:
            followed.add(cursor)
            try:
                page = await self._client.list_tools(cursor=cursor)
            except MCPError:
                if cursor == "":
                    break
                raise
            tools |= {each.name: each for each in page.tools}
            if len(tools) > MAX_TOOLS:
                raise InputError(f"it has over {MAX_TOOLS} tools, which is the limit.")
            cursor = page.next_cursor
        if cursor is not None and "" not in followed:
            self.notice = "It offered the same page of its list twice, so it may have more tools than these."
        return list(tools.values())


def _arguments(call: ToolCall) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(arguments := json.loads(call.arguments.strip() or "{}"), dict):
            return arguments
    raise InputError("The arguments are not a JSON object.")


def _reason(error: BaseException | None) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return (str(error) or type(error).__name__)[:300]
