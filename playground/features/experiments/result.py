"""A Result: one trial's reply, whether it passed, and what it took."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from playground.core.billing import Standing, Usage, total_cost
from playground.core.call import Call, Turn
from playground.core.errors import Fault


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
    judge_call_ids: tuple[str, ...] = ()
    judge_cost: Decimal | None = Decimal(0)
    """Of judging its rubrics. That is no part of what the variant costs to run."""


def measured(turn: Turn, calls: Sequence[Call]) -> Result:
    last = next((call for call in reversed(calls) if call.purpose == "reply"), None)
    remarks = (
        "A guard blocked it, and this is the fallback." if turn.outcome == "blocked" else "",
        "Cut off at the reply limit." if last and last.stop_reason == "length" else "",
        last.warning if last else "",
        images_left_out(calls),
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


def images_left_out(calls: Sequence[Call]) -> str:
    """A model that cannot read an image is sent a placeholder, and then its reply means little."""
    changes = (each.text for call in calls for each in call.remarks if each.kind == "change")
    return " ".join(dict.fromkeys(text for text in changes if "image" in text))
