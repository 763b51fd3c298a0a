"""What a reply's reasoning cost, apart from the reply."""

from dataclasses import dataclass
from decimal import Decimal

from playground.core.billing import Usage
from playground.core.call import Call
from playground.tokens import counter_for


@dataclass(frozen=True, slots=True)
class ReasoningBill:
    tokens: int
    cost: Decimal | None
    is_estimate: bool


def reasoning_bill(call: Call) -> ReasoningBill | None:
    """None if the call shows no sign of reasoning."""
    usage, tokens = call.usage, call.usage.reasoning
    if not (tokens or call.reasoning):
        return None
    if not tokens:
        # What is shown may be only a summary of what was billed, so the answer is taken from the output.
        reply = call.reply
        answer = reply.text + "".join(each.arguments for each in reply.tool_calls) if reply else ""
        tokens = max(0, usage.output - counter_for(call.model).text(answer))
    cost = call.prices.rates_for(usage.input).cost(Usage(output=tokens)) if call.prices else None
    is_estimate = not usage.reasoning or call.standing == "estimated"
    return ReasoningBill(tokens, Decimal(0) if call.reused else cost, is_estimate)
