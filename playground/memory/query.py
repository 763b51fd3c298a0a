"""What to search the older turns for. "Tell me more" names no subject, so it borrows the last one."""

from dataclasses import dataclass

from playground.memory.catalogue import catalogue_of, searchable
from playground.memory.plan import Plan
from playground.text.follow_ups import is_follow_up, subject_terms

_LONGEST = 8000
"""Characters taken from each end of a long message: the question is at one end or the other."""


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    weight: float
    about: str
    """What a turn that matches it bears on."""


def queries_for(plan: Plan) -> list[Query]:
    """The new message, the previous exchange or both, the weightier first."""
    conversation, inputs = plan.conversation, plan.inputs
    text = "" if plan.new is None else _ends(searchable(conversation[plan.new], inputs))
    subject = subject_terms(text)
    if not subject:
        own, borrowed = 0.0, 1.0
    elif not any(catalogue_of(plan).words.holding(term, plan.cut) for term in subject):
        own, borrowed = 1.0, 0.5
    else:
        own, borrowed = 1.0, 0.7 if is_follow_up(text) else 0.0

    previous = ""
    if borrowed and (turns := plan.totals.turns_before(plan.tail if plan.new is None else plan.new)):
        stop = len(conversation) if plan.new is None else plan.new
        ends = dict.fromkeys((plan.totals.turns[turns - 1], stop - 1))
        previous = "\n".join(_ends(searchable(conversation[at], inputs)) for at in ends)
    found = (Query(text, own, "the new message"), Query(previous, borrowed, "the previous exchange"))
    return [query for query in found if query.weight and query.text.strip()]


def _ends(text: str) -> str:
    return text if len(text) <= 2 * _LONGEST else f"{text[:_LONGEST]} {text[-_LONGEST:]}"
