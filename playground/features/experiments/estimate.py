"""What a live run would cost, from rehearsing one trial of each variant on the mock."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from playground.core.billing import Usage, dollars
from playground.core.model import Model
from playground.core.setup import MockSetup
from playground.engine import Access, finish_turn
from playground.features.experiments.experiment import Experiment, Trial
from playground.features.experiments.trial import access_for, scratch_for
from playground.mock import MockState
from playground.store import Store, Workspace
from playground.tokens import counter_for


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
    tokens, least, most, priced, problems = 0, Decimal(0), Decimal(0), True, []
    for at, variant in enumerate(experiment.variants):
        texts = [experiment.inputs[trial.input].text for trial in trials if trial.variant == at]
        if not texts:
            continue
        own, model = access_for(experiment, variant, access), Model.parse(experiment.value("model", variant))
        sizes = list(map(counter_for(model).text, texts))
        chat = scratch_for(plain, variant, texts[sizes.index(max(sizes))], rehearsal, billed_to)
        turn = finish_turn(chat, None, replace(own, live=False, mock_state=MockState()))
        if turn.error:
            problems.append(f"{variant.name}: {turn.error}")
        for call in chat.calls:
            prices = own.target(call.model, settings, model).facts.prices
            priced = priced and prices is not None
            for size in sizes:
                sent = max(0, call.estimate - (max(sizes) - size) * (call.purpose == "reply"))
                tokens += sent
                if prices:
                    least += prices.cost(Usage(sent))
                    most += prices.cost(Usage(sent, output=call.reply_reserve))
    stage.close()
    return Estimate(tokens, least if priced else None, most if priced else None, tuple(problems))
