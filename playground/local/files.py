"""Which file a `local:` model is, and the two that can be downloaded."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from playground.core.errors import InputError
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
