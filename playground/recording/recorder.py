"""Writes each captured call to the recording's files, on a thread of its own so that no call waits."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from playground.recording.capture import Capture, Unrecordable
from playground.recording.file import RecordingFile, SavedFile
from playground.recording.folder import new_recording
from playground.text.loose_json import Json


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
