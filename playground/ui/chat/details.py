"""Everything known of one call, each number with its standing."""

from html import escape

import streamlit as st

from playground.core.billing import Prices, Usage, dollars
from playground.core.call import Call
from playground.engine import Preview, prefix_break, resent_tokens
from playground.ui import state
from playground.ui.widgets import notices
from playground.ui.widgets.text import with_code
from playground.wire import can_count_remotely, count_remotely


def show_call_details(call: Call) -> None:
    usage = call.usage
    timing = f"{call.first_token_seconds:.2f} s to the first token, " if call.first_token_seconds else ""
    standing = (
        " (as the provider reported it)" * call.cost_reported
        if call.live
        else " (simulated; nothing was spent)"
    )
    _show(
        {
            "Answered by": f"{call.model}" if call.live else f"the mock, standing in for {call.model}",
            "Outcome": " ".join(filter(None, (f"{call.outcome}.", call.error, call.warning))),
            "Input": f"{usage.input:,} {call.standing}; our own count was {call.estimate:,} "
            f"({'exact' if call.exact else 'estimated'})",
            "Resent": f"{call.resent:,} tokens had been in the call before" if call.resent else "",
            "Prompt cache": f"{usage.cached:,} read, {usage.cache_write:,} written",
            "Prefix broken": call.prefix_break,
            "Output": f"{usage.output:,}"
            + (f", of which {usage.reasoning:,} reasoning" * bool(usage.reasoning)),
            "Cost": "$0, from the response cache" if call.reused else dollars(call.cost) + standing,
            "Prices": describe_prices(call.prices, usage.input),
            "Time": f"{timing}{call.seconds or 0:.2f} s in all",
            "Remarks": "\n".join(map(str, call.remarks)),
            "Address": f"POST {call.url}" + ("" if call.live else " (never contacted)"),
            "Reasoning": call.reasoning[:4000],
            "Reply": call.reply.text[:4000] if call.reply else "",
        }
    )


def show_next_details(preview: Preview) -> None:
    context, prices = preview.context, preview.facts.prices
    input_cost = prices.cost(Usage(context.tokens)) if prices else None
    corrected = (
        f", corrected by ×{preview.correction:g} from reported usage" if preview.correction != 1 else ""
    )
    _show(
        {
            "Input": f"{context.tokens:,} ({'exact' if context.exact else 'estimated'}{corrected})",
            "Resent": f"{resent_tokens(preview.request, preview.fingerprint, preview.counter):,} tokens",
            "Prefix broken": prefix_break(preview.request, preview.fingerprint),
            "Cost of the input": f"{dollars(input_cost)}, if none of it is cached",
            "Prices": describe_prices(prices, context.tokens),
            "Remarks": "\n".join(map(str, (*preview.remarks, *preview.encoded.changes))),
            "Address": f"POST {preview.url}",
        }
    )
    access = state.access(str(preview.target.model))
    if (
        access.live
        and can_count_remotely(preview.target.model)
        and st.button("Ask the provider for its count")
    ):
        with notices.shown_here():
            tokens = count_remotely(access.endpoint(preview.target), preview.request)
            notices.show(f"The provider counts {tokens:,} input tokens. Our count is {context.tokens:,}.")


def describe_prices(prices: Prices | None, input_tokens: int = 0) -> str:
    if prices is None:
        return "unknown; set them in Settings"
    rates = prices.rates_for(input_tokens)
    named = {"in": rates.input, "cached": rates.cached, "cache write": rates.cache_write, "out": rates.output}
    listed = ", ".join(f"{dollars(rate)} {name}" for name, rate in named.items() if rate is not None)
    return f"{listed} per million tokens ({prices.source})"


def _show(facts: dict[str, str]) -> None:
    rows = "".join(
        f"<dt>{name}</dt><dd>{with_code(value) if name == 'Remarks' else escape(value)}</dd>"
        for name, value in facts.items()
        if value
    )
    st.html(f'<dl class="cp-facts">{rows}</dl>')
