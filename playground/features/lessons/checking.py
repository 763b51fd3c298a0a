"""Marks a lesson. A step passes on the first turn that meets its check after the step before has passed."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import cast

from playground.core.billing import dollars
from playground.features.lessons.evidence import CheckedTurn, Evidence
from playground.features.lessons.lesson import Lesson
from playground.features.lessons.vocabulary import FIGURE, MEASURES, Bounds, Condition, Measure
from playground.store import Chat

_PLACES: dict[str, tuple[str, Callable[[CheckedTurn, Condition], Sequence[str]]]] = {
    "message": ("Your message", lambda sent, _: [sent.message]),
    "request": ("The request", lambda sent, condition: [m.text for m in sent.messages(condition.role)]),
    "reply": ("The reply", lambda sent, _: [sent.turn.reply]),
    "earlier": ("What was replied earlier", lambda sent, _: [each.turn.reply for each in sent.earlier]),
    "result": ("The tool's result", lambda sent, _: sent.results),
    "policy": ("The memory policy", lambda sent, _: [sent.last.policy] if sent.last else []),
    "body": ("The request body", lambda sent, _: [sent.body.decode()]),
}
_NAMES: dict[str, Callable[[CheckedTurn], Sequence[str]]] = {
    "outcome": lambda sent: [sent.outcome],
    "policy": lambda sent: re.split("[:,]", sent.last.policy)[:1] if sent.last else [],
    "protocol": lambda sent: [sent.last.model.protocol] if sent.last else [],
    "tool_called": lambda sent: [t.name for call in sent.calls if call.reply for t in call.reply.tool_calls],
    "guard_fired": lambda sent: [
        step.label.partition(":")[0] for step in sent.turn.steps if step.kind == "guard" and step.alert
    ],
}


@dataclass(frozen=True, slots=True)
class Marks:
    passed: tuple[str, ...]
    """For each step that has passed, its `then` with the learner's own figures."""
    finished: bool
    missing: str = ""
    """Why the latest turn did not pass the next step; empty if nothing has been sent for it yet."""
    turns_met: int = 0
    """Of those that the next step needs."""


def mark(lesson: Lesson, chat: Chat) -> Marks:
    evidence = Evidence(chat, lesson.facts)
    passed: list[str] = []
    before, missing, met = None, "", 0
    for sent in evidence.turns:
        step = lesson.steps[len(passed)]
        # A real model words its replies as it likes, so only the request decides whether it passes.
        is_real = bool(sent.last and sent.last.live)
        required = [each for each in step.check if not (is_real and each.is_about_the_reply)]
        missing = _missing(lesson, required, sent, before, evidence)
        met += not missing
        if met == step.turns:
            is_as_told = not (is_real and _missing(lesson, step.check, sent, before, evidence))
            passed.append(_with_figures(step.then if is_as_told else step.otherwise, sent, before))
            before, met = sent, 0
            if len(passed) == len(lesson.steps):
                return Marks(tuple(passed), finished=True)
    return Marks(tuple(passed), False, missing, met)


def _missing(
    lesson: Lesson,
    check: Sequence[Condition],
    sent: CheckedTurn,
    before: CheckedTurn | None,
    evidence: Evidence,
) -> str:
    if sent.outcome != "complete" and not any(condition.kind == "outcome" for condition in check):
        return f"That turn did not end in a reply. {sent.turn.error or f'It was {sent.outcome}.'}"
    for condition in check:
        if fault := _fault(lesson, condition, sent, before, evidence):
            return _with_figures(condition.missing, sent, before) or fault
    return ""


def _fault(
    lesson: Lesson, condition: Condition, sent: CheckedTurn, before: CheckedTurn | None, evidence: Evidence
) -> str:
    kind, wanted = condition.kind, condition.value
    if kind in MEASURES:
        then = before.measure(kind, condition.role) if before else None
        return _out_of_bounds(kind, sent.measure(kind, condition.role), then, wanted)
    if kind in _NAMES:
        found = _NAMES[kind](sent)
        fault = f"The {kind.replace('_', ' ')} should be {' or '.join(wanted)}, and was "
        return "" if set(found) & set(wanted) else f"{fault}{', '.join(found) or 'none'}."
    place, _, verb = kind.partition("_")
    name, read = _PLACES[place]
    texts = (
        list(sent.carried(condition.via, list(lesson.opening()))) if condition.via else read(sent, condition)
    )
    if evidence.has(texts, wanted, condition.match_case, sent) == (verb == "has"):
        return ""
    words = " or ".join(f"“{word}”" for word in wanted)
    where = f" in a {' or '.join(condition.role)} message" if condition.role else ""
    where += f" by way of the {' or '.join(condition.via)}" if condition.via else ""
    return f"{name} {'does not have' if verb == 'has' else 'still has'} {words}{where}."


def _out_of_bounds(name: Measure, value: Decimal | None, before: Decimal | None, bounds: Bounds) -> str:
    if value is None:
        return "This model's price is unknown, so the cost cannot be checked."
    if bounds.at_least is not None and value < bounds.at_least:
        limit = f"at least {_figure(name, bounds.at_least)}"
    elif bounds.at_most is not None and value > bounds.at_most:
        limit = f"at most {_figure(name, bounds.at_most)}"
    elif bounds.than_before and not (
        before is not None and (value > before if bounds.than_before == "more" else value < before)
    ):
        limit = f"{bounds.than_before} than the {_figure(name, before)} of the step before"
    else:
        return ""
    label = name.removesuffix("_usd").replace("_", " ").capitalize()
    return f"{label}: {_figure(name, value)}. It should be {limit}."


def _with_figures(text: str, sent: CheckedTurn, before: CheckedTurn | None) -> str:
    def figure(found: re.Match[str]) -> str:
        name, turn = cast(Measure, found[2]), before if found[1] else sent
        is_free = name.endswith("_usd") and turn and turn.last and turn.last.model.is_local
        return _figure(name, turn.measure(name) if turn else None) + (" (if hosted)" if is_free else "")

    return FIGURE.sub(figure, text)


def _figure(name: Measure, value: Decimal | None) -> str:
    if name.endswith("_seconds") and value is not None:
        return f"{value:.1f}"
    return dollars(value) if name.endswith("_usd") or value is None else f"{value:,}"
