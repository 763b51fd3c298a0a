"""What programs may rely on. A line of public_surface.txt is never changed or removed, only added."""

import dataclasses
import inspect
import json
from functools import cache
from pathlib import Path

import typer
from typer.testing import CliRunner

import playground
from playground.analysis.templates import BUILT_IN
from playground.cli import app
from playground.core.model import PROVIDERS
from playground.guards import GUARDS
from playground.memory import PRESETS
from playground.tools import BUILTIN

PROMISED = Path(__file__).with_name("public_surface.txt")
TALK = "User: My name is Ada.\nAssistant: Hello.\nUser: Thanks.\nUser: What is the weather in Oslo?"
EXPERIMENT = "version: 1\nvariants: [{name: A}, {name: B, system: Be brief.}]\ninputs: [Hello]"
PRINTING_JSON = {
    "count": ("-", TALK),
    "send": ("- --tool get_weather --guard pii", TALK),
    "convert": ("-", TALK),
    "render": ("- --template chatml", TALK),
    "check": ("-", TALK),
    "trace": ("-", TALK),
    "compare": ("- --policy full", TALK),
    "experiment": ("-", EXPERIMENT),
    "forecast": ("--calls 2 --input 10 --output 10", ""),
}


def python_names():
    for name in playground.__all__:
        value = getattr(playground, name)
        yield f"python {name}"
        if dataclasses.is_dataclass(value):
            fields = (field.name for field in dataclasses.fields(value))
            yield from (f"python {name}.{field}" for field in fields if not field.startswith("_"))
        elif inspect.isfunction(value):
            for at, parameter in enumerate(inspect.signature(value).parameters.values()):
                place = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else f"argument {at + 1}"
                default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
                yield f"python {name} {place} {parameter.name}{default}"


def flags():
    root = typer.main.get_command(app)
    for name, command in {"": root, **root.commands}.items():
        for parameter in command.params:
            for flag in (*parameter.opts, *parameter.secondary_opts):
                yield " ".join(
                    filter(None, ("playground", name, flag if flag.startswith("-") else flag.upper()))
                )


def values():
    for kind, names in {
        "provider": PROVIDERS,
        "guard": GUARDS,
        "tool": BUILTIN,
        "template": BUILT_IN,
    }.items():
        yield from (f"{kind} {name}" for name in names)
    for name, preset in PRESETS.items():
        yield " ".join((f"policy {name}", preset.unit or "unsized"))
        yield from (f"policy {name},{option}" for option in preset.options)


def keys_in(value, path):
    if isinstance(value, list):
        for item in value:
            yield from keys_in(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            if key != "arguments":  # These are the tool's own.
                yield from keys_in(item, f"{path}.{key}")


def json_keys():
    for command, (options, given) in PRINTING_JSON.items():
        printed = CliRunner().invoke(app, [command, *options.split(), "--json"], input=given).stdout
        yield from keys_in(json.loads(printed), f"json {command} ")


@cache
def surface():
    return {*python_names(), *flags(), *values(), *json_keys()}


def test_nothing_promised_has_gone():
    assert set(PROMISED.read_text("utf-8").splitlines()) - surface() == set()


def test_nothing_is_public_without_being_promised():
    assert surface() - set(PROMISED.read_text("utf-8").splitlines()) == set()
