"""Reads a policy as people type it: `window:20`, `Tokens: 4,000, step = 1k`."""

import re
import unicodedata
from difflib import get_close_matches
from typing import Any

from playground.core.errors import InputError
from playground.memory.policy import OPTIONS, Option, Policy, Preset
from playground.memory.presets import PRESETS

_LONGEST = 300
_THOUSANDS = re.compile(r"(?<=\d)[,_](?=\d{3}(?!\d))")
_NAME_AND_VALUE = re.compile(r"([^\s:=]*)\s*[:=]?\s*(.*)", re.DOTALL)
_NUMBER = re.compile(r"([0-9]{1,9})\s*(k?)", re.IGNORECASE)


def parse_policy(text: str) -> Policy:
    """Raises InputError, naming the valid choices, for anything that is not a policy."""
    if len(text) > _LONGEST:
        raise InputError(f"A policy is at most {_LONGEST} characters. {_valid_policies()}")
    head, *rest = _THOUSANDS.sub("", unicodedata.normalize("NFKC", text)).split(",")
    name, size = _split(head)
    if name not in PRESETS:
        guess = "".join(f" Did you mean {near}?" for near in get_close_matches(name, PRESETS, n=1))
        raise InputError(f"{head.strip()!r} is not a policy.{guess} {_valid_policies()}")
    preset = PRESETS[name]

    chosen: dict[str, Any] = {}
    for name, value in (_split(piece) for piece in rest if piece.strip()):
        if name == "summary" and preset.summarises and not value:
            continue
        if name not in preset.options:
            valid = ", ".join(_spelling(OPTIONS[each]) for each in preset.options)
            raise InputError(f"{name!r} is not an option of {preset.name}. Its options are {valid}.")
        if name in chosen:
            raise InputError(f"The option {name} is given twice. Keep one.")
        chosen[name] = _value(OPTIONS[name], value)

    if "mask" in preset.options and any(
        value and OPTIONS[name].refines_mask for name, value in chosen.items()
    ):
        chosen["mask"] = True
    policy = Policy(preset, _size(preset, size), **chosen)
    if policy.step and policy.step >= (policy.size or 0):
        raise InputError(
            f"A step of {policy.step:,} would empty {preset.name}:{policy.size}. "
            f"Choose a step below {policy.size:,} {preset.unit}; a quarter of that works well."
        )
    return policy


def _split(piece: str) -> tuple[str, str]:
    found = _NAME_AND_VALUE.fullmatch(piece.strip())
    assert found, "the pattern matches any text"
    return found[1].lower(), found[2]


def _size(preset: Preset, text: str) -> int | None:
    if not text:
        return preset.default_size
    if preset.unit is None:
        raise InputError(f"{preset.name} takes no size. {_valid_policies()}")
    size, least = _number(text), 1 if preset.unit == "tokens" else 0
    if size is None or size < least:
        raise InputError(
            f"{text!r} is not a size for {preset.name}. Give a whole number of {preset.unit}, {least} or "
            f"more, and put options after a comma: {preset.name}:{preset.default_size or 4000},first=1."
        )
    return size


def _value(option: Option, text: str) -> int | bool | str:
    if option.takes == "number" and (number := _number(text)) is not None:
        return number
    if option.takes == "names" and (names := text.replace("+", " ").split()):
        return "+".join(dict.fromkeys(names))
    if not option.takes and not text:
        return True
    needs = {"number": "a whole number", "names": "names of tools", None: "no value"}[option.takes]
    raise InputError(f"The option {option.name} takes {needs}. Write {_spelling(option)}.")


def _number(text: str) -> int | None:
    found = _NUMBER.fullmatch(text)
    number = int(found[1]) * (1000 if found[2] else 1) if found else None
    return number if number is not None and number < 10**9 else None


def _spelling(option: Option) -> str:
    return option.name + {"number": "=N", "names": "=TOOL+TOOL", None: ""}[option.takes]


def _valid_policies() -> str:
    return f"The policies are {', '.join(str(Policy(each, each.default_size)) for each in PRESETS.values())}."
