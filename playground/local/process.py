"""A model in a child process, on loopback and behind a random key, and its own counts of tokens."""

import atexit
import json
import os
import secrets
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from threading import Lock

from cachetools import LRUCache, cached

from playground.core.errors import InputError, ProviderError
from playground.core.model import LOCAL_WINDOW, Model
from playground.families import Counting, family_of
from playground.local.files import file_of, missing_runtime, remedy_for
from playground.text.loose_json import to_bytes
from playground.tokens.counter import FamilyCounter
from playground.wire import LocalServer

THREADS_VARIABLE = "PLAYGROUND_MODEL_THREADS"
_MOST_LOADED = 2
"""So that a base model and its instruct model can be run side by side."""
_PATIENCE = 600

_loaded: dict[Model, "ModelProcess"] = {}
"""The one that was used last comes last."""
_loading = threading.Lock()
_queue: list[object] = []
_moved = threading.Condition()


class ModelProcess:
    def __init__(self, model: Model) -> None:
        if reason := missing_runtime():
            raise InputError(reason)
        path, key = file_of(model), secrets.token_urlsafe(32)
        threads = os.environ.get(THREADS_VARIABLE, "").strip()
        settings = {"path": str(path), "alias": model.name, "window": LOCAL_WINDOW, "key": key}
        settings["threads"] = int(threads) if threads.isdecimal() else 0
        self._child = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("child.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            start_new_session=True,  # Ctrl-C stops a reply, and not the model.
        )
        assert self._child.stdin
        assert self._child.stdout
        with suppress(OSError):
            print(json.dumps(settings), file=self._child.stdin, flush=True)
        address = next((line.strip() for line in self._child.stdout if line.startswith("http://")), "")
        if not address:
            self.stop()
            raise InputError(
                f"{path} could not be loaded. It may be cut short, or too large for this computer's memory. "
                f"{remedy_for(model)}"
            )
        self.server = LocalServer(f"{address}/v1", key, _PATIENCE)
        self.properties = self.server.properties()

    @property
    def pid(self) -> int:
        return self._child.pid

    def has_ended(self, wait: float = 0) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(wait)
        return self._child.poll() is not None

    def stop(self) -> None:
        self._child.kill()
        with suppress(OSError), self._child:  # Closes its pipes, and waits for it.
            pass

    @contextmanager
    def watched(self) -> Iterator[None]:
        """A failure is put down to the process, if that has ended."""
        try:
            yield
        except ProviderError as error:
            if error.fault in ("network", "cut") and self.has_ended(wait=1):
                raise ProviderError(
                    "The model's process ended, perhaps for want of memory. Try again, and it starts afresh.",
                    "cut",
                ) from None
            raise


def loaded(model: Model) -> ModelProcess:
    """Its process, which is started if it is not running."""
    with _loading:
        process = _loaded.pop(model, None)
        if process and process.has_ended():
            process.stop()
            process = None
        _loaded[model] = process = process or ModelProcess(model)
        if not _queue:
            for oldest in list(_loaded)[:-_MOST_LOADED]:
                _loaded.pop(oldest).stop()
        return process


@atexit.register
def stop_all() -> None:
    while _loaded:
        _loaded.popitem()[1].stop()


class Ticket:
    """A place in the one queue for this computer's processor, held until the `with` block ends."""

    def __enter__(self) -> "Ticket":
        with _moved:
            _queue.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        with _moved:
            _queue.remove(self)
            _moved.notify_all()

    def wait(self, cancel: threading.Event) -> Iterator[int]:
        """Gives the number ahead whenever it changes, until there is none or `cancel` is set."""
        told = 0
        while not cancel.is_set():
            with _moved:
                if (ahead := _queue.index(self)) == told != 0:
                    _moved.wait(0.1)
                    continue
            if not ahead:
                return
            yield (told := ahead)


class LocalCounter(FamilyCounter):
    """A template may add text that belongs to no message, so a request's total is the server's to give."""

    def __init__(self, model: Model, process: ModelProcess) -> None:
        counting, self.own_system = _measured(process)
        """The tokens of the system text that the template adds to a request that has none."""
        super().__init__(model, replace(family_of(model), counting=counting))
        self.key = (model, self.rules)

    def _count(self, text: str) -> int:
        return _tokens(self.model, text) if text else 0


def local_counter(model: Model) -> LocalCounter:
    return _counter(model, loaded(model))


_counter = lru_cache(maxsize=8)(LocalCounter)


@cached(LRUCache(50_000), key=lambda model, text: (model, len(text), hash(text)), lock=Lock())
def _tokens(model: Model, text: str) -> int:
    with (process := loaded(model)).watched():
        return len(process.server.tokenize(text, opens=False)[0])


def _measured(process: ModelProcess) -> tuple[Counting, int]:
    """The markers around a message, from the size of a few requests whose every message is one token."""

    def markers(*roles: str) -> int:
        body = to_bytes({"messages": [{"role": role, "content": "a"} for role in roles]})
        return process.server.input_tokens(body) - len(roles)

    alone = markers("user")
    exchange = markers("user", "assistant", "user") - alone
    try:
        each = markers("user", "user") - alone
        priming = markers("system", "user") - 2 * each
    except ProviderError:  # Some templates take no system message, or only turns that alternate.
        each = exchange // 2
        priming = alone - each
    counting = Counting(exact=True, priming=max(0, priming), per_message=each, per_reply=exchange - 2 * each)
    return counting, max(0, alone - each - counting.priming)
