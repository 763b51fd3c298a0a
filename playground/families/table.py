"""Looks a model up in `families.toml`, whose opening comment says how rows combine."""

import re
import tomllib
from dataclasses import replace
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from playground.core.billing import CacheRules
from playground.core.model import Model
from playground.families.family import Family

# What gateways and fine-tuning put before a model's own name.
_PREFIX = re.compile(r"^(.*/)?(ft:|([a-z]+\.)?anthropic\.)?")


@cache
def table() -> dict[str, Any]:
    return tomllib.loads((files("playground.families") / "families.toml").read_text("utf-8"))


@lru_cache(maxsize=1024)
def family_of(model: Model) -> Family:
    """Goes by the name, so a gateway's `openai/gpt-4o` has gpt-4o's rules, though no exact counts."""
    name = _PREFIX.sub("", model.name.lower())
    family = Family(maker=_maker(name, model.provider))
    for row in (*table()[family.maker], *table()["any"]):
        on_provider = model.provider in row.get("providers", [model.provider])
        whole_name = re.fullmatch(row.get("whole_name", ".*"), model.name.lower(), re.DOTALL)
        if on_provider and whole_name and re.match(row.get("names", ""), name):
            family = with_row(family, row)
    return family


def _maker(name: str, provider: str) -> str:
    makers: dict[str, Any] = table()["makers"]
    by_name = (maker for maker, rule in makers.items() if re.match(rule["names"], name))
    by_provider = (maker for maker, rule in makers.items() if provider in rule["providers"])
    return next(by_name, None) or next(by_provider, "other")


def with_row(family: Family, row: dict[str, Any]) -> Family:
    columns = {
        column: value
        for column, value in _frozen(row).items()
        if column not in ("names", "whole_name", "providers", "source")
    }
    for column in ("counting", "media_counting"):
        columns[column] = replace(getattr(family, column), **_frozen(row.get(column, {})))
    if "cache" in row:
        cache = family.cache or CacheRules(0)
        columns["cache"] = replace(cache, **_frozen(row["cache"])) if row["cache"] else None
    sources = tuple(dict.fromkeys((*family.sources, *(table()["sources"][key] for key in row["source"]))))
    return replace(family, **columns, sources=sources)


def _frozen(columns: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in columns.items()}
