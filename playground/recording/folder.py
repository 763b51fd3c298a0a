"""Where recordings are kept: one file for each run, in the data folder."""

import os
import time
from pathlib import Path

from playground.core.data_folder import data_folder
from playground.core.errors import StoreError


def recordings() -> list[Path]:
    """Newest first. A run has no file until its first call."""
    return sorted(_folder().glob("*.jsonl"), reverse=True)


def new_recording() -> Path:
    return _folder() / f"{time.strftime('%Y-%m-%d-%H%M%S')}-{os.getpid()}.jsonl"


def delete_recordings() -> None:
    for path in recordings():
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise StoreError(f"{path} could not be deleted: {error.strerror}. Delete it yourself.") from None


def _folder() -> Path:
    return data_folder() / "recordings"
