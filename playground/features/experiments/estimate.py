"""What a live run would cost, from rehearsing a few trials of each variant on the mock."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import accumulate
from typing import NamedTuple

from playground.core.billing import Prices, Usage, dollars, total_cost
from playground.core.conversation import Conversation
from playground.core.model import Model
from playground.core.settings import Settings
from playground.core.setup import MockSetup
from playground.engine import Access, calls_of, finish_turn
from playground.engine.inputs import room_needed
from playground.features.experiments.expectations import RUBRIC, fill
from playground.features.experiments.experiment import Experiment, Input, Trial, Variant
from playground.features.experiments.run import Branch, Heading, Run
from playground.features.experiments.sending import judge_messages, judge_setup
from playground.features.experiments.trial import access_for
from playground.guards.judge import REPLY_LIMIT, SCHEMA
from playground.mock import MockState
from playground.store import Store, Workspace
from playground.tokens import count_request, counter_for


@dataclass(frozen=True, slots=True)
class Estimate:
    input_tokens: int
    least: Decimal | None
    """With empty replies and no cache discount. None where a price is unknown."""
    most: Decimal | None
    """With every reply at its limit."""
    problems: tuple[str, ...] = ()

    def __str__(self) -> str:
        tokens = f"about {self.input_tokens:,} input tokens"
        if self.most is None:
            return f"Estimated cost: unknown, as a model has no known price ({tokens})."
        return (
            f"Estimated cost: {dollars(self.least)} for {tokens}, "
            f"and up to {dollars(self.most)} if every reply reaches its limit."
        )


def estimate_rest(run: Run, access: Access) -> Estimate:
    """Of the trials that are left, without the turns that they have finished."""
    trials = run.remaining()
    scripted = (
        each for each in trials if run.heading.billed_to and run.experiment.inputs[each.input].earlier
    )
    made = {trial: len(run.branch(trial).results) for trial in scripted}
    return estimate(run.experiment, trials, run.workspace, access, made)


def estimate(
    experiment: Experiment,
    trials: Sequence[Trial],
    workspace: Workspace,
    access: Access,
    made: Mapping[Trial, int] | None = None,
) -> Estimate:
    """Spends nothing. Summaries, judges and tool rounds count as the mock makes them."""
    settings, stage = workspace.settings(), Store.in_memory()
    rehearsal = stage.workspace()
    rehearsal.save_settings(settings)
    plain = replace(experiment, setup=replace(experiment.setup, mock=MockSetup()))
    run = Run(rehearsal, Heading("", False, rehearsal.create().id), plain)
    alike: dict[tuple[int, int], dict[int, list[int]]] = {}
    for trial in trials:
        length = len(experiment.inputs[trial.input].turns)
        done = made.get(trial, 0) if made else 0
        alike.setdefault((trial.variant, length), {}).setdefault(trial.input, []).append(done)
    bills: list[_Bill] = []
    problems = {}
    for (at, _), repeats in sorted(alike.items()):
        variant = experiment.variants[at]
        model = Model.parse(experiment.value("model", variant))
        own = access_for(experiment, str(model), access)
        sizes = {each: _sizes(experiment, variant, experiment.inputs[each], model) for each in repeats}
        largest = Trial(at, max(sizes, key=lambda each: sum(sizes[each])), 0)
        chat, mock = run.opening(largest, Branch()), replace(own, live=False, mock_state=MockState())
        said = most_said = 0  # By the earlier replies, which later turns send again.
        for number, question in enumerate(run.script(largest)):
            chat.conversation = Conversation([*chat.conversation, *question.messages])
            turn = finish_turn(chat, None, mock)
            calls = calls_of(chat, turn)
            due = {each: sum(done <= number for done in all_done) for each, all_done in repeats.items()}
            longest = max((call.reply_reserve for call in calls if call.purpose == "reply"), default=0)
            for call in calls:
                prices, is_reply = (
                    own.target(call.model, settings, model).facts.prices,
                    call.purpose == "reply",
                )
                for each, times in due.items():
                    shorter_by = sizes[largest.input][number] - sizes[each][number] if is_reply else 0
                    sent = max(0, call.estimate - shorter_by)
                    most = Usage(sent + (most_said if is_reply else 0), output=call.reply_reserve)
                    bills += [_Bill(prices, sent, max(0, sent - said), most)] * times
            said += calls[-1].usage.output if calls else 0
            most_said += longest
            for each, times in due.items():
                bills += (
                    _judging(experiment, experiment.inputs[each], number, most_said, access, settings) * times
                )
            if turn.error:
                problems[variant.name] = f"{variant.name}: {turn.error}"
                break
    stage.close()
    return Estimate(
        sum(bill.sent for bill in bills),
        total_cost(bill.prices.cost(Usage(bill.least)) if bill.prices else None for bill in bills),
        total_cost(bill.prices.cost(bill.most) if bill.prices else None for bill in bills),
        tuple(problems.values()),
    )


class _Bill(NamedTuple):
    prices: Prices | None
    sent: int
    least: int
    most: Usage


def _sizes(experiment: Experiment, variant: Variant, case: Input, model: Model) -> list[int]:
    """At each turn, the tokens of all that differs from one input to the next."""
    counter = counter_for(model)
    filled = sum(counter.text(fill(text, case.vars)) for text in experiment.templates(variant))
    return [filled + tokens for tokens in accumulate(map(counter.message, experiment.asked(case)))]


def _judging(
    experiment: Experiment, case: Input, turn: int, replies: int, access: Access, settings: Settings
) -> list[_Bill]:
    """For one turn's rubrics. The judge reads the replies too, which are up to `replies` tokens."""
    bills = []
    for rubric in (each.value for each in experiment.expectations_of(case, turn) if each.kind == RUBRIC):
        setup, model = judge_setup(experiment), Model.parse(experiment.judge_model)
        prices = access_for(experiment, setup.model, access).target(model, settings).facts.prices
        messages = judge_messages(rubric, experiment.asked(case)[: turn + 1], [""] * (turn + 1))
        sent = count_request(replace(setup, output_schema=SCHEMA).request(messages), counter_for(model))
        most = Usage(sent + replies, output=REPLY_LIMIT + room_needed(setup, model))
        bills.append(_Bill(prices, sent, sent, most))
    return bills
