"""What a lesson file may check, and what it may do. docs/lessons.md describes every field."""

import re
from dataclasses import asdict
from decimal import Decimal
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    TypeAdapter,
    model_validator,
)

from playground.core.errors import InputError
from playground.core.message import Message, Role, Text
from playground.core.model import Model, ProtocolName
from playground.core.setup import Setup
from playground.guards import GUARDS, validate
from playground.memory import PRESETS, parse_policy
from playground.tools import BUILTIN

Measure = Literal[
    "input_tokens",
    "cached_tokens",
    "resent_tokens",
    "system_tokens",
    "tool_tokens",
    "document_tokens",
    "summary_tokens",
    "messages",
    "calls",
    "cost_usd",
    "month_usd",
    "first_token_seconds",
    "reply_seconds",
]
MEASURES: tuple[Measure, ...] = get_args(Measure)
FIGURE = re.compile(r"\{(before\.)?([a-z]+_(?:tokens|usd)|[a-z_]+_seconds|messages|calls)\}")
"""Stands in a text for a figure of the turn that was checked, or of the one that passed the step before."""
FACT = re.compile(r"<([a-z_]+)>")
"""Stands in a check for whatever the learner said in place of one of the lesson's `facts`."""
Route = Literal["opening", "summary"]
"""How something from a lesson's opening got into a request. Saying it again is neither."""

T = TypeVar("T")


def among(names: Any) -> AfterValidator:
    def known(name: str) -> str:
        if name not in names:
            raise InputError(f"{name[:60]!r} is not one of {', '.join(names)}")
        return name

    return AfterValidator(known)


def _known_figures(text: str) -> str:
    for found in FIGURE.finditer(text):
        if found[2] not in MEASURES:
            raise InputError(f"{found[0]} is not a figure. The figures are {', '.join(MEASURES)}")
    return text


def with_changes(setup: Setup, changes: dict[str, Any]) -> Setup:
    """`changes` names only the fields that differ, at any depth."""

    def merged(old: Any, new: Any) -> Any:
        if isinstance(old, dict) and isinstance(new, dict):
            return old | {name: merged(old.get(name), value) for name, value in new.items()}
        return None if new == "null" else new

    return TypeAdapter(Setup).validate_python(merged(asdict(setup), changes), extra="forbid")


def _usable(changes: dict[str, Any]) -> dict[str, Any]:
    setup = with_changes(Setup(), changes)
    Model.parse(setup.model)
    Model.parse(setup.summary_model or setup.model)
    parse_policy(setup.policy)
    for guard in setup.guards:
        validate(guard)
    if unknown := set(setup.tools.builtin) - set(BUILTIN):
        raise InputError(f"{min(unknown)!r} is not a built-in tool. They are {', '.join(BUILTIN)}")
    setup.check()
    if setup.window is not None and setup.window <= setup.reply_reserve:
        raise InputError("reply_limit must be less than the window")
    return changes


