"""Where recordings are kept: one file for each run, in the data folder."""

import os
import re
import time
from collections.abc import Sequence
from pathlib import Path

from playground.core.data_folder import data_folder
from playground.core.errors import StoreError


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
