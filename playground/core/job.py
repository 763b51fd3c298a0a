"""A Job: work in the background that reports its progress and can be stopped.

Any click stops a Streamlit script, so whatever costs money runs as a Job, which pages only watch.
"""

import logging
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import ClassVar, Self

from playground.core.errors import InputError, PlaygroundError

Progress = Callable[[str, float], object]
"""Told what is being done and its share done. It may raise, to stop the work."""

_log = logging.getLogger(__name__)


def quietly(doing: str, done: float) -> None:
    pass


class Job:
    """Of one kind of Job, only one runs in each `lane`, such as a conversation."""

    BUSY: ClassVar[str] = "That is still running. Wait for it, or cancel it."
    _running: ClassVar[dict[tuple[type, Hashable], "Job"]] = {}

    def __init__(self, lane: Hashable) -> None:
        self.cancel = threading.Event()
        self.done = threading.Event()
        self.error = ""
        self._key = (type(self), lane)

    @classmethod
    def running(cls, lane: Hashable) -> Self | None:
        job = cls._running.get((cls, lane))
        return job if isinstance(job, cls) else None

    def work(self) -> None:
        raise NotImplementedError

    def prepare(self) -> None:
        """Runs in the caller's thread. If it raises, so does `start`, and no work is done."""

    def finish(self) -> None:
        """Runs last, however the work ended."""

    def start(self) -> Self:
        if self._running.setdefault(self._key, self) is not self:
            raise InputError(self.BUSY)
        try:
            self.prepare()
        except BaseException:
            self._release()
            raise
        threading.Thread(target=self._run, daemon=True).start()
        return self

    def wait(self) -> Self:
        """For a command. Ctrl-C stops the work, and lets it save what it has."""
        try:
            while not self.done.wait(0.1):
                pass
        except KeyboardInterrupt:
            self.cancel.set()
            self.done.wait()
            raise
        return self

    @contextmanager
    def noting_failure(self) -> Iterator[None]:
        try:
            yield
        except PlaygroundError as error:
            self.error = self.error or str(error)
        except Exception:
            _log.exception("%s failed unexpectedly", type(self).__name__)
            self.error = "It failed unexpectedly. Nothing is lost, and the server's log has the details."

    def _run(self) -> None:
        try:
            with self.noting_failure():
                self.work()
        finally:
            self._release()

    def _release(self) -> None:
        try:
            self.finish()
        finally:
            del self._running[self._key]
            self.done.set()
