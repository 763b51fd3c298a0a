"""`unused-tool` and `repeated-output`: tokens that were paid for and told the model nothing."""

from collections.abc import Iterator
from decimal import Decimal

from playground.analysis.breakdown import Breakdown
from playground.analysis.finding import Finding, Quote
from playground.core.billing import dollars
from playground.core.message import Message
from playground.features.traces.analysis import Analysis
from playground.features.traces.items import gist, subtotal
from playground.text.wording import counted, opening


def as_money(amount: float) -> Decimal | None:
    """None for nothing, which is what tokens with no known price add up to."""
    return round(Decimal(amount), 12) if amount > 0 else None


def wasted(tokens: float, what: str, saving: Decimal | None) -> str:
    price = f", which cost about {dollars(saving)}" if saving else ""
    return f"About {round(tokens):,} tokens {what}{price}."


_QUOTED = 3
_FEWEST_OFFERS = 3
"""A tool that went unused in one or two calls shows nothing."""
_SHORTEST_OUTPUT = 200
"""Characters. Short results, such as "OK", are bound to repeat."""


def unused_tools(analysis: Analysis) -> Iterator[Finding]:
    used = {item.tool for item in analysis.items if item.source != "tool definitions"}
    used |= {piece.call.name for call in analysis.calls for piece in call.reply if piece.call}
    defined = [item for item in analysis.items if item.source == "tool definitions"]
    unused = [item for item in defined if item.tool and item.tool not in used and item.sent >= _FEWEST_OFFERS]
    if not unused or not any(call.call.reply or call.before for call in analysis.calls):
        return
    # The provider's preamble goes only with the last tool.
    total = subtotal(unused if len(unused) < sum(bool(item.tool) for item in defined) else defined)
    names, cost = [opening(item.tool, 40) for item in unused[:_QUOTED]], total.cost
    more = f" and {len(unused) - _QUOTED:,} more" if len(unused) > _QUOTED else ""
    which = f"{len(unused):,} tools are" if unused[1:] else "A tool is"
    yield Finding(
        "unused-tool",
        f"{which} defined and never called: {', '.join(names)}{more}.",
        "A definition is billed with every call that offers it. Offer only the tools that the task can need.",
        tuple(
            Quote(name, f"about {round(item.tokens / item.sent):,} tokens, sent {item.sent:,} times")
            for name, item in zip(names, unused, strict=False)
        ),
        calls=(unused[0].first_call,),
        cost=wasted(total.tokens, "went on unused definitions", cost),
        saving=cost,
    )


def repeated_outputs(analysis: Analysis) -> Iterator[Finding]:
    found: dict[str, tuple[Breakdown, int, int]] = {}
    sizes: dict[str, float] = {}
    cost = 0.0
    for index, resent in analysis.itemiser.resending.items():
        firsts: dict[str, int] = {}
        for at, each in enumerate(resent):
            message = index.messages[at]
            if not _is_output(message) or (first := firsts.setdefault(message.text, at)) == at:
                continue
            cost += each.cost
            sizes[message.text] = sizes.get(message.text, 0) + each.tokens
            found.setdefault(message.text, (each.first, first, at))
    if not found:
        return
    largest = [found[text] for text in sorted(sizes, key=sizes.__getitem__, reverse=True)]
    saving = as_money(cost)
    yield Finding(
        "repeated-output",
        f"The same output is sent twice in one request ({counted(len(found), 'case')}).",
        "The model already has the first copy. Send a short note that nothing has changed in place of the "
        "second.",
        tuple(
            Quote(
                f"call {call.number:,}, messages {first + 1} and {at + 1}", gist(call.index.messages[at], 120)
            )
            for call, first, at in largest[:_QUOTED]
        ),
        calls=tuple(dict.fromkeys(call.number for call, _, _ in largest)),
        cost=wasted(sum(sizes.values()), "went on the later copies", saving),
        saving=saving,
    )


def _is_output(message: Message) -> bool:
    """Agents without tool calls put a command's output in a user message."""
    return message.role in ("tool", "user") and len(message.text) >= _SHORTEST_OUTPUT and not message.media
