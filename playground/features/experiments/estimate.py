"""What a live run would cost, from rehearsing one trial of each variant on the mock."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple

from playground.core.billing import Prices, Usage, dollars, total_cost
from playground.core.model import Model
from playground.core.settings import Settings
from playground.core.setup import MockSetup
from playground.engine import Access, finish_turn
from playground.engine.reasoning import room_needed
from playground.features.experiments.experiment import Experiment, Input, Trial, Variant
from playground.features.experiments.judging import REPLY_LIMIT, judge_messages, judge_setup
from playground.features.experiments.trial import access_for, scratch_for
from playground.features.experiments.variables import fill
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


def estimate(
    experiment: Experiment, trials: Sequence[Trial], workspace: Workspace, access: Access
) -> Estimate:
    """Spends nothing. Summaries, judges and tool rounds count as the mock makes them."""
    settings, stage = workspace.settings(), Store.in_memory()
    rehearsal = stage.workspace()
    rehearsal.save_settings(settings)
    billed_to = rehearsal.create().id
    plain = replace(experiment, setup=replace(experiment.setup, mock=MockSetup()))
    bills: list[_Bill] = []
    problems = []
    for at, variant in enumerate(experiment.variants):
        repeats = Counter(trial.input for trial in trials if trial.variant == at)
        if not repeats:
            continue
        model = Model.parse(experiment.value("model", variant))
        own = access_for(experiment, str(model), access)
        sizes = {each: _size(experiment, variant, experiment.inputs[each], model) for each in repeats}
        largest = max(sizes, key=sizes.__getitem__)
        chat = scratch_for(plain, variant, experiment.inputs[largest], rehearsal, billed_to)
        turn = finish_turn(chat, None, replace(own, live=False, mock_state=MockState()))
        if turn.error:
            problems.append(f"{variant.name}: {turn.error}")
        longest = max((call.reply_reserve for call in chat.calls if call.purpose == "reply"), default=0)
        priced = [(call, own.target(call.model, settings, model).facts.prices) for call in chat.calls]
        for each, times in repeats.items():
            for call, prices in priced:
                shorter_by = sizes[largest] - sizes[each] if call.purpose == "reply" else 0
                sent = max(0, call.estimate - shorter_by)
                bills += [_Bill(prices, sent, Usage(sent, output=call.reply_reserve))] * times
            bills += _judging(experiment, each, longest, access, settings) * times
    stage.close()
    return Estimate(
        sum(bill.sent for bill in bills),
        total_cost(bill.prices.cost(Usage(bill.sent)) if bill.prices else None for bill in bills),
        total_cost(bill.prices.cost(bill.most) if bill.prices else None for bill in bills),
        tuple(problems),
    )


class _Bill(NamedTuple):
    prices: Prices | None
    sent: int
    most: Usage


def _size(experiment: Experiment, variant: Variant, case: Input, model: Model) -> int:
    """The tokens of all that differs from one input to the next."""
    counter = counter_for(model)
    filled = (fill(text, case.vars) for text in experiment.templates(variant))
    return counter.message(experiment.asked(case)) + sum(map(counter.text, filled))


def _judging(experiment: Experiment, at: int, reply: int, access: Access, settings: Settings) -> list[_Bill]:
    """For one input's rubrics. The judge reads the reply too, which is up to `reply` tokens."""
    bills = []
    for rubric in experiment.rubrics_of(at):
        setup, model = judge_setup(experiment), Model.parse(experiment.judge_model)
        prices = access_for(experiment, setup.model, access).target(model, settings).facts.prices
        messages = judge_messages(rubric, experiment.asked(experiment.inputs[at]), "")
        sent = count_request(setup.request(messages), counter_for(model))
        bills.append(_Bill(prices, sent, Usage(sent + reply, output=REPLY_LIMIT + room_needed(setup, model))))
    return bills
