"""One trial: a variant's conversation, one input, one turn through the engine, and its Result."""

import threading
from dataclasses import replace

from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import Message
from playground.core.model import Model
from playground.core.note import Note
from playground.engine import Access, finish_turn, preview
from playground.features.experiments.experiment import Experiment, Input, Trial, Variant
from playground.features.experiments.factors import depth_of
from playground.features.experiments.judging import judged
from playground.features.experiments.result import Result, measured
from playground.features.experiments.variables import fill_message
from playground.store import Scratch, Workspace
from playground.text.sentences import find_sentences, without_span


def conversation_for(experiment: Experiment, variant: Variant, case: Input) -> Conversation:
    """All that a trial holds when it is sent, the input included."""
    system, instruction, role, position = (
        experiment.value(factor, variant) for factor in ("system", "instruction", "role", "position")
    )
    history = [*experiment.messages, *filler(experiment.filler)]
    asked = [experiment.asked(case)]
    if instruction := instruction.strip():
        system = _without(instruction, system)
        history = [each for each in history if each.text.strip() != instruction or each.role == "tool"]
        depth, placed = depth_of(position), Message.of(role, instruction)
        if depth is None:
            asked.append(fill_message(placed, case.vars))
        elif depth == 0 and role == "system":
            # Some chat templates drop a second system message.
            system = f"{system}\n\n{instruction}".strip()
        else:
            history.insert(_place_at(depth, history), placed)
    before = [*([Message.of("system", system)] if system.strip() else []), *history]
    return Conversation([*(fill_message(each, case.vars) for each in before), *asked])


def _without(instruction: str, system: str) -> str:
    """An instruction that the system prompt holds as whole sentences is moved, not said twice."""
    while span := find_sentences(system, instruction):
        system = without_span(system, *span)
    return system


def _place_at(depth: int, history: list[Message]) -> int:
    """Between two turns, so that no question is parted from its reply, nor a tool call from its result."""
    gaps = sorted({0, len(history), *(at for at, each in enumerate(history) if each.role == "user")})
    return gaps[round(depth / 100 * (len(gaps) - 1))]


def scratch_for(
    experiment: Experiment, variant: Variant, case: Input, workspace: Workspace, billed_to: str
) -> Scratch:
    setup = replace(experiment.setup_of(variant), mock=replace(experiment.setup.mock, words_per_second=0))
    notes = [Note("facts", text) for text in experiment.facts]
    conversation = conversation_for(experiment, variant, case)
    return Scratch(workspace, billed_to, conversation, setup, notes, experiment.documents)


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


def send_trial(
    experiment: Experiment, trial: Trial, chat: Scratch, given: Access, cancel: threading.Event
) -> Result | None:
    """None if it was cancelled before it ended."""
    access = access_for(experiment, chat.setup.model, given)
    turn = finish_turn(chat, None, access, cancel)
    if turn.outcome == "stopped":
        return None
    calls = chat.calls
    result = measured(turn, calls)
    if turn.outcome == "waiting":
        return replace(result, error="The model called a tool that has no result. Give the tool a fixed one.")
    if turn.outcome not in ("complete", "blocked"):
        fault = calls[-1].fault if calls else None
        if not calls and turn.foreseen and preview(chat, access).context.overflow:
            fault = "overflow"
        return replace(
            result, error=turn.error or "It was interrupted.", fault=fault, refused=not (calls or fault)
        )
    expected = experiment.expectations_of(trial.input)
    try:
        misses = tuple(filter(None, (each.miss(turn.reply) for each in expected)))
    except InputError as error:
        return replace(result, error=f"The reply could not be checked. {error}")
    rubrics = experiment.rubrics_of(trial.input)
    result = replace(result, passed=not misses if len(expected) > len(rubrics) else None, misses=misses)
    if not rubrics:
        return result
    access = access_for(experiment, experiment.judge_model, given)
    return judged(experiment, trial.input, result, chat, access, cancel)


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
