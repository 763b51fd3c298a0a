"""How a Call that is not streamed ends: an embedding, or a bare completion."""

from dataclasses import replace
from decimal import Decimal

from playground.core.billing import Usage
from playground.core.call import Call
from playground.core.errors import PlaygroundError, ProviderError


def failed(call: Call, error: PlaygroundError) -> Call:
    fault = error.fault if isinstance(error, ProviderError) else "request"
    return replace(call, outcome="failed", error=str(error), fault=fault, cost=Decimal(0))


def completed(call: Call, reported: Usage | None, estimate: Usage, seconds: float) -> Call:
    """Billed at the estimate where the server reported no usage."""
    usage = reported or estimate
    return replace(
        call,
        outcome="complete",
        usage=usage,
        standing="reported" if reported else "estimated",
        cost=call.prices.cost(usage) if call.prices else None,
        seconds=seconds,
    )
