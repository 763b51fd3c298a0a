"""One trial: a variant's conversation, one input, one turn through the engine, and its Result."""

import threading
from dataclasses import dataclass, field, replace
from decimal import Decimal

from playground.core.billing import Standing, Usage, total_cost
from playground.core.call import Call, Turn
from playground.core.conversation import Conversation
from playground.core.errors import Fault, InputError
from playground.core.message import Message
from playground.core.model import Model
from playground.core.note import Note
from playground.engine import Access, finish_turn, preview
from playground.features.experiments.experiment import Experiment, Trial, Variant, depth_of
from playground.features.experiments.filler import filler
from playground.store import Scratch, Workspace
from playground.text.sentences import find_sentences, without_span


@dataclass(frozen=True, slots=True)
class Result:
    reply: str = ""
    passed: bool | None = None
    """None if nothing was expected of it, or there is an `error`."""
    misses: tuple[str, ...] = ()
    error: str = ""
    """Why there is no reply to judge. That is no failure of an expectation."""
    fault: Fault | None = None
    refused: bool = False
    """It was not sent, and nor would any other be: a spend cap, say."""
    remark: str = ""
    usage: Usage = field(default_factory=Usage)
    """Of all the turn's calls, as are `cost` and `seconds`."""
    standing: Standing = "estimated"
    cost: Decimal | None = None
    first_token_seconds: float | None = None
    """Of the call that wrote the reply."""
    seconds: float = 0
    call_id: str = ""


def conversation_for(experiment: Experiment, variant: Variant, text: str) -> Conversation:
    """All that a trial holds when it is sent, the input included."""
    system, instruction, role, position = (
        experiment.value(factor, variant) for factor in ("system", "instruction", "role", "position")
    )
    history = [*experiment.messages, *filler(experiment.filler)]
    asked = [Message.of("user", text)]
    if instruction := instruction.strip():
        system = _without(instruction, system)
        history = [each for each in history if each.text.strip() != instruction or each.role == "tool"]
        depth, placed = depth_of(position), Message.of(role, instruction)
        if depth is None:
            asked.append(placed)
        elif depth == 0 and role == "system":
            # Some chat templates drop a second system message.
            system = f"{system}\n\n{instruction}".strip()
        else:
            history.insert(_place_at(depth, history), placed)
    return Conversation([*([Message.of("system", system)] if system.strip() else []), *history, *asked])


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
    experiment: Experiment, variant: Variant, text: str, workspace: Workspace, billed_to: str
) -> Scratch:
    setup = replace(experiment.setup_of(variant), mock=replace(experiment.setup.mock, words_per_second=0))
    notes = [Note("facts", text) for text in experiment.facts]
    conversation = conversation_for(experiment, variant, text)
    return Scratch(workspace, billed_to, conversation, setup, notes, experiment.documents)


def access_for(experiment: Experiment, variant: Variant, access: Access) -> Access:
    """A base URL is one provider's. Where variants have several, the others' keys must not follow it."""
    providers = {each: Model.parse(experiment.value("model", each)).provider for each in experiment.variants}
    own = Model.parse(experiment.setup.model).provider
    several = len(set(providers.values())) > 1
    if access.base_url and several and own not in providers.values():
        raise InputError(
            f"The base URL is for the experiment's own provider, {own}, which no variant uses. "
            "Set `model` or --model to one that is served there."
        )
    return replace(
        access, direct=True, base_url="" if several and providers[variant] != own else access.base_url
    )


def send_trial(
    experiment: Experiment,
    trial: Trial,
    workspace: Workspace,
    billed_to: str,
    access: Access,
    cancel: threading.Event,
) -> Result | None:
    """None if it was cancelled before it ended."""
    variant = experiment.variants[trial.variant]
    chat = scratch_for(experiment, variant, experiment.inputs[trial.input].text, workspace, billed_to)
    access = access_for(experiment, variant, access)
    turn = finish_turn(chat, None, access, cancel)
    if turn.outcome == "stopped":
        return None
    calls = chat.calls
    result = _measured(turn, calls)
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
    return replace(result, passed=not misses if expected else None, misses=misses)


def _measured(turn: Turn, calls: tuple[Call, ...]) -> Result:
    last = next((call for call in reversed(calls) if call.purpose == "reply"), None)
    remarks = (
        "A guard blocked it, and this is the fallback." * (turn.outcome == "blocked"),
        "Cut off at the reply limit." * bool(last and last.stop_reason == "length"),
        last.warning if last else "",
    )
    standings = {call.standing for call in calls}
    return Result(
        reply=turn.reply,
        remark=" ".join(filter(None, remarks)),
        usage=sum((call.usage for call in calls), Usage()),
        standing="estimated" if len(standings) > 1 else next(iter(standings), "exact"),
        cost=total_cost(call.cost for call in calls),
        first_token_seconds=last.first_token_seconds if last else None,
        seconds=sum(call.seconds or 0 for call in calls),
        call_id=last.id if last else "",
    )
