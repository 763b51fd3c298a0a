"""Loads a model's real template and tokenizer from a folder, Hugging Face or a llama.cpp server."""

import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from playground.analysis.templates.sandbox import Output, run_confined
from playground.analysis.templates.template import BUILT_IN, Template, Tokenizer, built_in, from_file
from playground.core.errors import InputError, ProviderError, missing_extra
from playground.wire import LocalServer

MAX_TEMPLATE_CHARACTERS = 200_000
_HUB_NAME = re.compile(r"\w[\w.-]*/[\w.-]+")

Fetch = Callable[[str], Path | None]
"""Gives one of a model's files, if it has that file."""


def is_address(name: str) -> bool:
    return name.strip().lower().startswith(("http://", "https://"))


def load_template(name: str) -> Template:
    """By built-in name, server address, folder, Jinja file or Hugging Face name, in that order.

    This reads the disk and the network on behalf of whoever chose `name`.
    """
    name = name.strip()
    if name.lower() in BUILT_IN:
        return built_in(name.lower())
    if is_address(name):
        return from_server(LocalServer(name))
    try:
        path = Path(name).expanduser()
        if name and path.is_dir():
            return _from_files(name, path.resolve().name, lambda file: _existing(path / file))
        if path.is_file() and path.suffix == ".json":
            return _from_files(name, path.name, {"tokenizer_config.json": path}.get)
        if path.is_file():
            return _from_files(name, path.name, {"chat_template.jinja": path}.get)
    except (OSError, RuntimeError) as error:
        raise InputError(f"{name} cannot be read ({error}). Check the path and its permissions.") from None
    if _HUB_NAME.fullmatch(name):
        return _from_files(name, name.partition("/")[2], lambda file: _download(name, file))
    raise InputError(
        f"There is no template {name!r}. Give one of {', '.join(BUILT_IN)}, a model's folder, "
        "a Hugging Face name such as HuggingFaceTB/SmolLM2-135M-Instruct, or a llama.cpp server's address."
    )


def from_server(server: LocalServer) -> Template:
    """The server renders and tokenizes, so what is shown is what its model reads."""
    properties = server.properties()

    def run_one(variables: dict[str, Any]) -> Output:
        try:
            return Output(server.apply_template(variables["messages"], variables["tools"]))
        except ProviderError as error:
            if error.status in (400, 500):
                return Output(refusal=str(error))
            raise

    return Template(
        server.address,
        f"{properties.model} (server)",
        lambda inputs: [run_one(variables) for variables in inputs],
        properties.template,
        Tokenizer(properties.model, server.tokenize, reads_markers=True),
        frozenset(properties.special),
        served=True,
    )


def _existing(path: Path) -> Path | None:
    return path if path.is_file() else None


def _download(name: str, file: str) -> Path | None:
    try:
        from huggingface_hub import errors, hf_hub_download
    except ImportError:
        raise InputError(missing_extra(f"Loading {name}", "templates")) from None
    try:
        return Path(hf_hub_download(name, file))
    except errors.RemoteEntryNotFoundError:
        return None
    except Exception as error:
        # Offline, a file that the model never had looks like any other that is not in the cache.
        if file != "tokenizer_config.json" and isinstance(error, errors.LocalEntryNotFoundError):
            return None
        raise InputError(
            f"{name} is not a folder here, and Hugging Face did not supply it ({type(error).__name__}). "
            "Check the name and the connection; a gated model also needs HF_TOKEN."
        ) from None


def _from_files(name: str, label: str, fetch: Fetch) -> Template:
    config = _json(fetch("tokenizer_config.json"))
    source = _text(fetch("chat_template.jinja")) or config.get("chat_template")
    source = source or _json(fetch("chat_template.json")).get("chat_template")
    named = {"default": source}
    if isinstance(source, list):
        named = {each.get("name", ""): each.get("template") for each in source if isinstance(each, dict)}
    sources = {key: text for key, text in named.items() if text and isinstance(text, str)}
    if "default" not in sources:
        raise InputError(
            f"{name} has no chat template in chat_template.jinja or tokenizer_config.json. "
            "For a base model, choose the template `base`."
        )
    if max(map(len, sources.values())) > MAX_TEMPLATE_CHARACTERS:
        raise InputError(
            f"The template of {name} is over {MAX_TEMPLATE_CHARACTERS:,} characters. Choose another."
        )

    special = {
        key: text for key, value in config.items() if key.endswith("_token") and (text := _token(value))
    }
    file = fetch("tokenizer.json")
    tokenizer, added = from_file(label, file) if file else (None, frozenset[str]())

    def run(inputs: Sequence[dict[str, Any]]) -> list[Output]:
        chosen = sources.get("tool_use" if inputs[0]["tools"] else "default", sources["default"])
        return run_confined(chosen, [{"bos_token": "", "eos_token": ""} | special | each for each in inputs])

    return Template(name, label, run, sources["default"], tokenizer, added | frozenset(special.values()))


def _token(value: object) -> str:
    value = value.get("content") if isinstance(value, dict) else value
    return value if isinstance(value, str) else ""


def _text(path: Path | None) -> str:
    try:
        return path.read_text(encoding="utf-8-sig") if path else ""
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Give a model's folder or its template file.") from None


def _json(path: Path | None) -> dict[str, Any]:
    try:
        parsed = json.loads(_text(path) or "{}")
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON ({error}). Download it again.") from None
    return parsed if isinstance(parsed, dict) else {}
