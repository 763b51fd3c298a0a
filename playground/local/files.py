"""The files of `local:` models, and downloading the built-in ones. A new try carries on from the last."""

import errno
import hashlib
import os
import shutil
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import httpx

from playground.core.errors import InputError
from playground.core.job import Job
from playground.core.model import Model

FOLDER_VARIABLE = "PLAYGROUND_MODELS"
WEIGHTS = "model.safetensors"
DOWNLOAD_MB, KEPT_MB = 726, 389
"""Of each built-in model. It is kept with 8 bits to a weight, where the download has 16."""

_TOKENIZER = "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c"


@dataclass(frozen=True, slots=True)
class BuiltInModel:
    repository: str
    """On Hugging Face."""
    revision: str
    files: Mapping[str, str]
    """The SHA-256 of each."""

    @property
    def title(self) -> str:
        return self.repository.partition("/")[2]

    @property
    def path(self) -> Path:
        return models_folder() / self.title / "model.gguf"


BUILT_IN = {
    "smol": BuiltInModel(
        "HuggingFaceTB/SmolLM2-360M-Instruct",
        "a10cc1512eabd3dde888204e902eca88bddb4951",
        {
            "config.json": "224f72354f10d617a359cc82ad15a3c96e866b9b2ffadb81997eeea9e88e22ee",
            "tokenizer.json": _TOKENIZER,
            "tokenizer_config.json": "4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df",
            WEIGHTS: "e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e",
        },
    ),
    "smol-base": BuiltInModel(
        "HuggingFaceTB/SmolLM2-360M",
        "f8027fd0eaeea54caa13c31d31b9fdc459c38b49",
        {
            "config.json": "34f7801487078de7e434e19162c497e5cc6ff397080e40e8586627cb68a5168a",
            "tokenizer.json": _TOKENIZER,
            "tokenizer_config.json": "4bb9af56a342753d39374f4016a16574cab299fe088e896f425ce3c433f61424",
            WEIGHTS: "7aaff6661428bed033abba9522bec81938678642cca3181fe752b6ca9e1e540f",
        },
    ),
}


def models_folder() -> Path:
    """PLAYGROUND_MODELS, or else the system's usual place for a user's cache."""
    if folder := os.environ.get(FOLDER_VARIABLE, "").strip():
        return Path(folder).expanduser().absolute()
    from platformdirs import user_cache_path

    return user_cache_path("context-playground", appauthor=False) / "models"


def missing_runtime() -> str:
    """Why no model can be run here, or nothing."""
    if find_spec("xllamacpp"):
        return ""
    return (
        f"The small model needs the xllamacpp package, which is not installed on this {sys.platform} system. "
        "It is built for 64-bit Linux, macOS and Windows. Elsewhere, run a llama.cpp server and choose it as "
        "a provider."
    )


def needs_download(model: Model) -> bool:
    return model.is_local and model.name in BUILT_IN and not BUILT_IN[model.name].path.is_file()


def file_of(model: Model) -> Path:
    """Its GGUF file, or an InputError that says what is wrong with it."""
    if needs_download(model):
        raise InputError(f"{model} is not downloaded yet. Choose it under the model button, in Chat.")
    path = BUILT_IN[model.name].path if model.name in BUILT_IN else Path(os.path.expanduser(model.name))
    if not os.path.isfile(path):
        raise InputError(
            f"There is no file {model.name[:200]}. Write local:smol, local:smol-base, or local: and the "
            "path of a GGUF file."
        )
    try:
        with path.open("rb") as file:
            is_gguf = file.read(4) == b"GGUF"
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    if not is_gguf:
        raise InputError(f"{path} is not a GGUF file. {remedy_for(model)}")
    return path.absolute()


def remedy_for(model: Model) -> str:
    """For a file that is damaged."""
    if model.name in BUILT_IN:
        return "Delete it, and choose the model again to download it afresh."
    return "Choose a whole model file in GGUF, llama.cpp's format."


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
