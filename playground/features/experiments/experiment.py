"""An Experiment: one conversation, variants of it, the inputs to try, and what replies must do."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from typing import Any, NamedTuple

from playground.core.document import Document
from playground.core.errors import InputError
from playground.core.message import Message
from playground.core.model import Model
from playground.core.setup import Setup
from playground.features.experiments.expectations import KINDS, Expectation
from playground.store import Chat
from playground.wire import with_values

MAX_VARIANTS = 8
MAX_INPUTS = 200
MAX_REPEATS = 20
MAX_TRIALS = 2_000
MAX_EXPECTATIONS = 20
MAX_FILLER = 2_000
MAX_NAME_CHARACTERS = 80

PARAMETER_FACTORS = {
    "temperature": "Temperature",
    "effort": "Reasoning effort",
    "thinking_budget": "Thinking budget",
    "reply_limit": "Reply limit",
    "top_p": "Top p",
    "seed": "Seed",
    "stop": "Stop sequences",
    "output_schema": "Output schema",
    "tool_choice": "Tool choice",
    "cache_lifetime": "Cache lifetime",
    "extra": "Other keys",
}
FACTORS = {
    "system": "System prompt",
    "instruction": "Instruction's wording",
    "role": "Instruction's role",
    "position": "Instruction's position",
    "policy": "Memory policy",
    "model": "Model",
    **PARAMETER_FACTORS,
}
"""What a variant may change."""
INSTRUCTION_ROLES = ("system", "developer", "user", "assistant")
DEPTHS = {"start": 0, "middle": 50, "end": 100}
AFTER_INPUT = "after-input"
_CONTRASTS: dict[str, tuple[Any, ...]] = {
    "role": ("system", "user"),
    "position": ("start", "end", "middle", AFTER_INPUT),
    "policy": ("full", "latest"),
    "temperature": (0.0, 1.0),
    "effort": ("low", "high"),
    "thinking_budget": (1024, 8192),
    "reply_limit": (256, 1024),
    "top_p": (1.0, 0.5),
    "seed": (1, 2),
    "tool_choice": ("none",),
    "cache_lifetime": ("5m", "1h"),
}


@dataclass(frozen=True, slots=True)
class Variant:
    """Each None leaves the experiment's own value in force."""

    name: str
    system: str | None = None
    instruction: str | None = None
    role: str | None = None
    position: str | None = None
    policy: str | None = None
    model: str | None = None
    temperature: float | None = None
    effort: str | None = None
    thinking_budget: int | None = None
    reply_limit: int | None = None
    top_p: float | None = None
    seed: int | None = None
    stop: tuple[str, ...] | None = None
    output_schema: str | None = None
    tool_choice: str | None = None
    cache_lifetime: str | None = None
    extra: str | None = None
    """This and `output_schema` are JSON, or empty for none."""


@dataclass(frozen=True, slots=True)
class Input:
    """A user message to try, with any expectations that are for it alone."""

    text: str
    expect: tuple[Expectation, ...] = ()


class Trial(NamedTuple):
    """One turn to make. Each is a position, from 0."""

    variant: int
    input: int
    repeat: int


