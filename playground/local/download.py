"""Downloads a built-in model and converts it. What has arrived is kept, and a new try carries on."""

import errno
import hashlib
import os
import shutil
import time
from pathlib import Path

import httpx

from playground.core.errors import InputError
from playground.core.job import Job
from playground.local.files import BUILT_IN, DOWNLOAD_MB, FOLDER_VARIABLE, KEPT_MB, WEIGHTS

_ATTEMPTS = 4
"""In a row that bring nothing."""


class _Cancelled(Exception):
    pass


class Download(Job):
    """`doing` and `share` say how far it is."""

    BUSY = "That model is being downloaded already."

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.model = BUILT_IN[name]
        self.doing, self.share = "Connecting", 0.0

    def work(self) -> None:
        from filelock import FileLock, Timeout

        from playground.local.convert import convert

        folder = self.model.path.parent
        full = (
            f"The disk is too full: the model needs {DOWNLOAD_MB + KEPT_MB:,} MB in {folder} while it is "
            f"prepared. Free some space, or set {FOLDER_VARIABLE} to another folder."
        )
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / "lock", timeout=0):
                if self.model.path.is_file():
                    return
                held = sum(file.stat().st_size for file in folder.iterdir())
                if shutil.disk_usage(folder).free + held < (DOWNLOAD_MB + KEPT_MB) * 10**6:
                    raise InputError(full)
                for name, digest in self.model.files.items():
                    self._fetch(folder / name, digest)
                convert(folder / WEIGHTS, self.model.path, lambda share: self._report("Converting", share))
                (folder / WEIGHTS).unlink()
        except _Cancelled:
            return
        except Timeout:
            raise InputError("Another window or command is downloading this model. Wait for it.") from None
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise InputError(full) from None
            raise InputError(
                f"{folder} cannot be written: {error.strerror or error}. Check that the disk has room, or "
                f"set {FOLDER_VARIABLE} to another folder."
            ) from None

    def _report(self, doing: str, share: float) -> None:
        self.doing, self.share = doing, min(1, share)
        if self.cancel.is_set():
            raise _Cancelled

    def _fetch(self, target: Path, digest: str) -> None:
        target.touch()
        if self._is_whole(target, digest):
            return
        failures = 0
        while True:
            before = target.stat().st_size
            try:
                self._receive(target)
                break
            except httpx.HTTPError as error:
                failures = 1 if target.stat().st_size > before else failures + 1
                if failures == _ATTEMPTS:
                    raise InputError(_interrupted(error)) from None
                self._report("Reconnecting", self.share)
                time.sleep(failures / 2)
        if not self._is_whole(target, digest):
            target.unlink()
            raise InputError(f"The download of {target.name} was corrupt, and has been deleted. Try again.")

    def _is_whole(self, target: Path, digest: str) -> bool:
        self._report("Checking", self.share)
        with target.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == digest

    def _receive(self, target: Path) -> None:
        hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
        url = f"{hub}/{self.model.repository}/resolve/{self.model.revision}/{target.name}"
        headers = {"Accept-Encoding": "identity"}
        if size := target.stat().st_size:
            headers["Range"] = f"bytes={size}-"
        with httpx.stream("GET", url, headers=headers, follow_redirects=True, timeout=30) as response:
            if response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
                return  # Nothing is missing, so the check decides.
            response.raise_for_status()
            with target.open("ab" if response.status_code == httpx.codes.PARTIAL_CONTENT else "wb") as file:
                for chunk in response.iter_bytes():
                    file.write(chunk)
                    done = file.tell() / 10**6
                    self._report(f"Downloading: {done:,.0f} of {DOWNLOAD_MB:,} MB", done / DOWNLOAD_MB)


def _interrupted(error: httpx.HTTPError) -> str:
    why = "could not be reached"
    if isinstance(error, httpx.HTTPStatusError):
        why = f"answered {error.response.status_code}"
    return (
        f"The download stopped, as Hugging Face {why}. Check the connection and try again: it carries on "
        "from where it stopped."
    )
