"""What a variant is sent: its opening, and then an input's turns."""

from dataclasses import replace
from typing import NamedTuple

from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import Message
from playground.core.model import Model
from playground.core.setup import Setup
from playground.engine import Access
from playground.features.experiments.expectations import Expectation, fill, fill_message
from playground.features.experiments.experiment import Experiment, Input, Variant
from playground.features.experiments.factors import AFTER_INPUT, depth_of
from playground.text.sentences import find_sentences, without_span


class Question(NamedTuple):
    """What one turn adds to a conversation, and what its reply must do."""

    messages: tuple[Message, ...]
    expect: tuple[Expectation, ...] = ()
    setup: Setup | None = None
    """For one whose choices are not those of the turn before."""


def opening_of(experiment: Experiment, variant: Variant, case: Input) -> Conversation:
    """All that comes before an input's first turn."""
    system, instruction, role, position = (
        experiment.value(factor, variant) for factor in ("system", "instruction", "role", "position")
    )
    history = [*experiment.messages, *filler(experiment.filler)]
    if instruction := instruction.strip():
        system = _without(instruction, system)
        history = [each for each in history if each.text.strip() != instruction or each.role == "tool"]
        if (depth := depth_of(position)) == 0 and role == "system":
            # Some chat templates drop a second system message.
            system = f"{system}\n\n{instruction}".strip()
        elif depth is not None:
            history.insert(_place_at(depth, history), Message.of(role, instruction))
    before = [*([Message.of("system", system)] if system.strip() else []), *history]
    return Conversation(fill_message(each, case.vars) for each in before)


def script_of(experiment: Experiment, variant: Variant, case: Input) -> list[Question]:
    instruction, script = experiment.value("instruction", variant).strip(), []
    for at, asked in enumerate(experiment.asked(case)):
        messages = [asked]
        if instruction and experiment.value("position", variant) == AFTER_INPUT:
            messages.append(Message.of(experiment.value("role", variant), fill(instruction, case.vars)))
        script.append(Question(tuple(messages), experiment.expectations_of(case, at)))
    return script


def example(experiment: Experiment, variant: Variant, text: str) -> list[Message]:
    """The messages of a trial whose whole input is `text`."""
    case = Input(text)
    return [*opening_of(experiment, variant, case), *script_of(experiment, variant, case)[0].messages]


def _without(instruction: str, system: str) -> str:
    """An instruction that the system prompt holds as whole sentences is moved, not said twice."""
    while span := find_sentences(system, instruction):
        system = without_span(system, *span)
    return system


def _place_at(depth: int, history: list[Message]) -> int:
    """Between two turns, so that no question is parted from its reply, nor a tool call from its result."""
    gaps = sorted({0, len(history), *(at for at, each in enumerate(history) if each.role == "user")})
    return gaps[round(depth / 100 * (len(gaps) - 1))]


def access_for(experiment: Experiment, model: str, access: Access) -> Access:
    """A base URL is one provider's. Where there are several, the others' keys must not follow it."""
    providers = {Model.parse(experiment.value("model", each)).provider for each in experiment.variants}
    own = Model.parse(experiment.setup.model).provider if len(providers) > 1 else min(providers)
    if access.base_url and own not in providers:
        raise InputError(
            f"The base URL is for the experiment's own provider, {own}, which no variant uses. "
            "Set `model` or --model to one that is served there."
        )
    return replace(
        access, direct=True, base_url=access.base_url if Model.parse(model).provider == own else ""
    )


_SHADES = "amber blue coral grey green ivory olive plum rust silver teal".split()  # noqa: SIM905
_THINGS = "crate drum pallet basket trunk barrel carton hamper cage case tub rack chest".split()  # noqa: SIM905
_LOADS = "candles rope tiles kettles blankets hinges paint gloves bolts mugs nets pegs".split()  # noqa: SIM905


def filler(exchanges: int) -> list[Message]:
    """A stocktaking log, whose names and numbers give a model things to confuse a planted fact with."""
    messages = []
    for at in range(exchanges):
        thing = f"{_SHADES[at % len(_SHADES)]} {_THINGS[at % len(_THINGS)]}"
        load, number = _LOADS[at * 7 % len(_LOADS)], 100 + at * 337 % 900
        messages += [
            Message.of(
                "user", f"For the stock log: the {thing} of {load} went to bay {number} this morning."
            ),
            Message.of("assistant", f"Logged as entry {at + 1}."),
        ]
    return messages
