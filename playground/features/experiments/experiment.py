"""An Experiment: one conversation, variants of it, the inputs to try, and what replies must do."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle
from typing import Any, NamedTuple

from playground.core.document import Document
from playground.core.media import Media
from playground.core.message import Message, Text
from playground.core.model import Model
from playground.core.setup import Setup
from playground.features.experiments.expectations import (
    KINDS,
    RUBRIC,
    Expectation,
    Values,
    fill,
    names_in,
    value_of,
)
from playground.features.experiments.factors import CONTRASTS, FACTORS, PARAMETER_FACTORS
from playground.wire import with_values

MAX_VARIANTS = 8
MAX_INPUTS = 200
MAX_TURNS = 50
MAX_REPEATS = 20
MAX_TRIALS = 2_000
MAX_REPLIES = 10_000
MAX_EXPECTATIONS = 20
MAX_FILLER = 2_000
MAX_NAME_CHARACTERS = 80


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
    """Empty for the experiment's own `input`."""
    expect: tuple[Expectation, ...] = ()
    vars: Values = ()
    images: tuple[Media, ...] = ()
    earlier: tuple["Input", ...] = ()
    """The turns before it, if it ends a scripted conversation. Its `vars` fill them too."""
    pinned: bool = False

    @classmethod
    def of(cls, turns: Sequence["Input"], values: Values = ()) -> "Input":
        return replace(turns[-1], earlier=tuple(turns[:-1]), vars=values)

    @property
    def turns(self) -> tuple["Input", ...]:
        return (*self.earlier, replace(self, earlier=(), vars=()))

    @property
    def identity(self) -> tuple[object, ...]:
        """All but its last turn's expectations."""
        return self.text, self.vars, tuple(image.sha256 for image in self.images), self.earlier

    def __str__(self) -> str:
        said = " → ".join(filter(None, (turn.text for turn in self.turns)))
        values = (f"{name}: {value}" for name, value in self.vars)
        return " · ".join(filter(None, (said, *values, *(f"[{each.label}]" for each in self.images))))


class Trial(NamedTuple):
    """One conversation to have. Each is a position, from 0."""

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
    """Of every input's last reply."""
    always: tuple[Expectation, ...] = ()
    """Of every reply."""
    repeats: int = 1
    input: str = ""
    """The user message of the inputs that have only variables or images."""
    judge: str = ""
    """The model that judges rubrics; empty for the first variant's."""
    chat_id: str = field(default="", compare=False)
    """The stored conversation that it was started from. It is erased and deleted with that one."""
    added_from: tuple[str, ...] = field(default=(), compare=False)
    """So it is with these, whose turns were added later."""

    @property
    def sources(self) -> list[str]:
        return [*filter(None, dict.fromkeys((self.chat_id, *self.added_from)))]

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
                dict.fromkeys(each for each in (own, *CONTRASTS.get(factor, ())) if each is not None)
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

    def expectations_of(self, case: Input, turn: int = -1) -> tuple[Expectation, ...]:
        own = case.expect + self.expect if turn in (-1, len(case.earlier)) else case.earlier[turn].expect
        return tuple(filter(None, (each.filled(case.vars) for each in own + self.always)))

    @property
    def expectations(self) -> list[Expectation]:
        """All of them, unfilled."""
        own = (each for case in self.inputs for turn in case.turns for each in turn.expect)
        return [*self.expect, *self.always, *own]

    @property
    def has_rubrics(self) -> bool:
        return any(each.kind == RUBRIC for each in self.expectations)

    @property
    def models(self) -> list[str]:
        """All that a run calls."""
        models = [self.value("model", each) for each in self.variants]
        if self.has_rubrics:
            models.append(self.judge_model)
        return list(dict.fromkeys(models))

    @property
    def judge_model(self) -> str:
        return self.judge or str(self.value("model", self.variants[0]))

    def asked(self, case: Input) -> list[Message]:
        """An input's user messages, filled. Images come first, as they do in Chat."""

        def message(turn: Input) -> Message:
            text = fill(turn.text or self.input, case.vars)
            return Message(
                "user", (*turn.images, *([Text(text)] if text or not turn.images else [])), pinned=turn.pinned
            )

        return list(map(message, case.turns))

    def templates(self, *variants: Variant) -> list[str]:
        """The texts with variables that come before any input, in these variants or else in all."""
        own = (
            self.value(factor, each)
            for each in variants or self.variants
            for factor in ("system", "instruction")
        )
        return [
            text for text in (*dict.fromkeys(own), *(each.text for each in self.messages)) if "{{" in text
        ]

    def variables(self) -> list[str]:
        """The names that any text or expectation uses."""
        texts = (*self.templates(), self.input, *(turn.text for case in self.inputs for turn in case.turns))
        return list(dict.fromkeys(names_in((*texts, *(each.template for each in self.expectations)))))

    def first_alike(self) -> list[int]:
        """For each input, the first that sends the same. One that differs in an unused column is no other."""
        names, first = dict.fromkeys(names_in(self.templates())), dict[object, int]()
        return [
            first.setdefault(
                (*(each.digest for each in self.asked(case)), *(value_of(name, case.vars) for name in names)),
                at,
            )
            for at, case in enumerate(self.inputs)
        ]

    @property
    def is_showable(self) -> bool:
        """A stored one may come from anyone's export, so it is held to the limits before use."""
        return (
            1 <= len(self.variants) <= MAX_VARIANTS
            and len(self.inputs) <= MAX_INPUTS
            and all(len(case.earlier) < MAX_TURNS for case in self.inputs)
            and 1 <= self.repeats <= MAX_REPEATS
            and 0 <= self.filler <= MAX_FILLER
            and all(each.kind in KINDS for each in self.expectations)
        )

    def with_model(self, model: str) -> "Experiment":
        return replace(self, setup=replace(self.setup, model=str(Model.parse(model))))


def _with_factors(setup: Setup, values: dict[str, Any]) -> Setup:
    """Other keys take the place of the Setup's own, as every factor does."""
    setup = replace(setup, extra=None) if "extra" in values else setup
    return with_values(setup, values, Model.parse(setup.model))
