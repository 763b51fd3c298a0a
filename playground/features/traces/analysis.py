"""An Analysis: a trace's calls with their tokens and cost, and the items that the cost is made of."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import count

from playground.core.billing import Standing, Usage
from playground.core.errors import InputError
from playground.core.job import Progress, quietly
from playground.core.model import Model
from playground.core.settings import Settings
from playground.core.trace import Trace
from playground.features.traces.calls import PricedCall
from playground.features.traces.fit import Fit
from playground.features.traces.items import CostItem, Subtotal, subtotal
from playground.features.traces.ledger import Ledger
from playground.features.traces.pieces import Kind
from playground.features.traces.pricer import Pricer
from playground.text.wording import counted, opening


@dataclass(frozen=True, eq=False)
class Analysis:
    trace: Trace
    calls: Sequence[PricedCall]
    """Numbered over the whole trace, in the order that they were made."""
    fits: Sequence[Fit]
    """One for each of the trace's conversations."""

    def only(self, conversation: int) -> "Analysis":
        """Of one conversation, whose calls keep their numbers."""
        if not (calls := [call for call in self.calls if call.conversation == conversation]):
            total = len(self.trace.conversations)
            raise InputError(f"There is no conversation {conversation}: this log holds {total:,}.")
        return replace(self, calls=calls)

    def call(self, number: int) -> PricedCall:
        for call in self.calls:
            if call.number == number:
                return call
        first, last = self.calls[0].number, self.calls[-1].number
        raise InputError(f"There is no call {number} here: the calls run from {first:,} to {last:,}.")

    @cached_property
    def conversations(self) -> dict[int, list[PricedCall]]:
        grouped: dict[int, list[PricedCall]] = {}
        for call in self.calls:
            grouped.setdefault(call.conversation, []).append(call)
        return dict(sorted(grouped.items()))

    @cached_property
    def usage(self) -> Usage:
        return sum((call.usage for call in self.calls), Usage())

    @cached_property
    def cost(self) -> Decimal | None:
        """Of the calls that have a price. It is a lower bound if any is `unpriced`."""
        return cost_of(self.calls)

    @cached_property
    def unpriced(self) -> list[PricedCall]:
        return [call for call in self.calls if call.cost is None]

    @cached_property
    def failed(self) -> list[PricedCall]:
        return [call for call in self.calls if call.recorded.error]

    @cached_property
    def uncounted(self) -> list[PricedCall]:
        """The failed calls that count as nothing, though they may have been billed."""
        return [call for call in self.failed if call.standing == "estimated" and call.usage == Usage()]

    @cached_property
    def estimated(self) -> list[PricedCall]:
        """The calls whose tokens are in no total that the log gives."""
        stated = [conversation.stated_usage for conversation in self.trace.conversations]
        uncounted = set(self.uncounted)
        return [
            call
            for call in self.calls
            if call.standing == "estimated" and not stated[call.conversation - 1] and call not in uncounted
        ]

    @property
    def standing(self) -> Standing:
        """Of `usage`: that of its least certain part."""
        if any(call.standing == "simulated" for call in self.calls):
            return "simulated"
        return "estimated" if self.estimated else "reported"

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.calls)

    @cached_property
    def items(self) -> list[CostItem]:
        return self.ledger.items()

    @cached_property
    def by_source(self) -> dict[Kind, Subtotal]:
        """Costliest first."""
        sources = {item.source for item in self.items}
        totals = {
            source: subtotal(each for each in self.items if each.source == source) for source in sources
        }
        return dict(sorted(totals.items(), key=lambda pair: (-(pair[1].cost or 0), -pair[1].tokens, pair[0])))

    @cached_property
    def by_tool(self) -> dict[str, dict[Kind, Subtotal]]:
        """Each tool's definition, calls and results. The costliest tool comes first."""
        grouped: dict[str, list[CostItem]] = {}
        for item in self.items:
            if item.tool:
                grouped.setdefault(item.tool, []).append(item)
        totals = {tool: subtotal(items) for tool, items in grouped.items()}
        return {
            tool: {
                source: subtotal(each for each in grouped[tool] if each.source == source)
                for source in dict.fromkeys(each.source for each in grouped[tool])
            }
            for tool in sorted(totals, key=lambda tool: (-(totals[tool].cost or 0), -totals[tool].tokens))
        }

    @cached_property
    def cautions(self) -> list[str]:
        """What a reader must know of how the figures were made."""
        said = [self._failures()] if self.failed else []
        if self.standing == "simulated":
            said.append("The mock answered, so tokens and cost are simulated and nothing was spent on it.")
        if self.estimated:
            said.append(
                f"The log has no usage for {self._some(self.estimated)}, so those tokens are our own count, "
                "with none taken as cached."
            )
        if self.unpriced:
            names = sorted({opening(call.recorded.model_name, 40) for call in self.unpriced} - {""})
            why = f"{', '.join(names[:3])} has no known price" if names else "the log names no model"
            said.append(f"The cost of {self._some(self.unpriced)} is unknown, as {why}.")
        if any(call.cost and not call.facts.prices for call in self.calls):
            said.append("With no list price for the model, its recorded cost is shared out by tokens alone.")
        if "not in the log" in self.by_source:
            said.append(
                "“Not in the log” is billed input that the log does not show, such as an agent's own system "
                "prompt and tools."
            )
        return said

    def _failures(self) -> str:
        causes = Counter(opening(call.recorded.error, 100).rstrip(".") for call in self.failed)
        commonest = ", ".join(f"“{cause}” ({times:,})" for cause, times in causes.most_common(3))
        others = ", among other causes" if len(causes) > 3 else ""
        said = f"{counted(len(self.failed), 'call')} failed: {commonest}{others}."
        if self.uncounted:
            said += (
                f" The cost of {counted(len(self.uncounted), 'call')} with no answer is unknown and is left "
                "out, though a provider may bill for a call that was cut off."
            )
        return said

    def _some(self, calls: Sequence[PricedCall]) -> str:
        return "these calls" if len(calls) == len(self.calls) > 1 else counted(len(calls), "call")


def cost_of(calls: Sequence[PricedCall]) -> Decimal | None:
    """Of those that have a price. None if the others are all that could have cost anything."""
    known = sum((call.cost for call in calls if call.cost), Decimal(0))
    return known if known or all(call.cost is not None for call in calls) else None


def analyse(
    trace: Trace, model: str | None = None, settings: Settings | None = None, progress: Progress = quietly
) -> Analysis:
    """`model` counts and prices the calls whose own model is not named or has no price."""
    pricer, done, total = Pricer(Model.parse(model) if model else None, settings), count(1), len(trace.calls)
    calls, fits = [], []
    for number, conversation in enumerate(trace.conversations, 1):
        priced, fitted = pricer.price_calls(
            conversation, number, lambda: progress("Counting tokens", next(done) / total)
        )
        calls += priced
        fits.append(fitted)
    if all(call.recorded.at is not None for call in calls):
        calls.sort(key=lambda call: call.recorded.at or 0)
    for number, call in enumerate(calls, 1):
        call.number = number
    return Analysis(trace, calls, fits)
