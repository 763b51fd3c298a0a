"""What reported usage says about our estimates: how to correct them, and when a server dropped text."""

from collections.abc import Sequence

from playground.core.call import Call
from playground.core.model import Model
from playground.families import family_of

FAR_LESS = 0.7
"""Tokenizers seldom differ by this much, so a smaller share of the estimate means lost text."""
NOISE = 30
"""Tokens by which chat templates differ whatever is sent."""
STEP = 0.05
LOOK_BACK = 50
POOLED = 5


def truncation_warning(estimate: int, reported: int) -> str:
    """Empty unless the server reported far less input than was sent."""
    if not 0 < reported < min(estimate * FAR_LESS, estimate - NOISE):
        return ""
    return (
        f"About {estimate:,} tokens were sent, but the server reported {reported:,}. It may have dropped "
        "the rest without saying so, as Ollama does. Raise the server's context length, or choose a "
        "memory policy that fits it."
    )


def truncation_in(call: Call) -> str:
    """Media and reasoning are left out of the estimate, since a guess at them may be far too high."""
    guessed = call.by_source.get("media", 0) + call.by_source.get("reasoning", 0)
    return truncation_warning(call.estimate - guessed, call.usage.input) and truncation_warning(
        call.estimate, call.usage.input
    )


def correction(calls: Sequence[Call], model: Model) -> float:
    """The factor that would have made the latest estimates for this model match what was reported.

    It moves in steps, and only when it is most of a step out, since every change has the whole
    conversation counted again.
    """
    if family_of(model).counting.exact:
        return 1
    latest = (calls[at] for at in reversed(range(max(0, len(calls) - LOOK_BACK), len(calls))))
    evidence = [call for call in latest if call.model == model and _is_evidence(call)][:POOLED]
    if not evidence:
        return 1
    counted = sum(call.estimate / call.correction for call in evidence)
    ratio = sum(call.usage.input for call in evidence) / counted
    # The floor stops a server that drops a little more on each turn from teaching us to expect it.
    # Short calls are mostly template, so they may not raise it to where a long one would look truncated.
    ratio = max(0.85, min(ratio, 2 if counted >= 500 else 1.35))
    if abs(ratio - evidence[0].correction) < 0.8 * STEP:
        return evidence[0].correction
    return round(round(ratio / STEP) * STEP, 2)


def _is_evidence(call: Call) -> bool:
    return (
        call.live
        and call.standing == "reported"
        and not call.reused
        and call.purpose not in ("embedding", "completion")
        and not (call.lower_bound or call.by_source.get("media"))
        and call.estimate > 0
        and call.usage.input > 0
        and not truncation_warning(round(call.estimate / call.correction), call.usage.input)
    )
