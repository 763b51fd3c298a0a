"""The files that calls are written to. Neither a call nor what a file already held is lost."""

import json
import os
import re
import shutil
import sys
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import IO

from playground.core.errors import StoreError
from playground.core.settings import data_folder
from playground.text.loose_json import Json
from playground.transcripts.logs.packing import packed


def recordings() -> list[Path]:
    """Newest first. A run has no file until its first call."""
    return sorted(_folder().glob("*.jsonl"), reverse=True)


def new_recording(name: str = "") -> Path:
    parts = (
        time.strftime("%Y-%m-%d-%H%M%S"),
        str(os.getpid()),
        re.sub(r"[^\w.]+", "-", name)[:60].strip("-."),
    )
    return _folder() / f"{'-'.join(filter(None, parts))}.jsonl"


def name_for(command: Sequence[str]) -> str:
    """Its script, or else its program. No other argument is used, since one may be a key."""
    scripts = (each for each in command[1:4] if each.endswith((".py", ".js", ".mjs", ".ts", ".rb", ".sh")))
    return Path(next((each for each in scripts if os.path.isfile(each)), command[0])).name if command else ""


def delete_recordings() -> None:
    for path in recordings():
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise StoreError(f"{path} could not be deleted: {error.strerror}. Delete it yourself.") from None


def _folder() -> Path:
    return data_folder() / "recordings"


_MOST_WAITING_BYTES = 256_000_000


class RecordingFile:
    """Only ever added to. A line that cannot be written waits in memory, and is tried again."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.written = 0
        self._waiting: deque[tuple[bytes, bool]] = deque()
        """Each line, and whether it is a call."""
        self._chunks: set[str] = set()
        """Those that it holds, or will once the waiting lines are written."""

    def add(self, record: Json) -> None:
        if self.written and not self._waiting and not (self.path.exists() and self.path.stat().st_size):
            self._chunks.clear()  # It was deleted or emptied.
        if sum(len(line) for line, _ in self._waiting) >= _MOST_WAITING_BYTES:
            return
        if "request" in record:
            line, names = packed(record, self._chunks)
            self._chunks.update(names)
        else:
            line = json.dumps(record).encode() + b"\n"
        self._waiting.append((line, "request" in record))

    def flush(self) -> None:
        while self._waiting:
            self._prepare()
            _append(self.path, self._waiting[0][0])
            self.written += self._waiting.popleft()[1]

    def close(self) -> None:
        self.flush()

    def _prepare(self) -> None:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)


class SavedFile(RecordingFile):
    """The user's copy of one run. An earlier run stays in it until the first call, and then moves aside."""

    def __init__(self, path: Path, tell: Callable[[str], None]) -> None:
        super().__init__(path)
        self._tell = tell
        self._lock: IO[bytes] | None = None

    def check(self) -> None:
        """Raises OSError if it cannot be written."""
        _open(self.path, "ab").close()

    def close(self) -> None:
        try:
            self.flush()
        finally:
            if self._lock:
                self._lock.close()

    def _prepare(self) -> None:
        if self._lock:
            return
        self._lock = _open(self.path, "ab")
        if not _take_lock(self._lock, alone=True):
            self._tell(f"Another recorder is writing to {self.path}, so it will hold the calls of both.")
        elif self.path.stat().st_size:
            try:
                kept = _copy_aside(self.path)
                self._lock.truncate(0)
                self._tell(f"What {self.path} held before is now in {kept}.")
            except OSError:
                self._tell(f"What {self.path} held cannot be moved aside, so the calls are added after it.")
        _take_lock(self._lock, alone=False)


def _open(path: Path, mode: str) -> IO[bytes]:
    return open(path, mode, buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600))


def _append(path: Path, line: bytes) -> None:
    with _open(path, "ab") as file:
        if size := path.stat().st_size:
            with path.open("rb") as earlier:
                earlier.seek(size - 1)
                if earlier.read(1) != b"\n":  # Another writer was cut off.
                    line = b"\n" + line
        done = 0
        try:
            while done < len(line):
                done += file.write(line[done:])
        except OSError:
            with suppress(OSError):
                if path.stat().st_size == size + done:  # Or another's line would go with our half.
                    file.truncate(size)
            raise


def _copy_aside(path: Path) -> Path:
    """To the first free name of run.jsonl.1, run.jsonl.2 and so on."""
    names = (path.with_name(f"{path.name}.{number}") for number in count(1))
    kept = next(name for name in names if not os.path.lexists(name))
    _open(kept, "xb").close()
    try:
        shutil.copyfile(path, kept)
    except OSError:
        kept.unlink()
        raise
    return kept


def _take_lock(file: IO[bytes], alone: bool) -> bool:
    """False if it is wanted alone and another recorder has it. With no locks to be had, none is seen."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)
        except OSError as error:
            return not isinstance(error, BlockingIOError)
    return True
