"""Captures each call without its keys, and writes it on a thread of its own so that no call waits."""

import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qsl

import httpx

from playground import wire
from playground.core.events import Finished
from playground.core.model import ProtocolName
from playground.recording.file import RecordingFile, SavedFile, new_recording
from playground.text.loose_json import Json

MAX_BODY_BYTES = 64_000_000
"""Of a request or a reply, once unpacked. A larger one is passed on, but not recorded."""
TOO_LARGE = f"it is over the limit of {MAX_BODY_BYTES // 1_000_000} MB"
_CARRIES_A_KEY = re.compile(r"authorization|key$|token$|secret$", re.IGNORECASE)
# A request can hold the key to another service, such as an MCP server that the provider is to call.
_KEY_IN_BODY = re.compile(r'"(?:[aA]uthorization(?:_token)?|api_key)"\s*:\s*"([^"\\]{1,4000})"')


class Unrecordable(Exception):
    """Its text completes "A call was not recorded: "."""


@dataclass(slots=True)
class Body:
    headers: httpx.Headers = field(default_factory=httpx.Headers)
    chunks: list[bytes] = field(default_factory=list)
    size: int = 0

    def add(self, chunk: bytes) -> None:
        self.size += len(chunk)
        if self.size <= MAX_BODY_BYTES:
            self.chunks.append(chunk)

    def text(self, errors: str = "replace") -> str:
        if self.size > MAX_BODY_BYTES:
            raise Unrecordable(TOO_LARGE)
        body = bytearray()
        try:
            for chunk in httpx.Response(200, headers=self.headers, content=iter(self.chunks)).iter_bytes():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise Unrecordable(TOO_LARGE)
        except httpx.DecodingError:
            if not body:  # What came before a break is worth keeping.
                raise Unrecordable("its compressed body cannot be unpacked") from None
        return body.decode(errors=errors)


@dataclass(slots=True)
class Capture:
    protocol: ProtocolName
    path: str
    query: str = field(repr=False)
    live: bool
    provider: str
    """Empty unless the call went to an address that we know."""
    request: Body = field(repr=False)
    reply: Body = field(default_factory=Body, repr=False)
    status: int | None = None
    broken: str = ""
    """Why the exchange did not run to its end."""
    at: float = field(default_factory=time.time)
    seconds: float = 0
    policy: str = ""
    asked: str = field(default="", repr=False)
    """The program's own body, if a policy or cache markers changed it on its way."""

    def record(self) -> Json:
        """With both bodies as text, exactly as they were sent but for any key. No header is kept."""
        request, asked, response = self.request.text(), self.asked, self.reply.text()
        # SDKs hang up as soon as they have read the last event, and that is no failure.
        failed = self.broken and wire.decode_reply(self.protocol, response).error
        for mask in map(wire.KeyMask, self._keys(asked or request)):
            asked = mask.text(asked)
            request, response = mask.text(request), self._masked(mask.text(response), mask)
        return (
            {
                "timestamp": self.at,
                "seconds": round(self.seconds, 4),
                "protocol": self.protocol,
                "path": self.path,
                "status": self.status,
                "live": self.live,
                "provider": self.provider,
                "request": request,
                "response": response,
            }
            | ({"error": self.broken} if failed else {})
            | ({"policy": self.policy} if self.policy else {})
            | ({"asked": asked or request} if asked or self.policy else {})
        )

    def _keys(self, request: str) -> list[str]:
        named = (*self.request.headers.multi_items(), *parse_qsl(self.query))
        values = [value for name, value in named if _CARRIES_A_KEY.search(name)]
        keys = {value.rpartition(" ")[2] for value in values + _KEY_IN_BODY.findall(request)}
        return sorted(keys, key=len, reverse=True)

    def _masked(self, response: str, mask: wire.KeyMask) -> str:
        """A key that is split between events cannot be cut out of them, so that reply is written afresh."""
        reply = wire.decode_reply(self.protocol, response)
        *_, last = mask.events(Finished(reply.message, None))
        assert isinstance(last, Finished)
        if last.message == reply.message and mask.text(reply.reasoning) == reply.reasoning:
            return response
        said, stop = last.message, reply.stop_reason or "end"
        [whole] = wire.reply_stream(
            self.protocol, reply.model, [said.text], said.tool_calls, reply.usage, stop, reply.id, False
        )
        return whole.decode()


class Recorder:
    """Never raises. What goes wrong is told to `report`, once for each cause."""

    def __init__(self, report: Callable[[str], None], save: Path | None = None, name: str = "") -> None:
        self.own = new_recording(name)
        self.calls = 0
        self.unrecorded = Counter[str]()
        """Calls of kinds that we do not read, by their path."""
        self.left = 0
        """Calls that could not be rewritten."""
        self._files = [RecordingFile(self.own)]
        self._report = report
        self._reported: set[str] = set()
        self._thread = ThreadPoolExecutor(1, "playground-recorder")
        if save:
            self._files.insert(0, saved := SavedFile(save, self.tell))
            with self._writing(saved):
                saved.check()

    @property
    def written(self) -> dict[Path, int]:
        """How many of the calls each file holds."""
        return {file.path: file.written for file in self._files}

    @property
    def has_told(self) -> bool:
        return bool(self._reported)

    def add(self, capture: Capture) -> None:
        self._thread.submit(self._record, capture)

    def miss(self, path: str) -> None:
        """For a call that was passed on unread, and that a model may have billed."""
        self.unrecorded[path] += 1
        self._thread.submit(self._write, {"unrecorded": path, "timestamp": time.time()})

    def leave(self, why: str) -> None:
        self.left += 1
        self.tell(f"A request went on as it was, since it cannot be rewritten safely. {why}")

    def close(self) -> None:
        """Waits until every call is written."""
        self._thread.shutdown()
        for file in self._files:
            with self._writing(file):
                file.close()

    def tell(self, problem: str) -> None:
        if problem not in self._reported:
            self._reported.add(problem)
            with suppress(OSError):  # The terminal has closed, or the log is on the same full disk.
                self._report(problem)

    def _record(self, capture: Capture) -> None:
        self.calls += 1
        try:
            record = capture.record()
        except Exception as error:  # Another error's text could quote a key.
            why = error if isinstance(error, Unrecordable) else f"it caused a {type(error).__name__}"
            self.tell(f"A call was passed on but not recorded: {why}.")
        else:
            self._write(record)

    def _write(self, record: Json) -> None:
        for file in self._files:
            with self._writing(file):
                file.add(record)
                file.flush()

    @contextmanager
    def _writing(self, file: RecordingFile) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.tell(
                f"Calls cannot be recorded in {file.path}: {error.strerror}. They are still passed on, "
                "and are written if that is mended before the recording ends."
            )