@dataclass(frozen=True, slots=True)
class Experiment:
    name: str = "Experiment"
    about: str = ""
    system: str = ""
    messages: tuple[Message, ...] = ()
    """What follows the system prompt."""
    filler: int = 0
    """Generated exchanges that follow `messages`, to make a long context."""
    instruction: str = ""
    """One more message, whose role and position can vary."""
    role: str = "system"
    position: str = "start"
    setup: Setup = Setup()  # noqa: RUF009 (frozen)
    facts: tuple[str, ...] = ()
    documents: tuple[Document, ...] = ()
    variants: tuple[Variant, ...] = ()
    inputs: tuple[Input, ...] = ()
    expect: tuple[Expectation, ...] = ()
    repeats: int = 1

    def value(self, factor: str, variant: Variant | None = None) -> Any:
        """A factor as a variant has it, or as the experiment itself does."""
        if variant and (own := getattr(variant, factor)) is not None:
            return own
        if factor == "extra":
            return self.setup.extra.data if self.setup.extra and self.setup.extra.values else ""
        return getattr(self if hasattr(self, factor) else self.setup, factor)

    def setup_of(self, variant: Variant) -> Setup:
        setup = replace(self.setup, model=self.value("model", variant), policy=self.value("policy", variant))
        own = {name: value for name in PARAMETER_FACTORS if (value := getattr(variant, name)) is not None}
        room = setup.room_for_reasoning and variant.reply_limit is None
        return _with_factors(replace(setup, room_for_reasoning=room), own)

    def differences(self) -> list[str]:
        """The factors that are not the same in every variant."""
        return [factor for factor in FACTORS if len({self.value(factor, each) for each in self.variants}) > 1]

    def varied(self) -> list[str]:
        """The factors that any variant sets, whether or not they differ yet."""
        return [
            factor for factor in FACTORS if any(getattr(each, factor) is not None for each in self.variants)
        ]

    def sharing(self, factor: str, value: Any) -> "Experiment":
        """With one value of a factor for all."""
        unset: dict[str, Any] = {factor: None}
        variants = tuple(replace(each, **unset) for each in self.variants)
        if hasattr(self, factor):
            return replace(self, variants=variants, **{factor: value})
        if factor in PARAMETER_FACTORS:
            return replace(self, variants=variants, setup=_with_factors(self.setup, {factor: value}))
        return replace(self, variants=variants, setup=replace(self.setup, **{factor: value}))

    def varying(self, factors: Sequence[str]) -> "Experiment":
        """A newly varied factor starts from a contrast. One that no longer is takes the first's value."""
        changed = self
        for factor in set(self.varied()) - set(factors):
            changed = changed.sharing(factor, self.value(factor, self.variants[0]))
        for factor in set(factors) - set(self.varied()):
            own = self.value(factor)
            values = cycle(
                dict.fromkeys(each for each in (own, *_CONTRASTS.get(factor, ())) if each is not None)
            )
            variants = tuple(replace(each, **{factor: next(values)}) for each in changed.variants)
            changed = replace(changed, variants=variants)
        return changed

    def restoring(self, factor: str, earlier: Sequence[Variant]) -> "Experiment":
        """With a factor's earlier values, by variant name. The first variant's was shared, and so is kept."""
        values = {each.name: getattr(each, factor) for each in earlier[1:]}
        variants = (
            replace(each, **{factor: values[each.name]}) if each.name in values else each
            for each in self.variants
        )
        return replace(self, variants=tuple(variants))

    def trials(self) -> list[Trial]:
        """Variants take turns at going first, so that a slow spell or a warm cache favours none."""
        count = len(self.variants)
        return [
            Trial((variant + at + repeat) % count, at, repeat)
            for repeat in range(self.repeats)
            for at in range(len(self.inputs))
            for variant in range(count)
        ]

    def expectations_of(self, at: int) -> tuple[Expectation, ...]:
        return self.expect + self.inputs[at].expect

    @property
    def is_showable(self) -> bool:
        """A stored one may come from anyone's export, so it is held to the limits before use."""
        expected = (each for case in self.inputs for each in case.expect)
        return (
            1 <= len(self.variants) <= MAX_VARIANTS
            and len(self.inputs) <= MAX_INPUTS
            and 1 <= self.repeats <= MAX_REPEATS
            and 0 <= self.filler <= MAX_FILLER
            and all(each.kind in KINDS for each in (*self.expect, *expected))
        )

    def with_model(self, model: str) -> "Experiment":
        return replace(self, setup=replace(self.setup, model=str(Model.parse(model))))


def _with_factors(setup: Setup, values: dict[str, Any]) -> Setup:
    """Other keys take the place of the Setup's own, as every factor does."""
    setup = replace(setup, extra=None) if "extra" in values else setup
    return with_values(setup, values, Model.parse(setup.model))


def from_chat(chat: Chat) -> Experiment:
    """Two variants of the system prompt, as yet alike. An unanswered last message becomes the first input."""
    messages = [message for message in chat.conversation if message.enabled]
    system = messages.pop(0).text if messages and messages[0].role == "system" else ""
    asked = messages.pop().text if messages and messages[-1].role == "user" else ""
    return Experiment(
        name=chat.title[:MAX_NAME_CHARACTERS],
        system=system,
        messages=tuple(messages),
        setup=chat.setup,
        facts=tuple(note.text for note in chat.notes if note.kind == "facts" and not note.upto),
        documents=tuple(chat.documents),
        variants=(Variant("A", system=system), Variant("B", system=system)),
        inputs=(Input(asked),) if asked.strip() else (),
        repeats=3,
    )


def depth_of(position: str) -> int | None:
    """How far through the history, in percent; None for after the input."""
    if position == AFTER_INPUT:
        return None
    if position in DEPTHS:
        return DEPTHS[position]
    if re.fullmatch(r"(100|[0-9]{1,2})%", position):
        return int(position[:-1])
    raise InputError(
        f"{position[:40]!r} is not a position. "
        f"Write start, middle, end, {AFTER_INPUT}, or a depth such as 25%."
    )