Prose = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Figured = Annotated[Prose, AfterValidator(_known_figures)]
Some = Annotated[
    tuple[T, ...],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
    Field(min_length=1),
]
"""One value, or a list of them."""
Words = Some[Prose]
"""Any one of them will do."""
Changes = Annotated[dict[str, Any], AfterValidator(_usable)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class _OneOf(Section):
    """Exactly one field is given, apart from the modifiers."""

    modifiers: ClassVar[dict[str, tuple[str, ...]]]
    """Each with the fields that it goes with; with none, it goes with all."""

    @property
    def kind(self) -> str:
        return next(name for name in self.model_fields_set if name not in self.modifiers)

    @property
    def value(self) -> Any:
        return getattr(self, self.kind)

    @model_validator(mode="after")
    def _is_one(self) -> Self:
        if len(self.model_fields_set - set(self.modifiers)) != 1:
            kinds = ", ".join(name for name in type(self).model_fields if name not in self.modifiers)
            raise InputError(f"give exactly one of {kinds}. Start each with a dash of its own")
        for name, partners in self.modifiers.items():
            if name in self.model_fields_set and partners and self.kind not in partners:
                raise InputError(f"{name} goes only with {', '.join(partners)}")
        return self


class Bounds(Section):
    at_least: Decimal | None = None
    at_most: Decimal | None = None
    than_before: Literal["more", "less"] | None = None
    """Against the turn that passed the step before."""

    @model_validator(mode="after")
    def _can_fail_and_pass(self) -> Self:
        if not self.model_fields_set:
            raise InputError("give at_least, at_most or than_before")
        if self.at_least is not None and self.at_most is not None and self.at_least > self.at_most:
            raise InputError("at_least is above at_most")
        return self


_TEXTS = ("message_has", "message_lacks", "request_has", "request_lacks", "reply_has", "reply_lacks")
_TEXTS_AND_BYTES = (*_TEXTS, "earlier_has", "result_has", "body_has", "policy_has")


class Condition(_OneOf):
    """Something that must be true of one turn."""

    modifiers = {
        "role": ("request_has", "request_lacks", "messages"),
        "via": ("request_has",),
        "match_case": _TEXTS_AND_BYTES,
        "missing": (),
    }

    message_has: Words = ()
    message_lacks: Words = ()
    request_has: Words = ()
    request_lacks: Words = ()
    reply_has: Words = ()
    reply_lacks: Words = ()
    earlier_has: Words = ()
    result_has: Words = ()
    body_has: Words = ()
    policy_has: Words = ()
    outcome: Some[Literal["complete", "refused", "blocked"]] = ()
    policy: Some[Annotated[str, among(PRESETS)]] = ()
    protocol: Some[ProtocolName] = ()
    tool_called: Words = ()
    guard_fired: Some[Annotated[str, among(GUARDS)]] = ()
    input_tokens: Bounds | None = None
    cached_tokens: Bounds | None = None
    resent_tokens: Bounds | None = None
    system_tokens: Bounds | None = None
    tool_tokens: Bounds | None = None
    document_tokens: Bounds | None = None
    summary_tokens: Bounds | None = None
    messages: Bounds | None = None
    calls: Bounds | None = None
    cost_usd: Bounds | None = None

    role: Some[Role] = ()
    via: Some[Route] = ()
    match_case: bool = False
    missing: Figured = ""

    @property
    def is_about_the_reply(self) -> bool:
        """Whether it turns on how a model worded something, which no learner controls."""
        quotes_a_reply = self.kind == "request_has" and (
            self.role == ("assistant",) or self.via == ("summary",)
        )
        return quotes_a_reply or self.kind in ("reply_has", "reply_lacks", "earlier_has")


class ScriptedMessage(Section):
    """A message, or a user's message and its reply."""

    system: Prose = ""
    developer: Prose = ""
    user: Prose = ""
    assistant: Prose = ""
    enabled: bool = True
    pinned: bool = False
    repeat: int = Field(1, ge=1, le=200)
    """`{n}` in the text counts the repeats."""

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.texts:
            raise InputError("give the text under system, developer, user or assistant")
        return self

    @property
    def texts(self) -> dict[Role, str]:
        roles: tuple[Role, ...] = ("system", "developer", "user", "assistant")
        return {role: text for role in roles if (text := getattr(self, role))}

    def messages(self) -> list[Message]:
        return [
            Message(role, (Text(text.replace("{n}", str(number))),), enabled=self.enabled, pinned=self.pinned)
            for number in range(1, self.repeat + 1)
            for role, text in self.texts.items()
        ]


class Action(_OneOf):
    """One thing that "Show me" does."""

    modifiers = {"role": ("delete", "pin", "switch_on", "switch_off")}

    say: Prose = ""
    add: ScriptedMessage | None = None
    system_prompt: Prose = ""
    delete: Words = ()
    pin: Words = ()
    switch_on: Words = ()
    switch_off: Words = ()
    setup: Changes = {}
    documents: Literal["sample"] | None = None

    role: Some[Role] = ()
