"""`families.toml`: its columns, and looking a model up. Its opening comment says how rows combine."""

import re
import tomllib
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, Literal

from playground.core.billing import CacheRules
from playground.core.model import Model

Vocabulary = Literal["o200k_base", "cl100k_base"]


@dataclass(frozen=True, slots=True)
class Counting:
    """What a model adds around a request's text. Its whole numbers are tokens."""

    vocabulary: Vocabulary = "o200k_base"
    """The model's own, or the stand-in for one that is not public."""
    exact: bool = False
    """Recordings show that plain messages are counted exactly."""
    scale: float = 1
    """The model's tokens for each of the stand-in's."""
    priming: int = 3
    per_message: int = 4
    """The role and the markers around it."""
    per_reply: int = 0
    """Added to an assistant message that calls no tool."""
    per_name: int = 1
    per_call: int = 3
    """The markers around a tool call and its result."""
    parallel: int = 0
    """Added once to a message that makes several calls."""
    per_parallel_call: int = 0
    definitions: Literal["namespace", "json"] = "json"
    """How the model is shown its tools."""
    tools_alone: int = 20
    """The wrapping of the definitions in a request with no system message."""
    tools_with_system: int = 16
    definition_scale: float = 1
    """The model's tokens for each of the stand-in's, in a definition that is shown as JSON."""
    with_forced_call: int = 0
    """Added when the model must call a tool."""
    with_thinking: int = 0
    """Added when it is given a thinking budget."""
    with_schema: int = 0
    """The wrapping of an output schema."""
    schema_scale: float = 1
    """0 where an output schema is not billed."""
    keeps_reasoning: bool = True
    """False if it reads only the reasoning of the current turn, though earlier reasoning is sent."""
    seal_scale: float = 0
    """Tokens for each character of a signature or of encrypted reasoning."""
    empty_seal: int = 0
    """How many characters these have when they hold nothing."""


@dataclass(frozen=True, slots=True)
class MediaCounting:
    """An image costs `base`, and `per_unit` for each of the pieces that its scheme cuts it into."""

    known: bool = False
    scheme: Literal["tiles", "patches", "crops", "grid"] = "patches"
    """`tokens/media.py` has the formula of each."""
    base: int = 0
    per_unit: float = 1
    patch: int = 32
    """A patch's side, in pixels."""
    longest: int = 2048
    """A longer side is shrunk to this."""
    most: int = 1536
    """An image is shrunk until it has no more pieces than this."""
    original: tuple[int, ...] = ()
    """`longest` and `most` at the detail "original", if the model has it."""
    detail: str = "high"
    """The detail that it takes when none is asked for."""
    per_page: int = 1000
    """For the picture of a PDF's page."""
    pdf_text: bool = True
    """A PDF's text is billed as well."""


@dataclass(frozen=True, slots=True)
class Family:
    """All that the table says about one model."""

    name: str = "other"
    maker: str = "other"
    counting: Counting = field(default_factory=Counting)
    media_counting: MediaCounting = field(default_factory=MediaCounting)
    cache: CacheRules | None = None
    """None where there is no prompt cache, or we do not know its rules."""
    input_limit: int | None = None
    """Set where the model takes less input than its listed window."""
    retires: date | None = None
    """The first day on which its provider no longer serves it."""

    efforts: tuple[str, ...] | None = None
    """The reasoning efforts that it takes, lowest first, with "none" if reasoning can be turned off.
    Empty if it does not reason. None if we do not know, and so send whatever was asked for."""
    reasons_by_default: bool = False
    """It reasons, within the reply limit, when the request sets no effort."""
    takes_effort: bool = True
    """False if it reasons only to a budget, so that an effort has to be sent as one."""
    takes_budget: bool = False
    """It takes a number of thinking tokens."""
    thinking_off: Literal["disabled", "between_tools"] = "disabled"
    """The `thinking.type` that stands for the effort "none" on Anthropic's protocol."""
    sampling: Literal["always", "without_reasoning", "never"] = "always"
    """When it takes `temperature` and `top_p`."""
    chat_tools_need_no_reasoning: bool = False
    """Chat Completions takes its tools only with the effort "none". Otherwise they need Responses."""
    forced_tool_choice: bool = True
    """It can be made to call a tool."""
    output_schema: bool = True
    root_combinators: bool = True
    """A tool's schema may have `anyOf`, `oneOf` or `allOf` at its root."""
    system_mid_conversation: bool = True
    """A system message may stay where it stands, after the conversation has begun."""
    prefill: bool = False
    """It continues a reply that the request ends on."""
    call_id: str = ""
    """A pattern that a tool call's whole id must match, where the model is stricter than its protocol."""
    least_compaction: int | None = None
    """The lowest trigger that the provider's own compaction takes, in tokens. None if it has none."""
    signs_calls: bool = False
    """A past tool call is refused without a thought signature."""
    media: tuple[str, ...] = ("image", "pdf")
    """The kinds of attachment that it reads."""

    sources: tuple[str, ...] = ()
    """Where these facts come from."""

    def reasons(self, effort: str | None = None) -> bool:
        """Whether it reasons when asked for this effort, or for none in particular."""
        if not effort or self.efforts == ():
            return self.reasons_by_default
        return effort != "none" or (self.efforts is not None and "none" not in self.efforts)

    def is_retired(self, today: date) -> bool:
        return self.retires is not None and today >= self.retires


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


def today() -> date:
    return datetime.now(UTC).date()


def is_retired(model: Model) -> bool:
    return family_of(model).is_retired(today())


def retirement_notice(model: Model, within_days: int = 0) -> str:
    """Empty unless the model is retired, or will be within that many days."""
    day = family_of(model).retires
    if day is None or (day - today()).days > within_days:
        return ""
    if not is_retired(model):
        return f"{model} retires on {day}, when its provider stops serving it."
    return (
        f"{model} was retired on {day}, and its provider no longer serves it. "
        "It can still be counted, priced and mocked."
    )
