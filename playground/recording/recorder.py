"""Writes each captured call to the recording's files, on a thread of its own so that no call waits."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from playground.recording.capture import Capture, Unrecordable
from playground.recording.folder import new_recording


class Recorder:
    """Never raises. What goes wrong is told to `report`, once for each cause."""

    def __init__(self, report: Callable[[str], None], save: Path | None = None) -> None:
        self.own = new_recording()
        self.calls = 0
        self.written = dict.fromkeys(filter(None, (save, self.own)), 0)
        """How many of the calls each file holds."""
        self._report = report
        self._reported: set[str] = set()
        self._thread = ThreadPoolExecutor(1, "playground-recorder")
        if save:
            self._write(save, b"", "wb")

    def add(self, capture: Capture) -> None:
        self._thread.submit(self._record, capture)

    def close(self) -> None:
        """Waits until every call is written."""
        self._thread.shutdown()

    def tell(self, problem: str) -> None:
        if problem not in self._reported:
            self._reported.add(problem)
            self._report(problem)

    def _record(self, capture: Capture) -> None:
        self.calls += 1
        try:
            line = capture.line()
        except Exception as error:  # Another error's text could quote a key.
            why = error if isinstance(error, Unrecordable) else f"it caused a {type(error).__name__}"
            self.tell(f"A call was passed on but not recorded: {why}.")
            return
        with suppress(OSError):  # The write says what is wrong.
            self.own.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        for path in self.written:
            self.written[path] += self._write(path, line, "ab")

    def _write(self, path: Path, line: bytes, mode: str) -> bool:
        try:
            with open(path, mode, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(line)
        except OSError as error:
            self.tell(f"Calls cannot be recorded in {path}: {error.strerror}. They are still passed on.")
            return False
        return True
