"""A Result: one turn's reply or a whole trial's, whether it passed, and what it took."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

from playground.core.billing import Standing, Usage, total_cost
from playground.core.call import Call, RequestFingerprint, Turn
from playground.core.errors import Fault
from playground.core.message import Message
from playground.core.note import Note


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
    uncached_cost: Decimal | None = None
    """What it would have cost with no prompt cache."""
    judge_call_ids: tuple[str, ...] = ()
    judge_cost: Decimal | None = Decimal(0)
    """Of judging its rubrics. That is no part of what the variant costs to run."""
    turns: tuple["Result", ...] = ()
    """Those that it sums up, for a scripted conversation."""

    @property
    def by_turn(self) -> tuple["Result", ...]:
        return self.turns or (self,)

    @property
    def failed_turn(self) -> int | None:
        """The first, counted from 1."""
        return next((at for at, each in enumerate(self.by_turn, 1) if each.passed is False), None)


@dataclass(frozen=True, slots=True)
class Branch:
    """The turns that a trial has finished, with all that it needs to carry on from them."""

    results: tuple[Result, ...] = ()
    messages: tuple[Message, ...] = ()
    """Those after its opening."""
    notes: tuple[Note, ...] = ()
    turns: tuple[Turn, ...] = ()
    fingerprint: RequestFingerprint | None = None
    error: str = ""
    """Why it got no further."""


def summed(turns: Sequence[Result]) -> Result:
    """A conversation that has failed a turn has failed, whatever becomes of its later ones."""
    last, checked = turns[-1], [each.passed for each in turns if each.passed is not None]
    standings = {each.standing for each in turns if each.usage.input}
    return replace(
        last,
        passed=False if False in checked else True if checked and not last.error else None,
        misses=tuple(f"Turn {at}: {miss}" for at, each in enumerate(turns, 1) for miss in each.misses),
        error=last.error and f"Turn {len(turns)}: {last.error}",
        usage=sum((each.usage for each in turns), Usage()),
        standing=standings.pop() if len(standings) == 1 else "estimated",
        cost=total_cost(each.cost for each in turns),
        uncached_cost=total_cost(each.uncached_cost for each in turns),
        seconds=sum(each.seconds for each in turns),
        judge_call_ids=tuple(id for each in turns for id in each.judge_call_ids),
        judge_cost=total_cost(each.judge_cost for each in turns),
        turns=tuple(turns),
    )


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
        uncached_cost=total_cost(
            call.prices.cost(Usage(call.usage.input, output=call.usage.output)) if call.prices else None
            for call in calls
        ),
    )


def images_left_out(calls: Sequence[Call]) -> str:
    """A model that cannot read an image is sent a placeholder, and then its reply means little."""
    changes = (each.text for call in calls for each in call.remarks if each.kind == "change")
    return " ".join(dict.fromkeys(text for text in changes if "image" in text))
