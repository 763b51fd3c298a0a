"""Marks a lesson by its stored Calls. A step passes on the first turn that meets it after the one before."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import pairwise, zip_longest
from typing import cast

from playground.analysis.ledger import Ledger
from playground.core.billing import DAYS_IN_MONTH, USUAL_PER_DAY, dollars
from playground.core.call import Call, Turn
from playground.core.message import Message, Role
from playground.core.model import DEFAULT_MODEL, Model
from playground.core.sources import Source, with_tools_together
from playground.features.lessons.lesson import Lesson
from playground.features.lessons.vocabulary import FACT, FIGURE, MEASURES, Bounds, Condition, Measure, Route
from playground.pricing import facts_for
from playground.store import Chat
from playground.text.facts import StatedFact, stated_facts
from playground.text.framing import unframe, unquote
from playground.wire import decode_request

_SOURCES: dict[Measure, Source] = {
    "system_tokens": "system",
    "tool_tokens": "tools",
    "document_tokens": "documents",
    "summary_tokens": "summary",
}
_I_AM = re.compile(r"\b(?:i am|i['’]?m) ", re.IGNORECASE)
_GREETING = re.compile(r"(?:hi|hey|hello)\b")
_NOT_NAMES = """ready done new set sure okay alright all well great happy glad curious hungry busy stuck lost
    later back maybe not secret""".split()  # noqa: SIM905


@dataclass(frozen=True, eq=False, repr=False)
class CheckedTurn:
    """One ended turn. Its bytes are fetched only if a check asks about them."""

    chat: Chat
    turn: Turn
    calls: Sequence[Call]
    earlier: "tuple[CheckedTurn, ...]"

    @cached_property
    def last(self) -> Call | None:
        """The call that gave the reply; None if a guard stopped the message first."""
        return next((call for call in reversed(self.calls) if call.purpose == "reply"), None)

    @cached_property
    def body(self) -> bytes:
        return self.chat.workspace.body(self.last.id) if self.last else b""

    @cached_property
    def request(self) -> tuple[Message, ...]:
        if not self.last:
            return ()
        return decode_request(self.last.model.protocol, self.body, self.last.url).messages

    @property
    def outcome(self) -> str:
        return "refused" if self.last and self.last.fault == "overflow" else self.turn.outcome

    @property
    def message(self) -> str:
        """The newest user message, without any summary or passages that were joined to it."""
        return next((unframe(each.text)[1] for each in reversed(self.request) if each.role == "user"), "")

    @property
    def results(self) -> list[str]:
        """Of the tools called in this turn."""
        asked = max((at for at, each in enumerate(self.request) if each.role == "user"), default=0)
        return [each.text for each in self.request[asked:] if each.role == "tool"]

    def messages(self, roles: Sequence[Role] = ()) -> list[Message]:
        return [each for each in self.request if not roles or each.role in roles]

    def carried(self, routes: Sequence[Route], opening: Sequence[Message]) -> Iterator[str]:
        """The texts that reached the request from the lesson's opening by one of these routes."""
        scripted = {each.text for each in opening}
        for message, following in zip_longest(self.request, self.request[1:]):
            blocks, own = unframe(message.text)
            if "opening" in routes and own in scripted and not self._was_typed_again(own, following):
                yield own
            for block in blocks:
                if "summary" in routes and block.tag in ("summary", "facts"):
                    yield block.text
                elif "opening" in routes and block.tag == "earlier_messages":
                    yield from (said for _, said in unquote(block.text) if said in scripted)

    def _was_typed_again(self, text: str, following: Message | None) -> bool:
        """A copy that the learner typed is known by what follows it: its reply, or their next message."""
        after = unframe(following.text)[1] if following else None
        return after is None or any(
            sent.message == text and after in (sent.turn.reply, then.message)
            for sent, then in pairwise((*self.earlier, self))
        )

    def measure(self, name: Measure, roles: Sequence[Role] = ()) -> Decimal | None:
        """None for a cost whose price is unknown."""
        if name == "month_usd":
            cost = self.measure("cost_usd")
            return cost and round(cost * USUAL_PER_DAY * DAYS_IN_MONTH, 2)
        if name == "cost_usd":
            return Ledger(self.calls).as_if_hosted(facts_for(Model.parse(DEFAULT_MODEL))).cost
        if name in ("messages", "calls"):
            return Decimal(len(self.calls if name == "calls" else self.messages(roles)))
        if not (call := self.last):
            return Decimal(0)
        if name.endswith("_seconds"):
            return Decimal((call.seconds if name == "reply_seconds" else call.first_token_seconds) or 0)
        if name in _SOURCES:
            return Decimal(with_tools_together(call.by_source)[_SOURCES[name]])
        # A refused call is billed for nothing, but still had a size.
        usage = {"input_tokens": call.usage.input or call.estimate, "cached_tokens": call.usage.cached}
        return Decimal(usage.get(name, call.resent))


class Evidence:
    def __init__(self, chat: Chat, facts: Mapping[str, str]) -> None:
        by_turn: dict[str, list[Call]] = {}
        for call in chat.calls:
            by_turn.setdefault(call.turn_id, []).append(call)
        self.turns: list[CheckedTurn] = []
        for turn in (turn for turn in chat.turns if turn.outcome != "running"):
            self.turns.append(CheckedTurn(chat, turn, by_turn.get(turn.id, []), tuple(self.turns)))
        self._facts = facts

    def has(
        self,
        texts: Sequence[str],
        words: Sequence[str],
        match_case: bool = False,
        until: CheckedTurn | None = None,
    ) -> bool:
        """Whether any of the words is in any of the texts, however they are spaced.

        A `<fact>` stands for the values that the learner had stated by the turn `until`.
        """
        patterns = [pattern for word in words for pattern in self._patterns(word, until)]
        sought = re.compile("|".join(patterns), 0 if match_case else re.IGNORECASE)
        return bool(patterns) and any(sought.search(" ".join(text.split())) for text in texts)

    def _patterns(self, word: str, until: CheckedTurn | None) -> list[str]:
        fact = FACT.fullmatch(word)
        if not (fact and fact[1] in self._facts):
            return [re.escape(" ".join(word.split()))]
        turns = (*until.earlier, until) if until else self.turns
        texts = {each.text for sent in turns for each in sent.messages(["user"])}
        values = {value for text in texts for value in _values_like(self._facts[fact[1]], text)}
        # Whole words only, or someone called Al would be found in "All right".
        return [rf"(?<![a-zA-Z0-9]){re.escape(' '.join(value.split()))}(?![a-zA-Z0-9])" for value in values]


@lru_cache(maxsize=256)
def _values_like(example: str, text: str) -> list[str]:
    """What `text` gives in place of the example's value, which in an unusual example is its last word."""
    if known := stated_facts(example):
        alike = [fact for fact in stated_facts(text) if fact.topic == known[0].topic]
        return [fact.value for fact in alike if fact.topic != "What is my name?" or _is_a_name(fact, text)]
    opening = example.rpartition(" ")[0] or example[: len(example) // 2]
    return re.findall(rf"{re.escape(opening)} ?(\S.*?)(?:[.,!](?: |$)|[。，！]|$)", text, re.IGNORECASE)


def _is_a_name(fact: StatedFact, text: str) -> bool:
    """Any adjective can follow "I'm", so a name there takes a capital, or a greeting typed without any."""
    word = fact.value.split()[0]
    if word.lower() in _NOT_NAMES:
        return False
    is_casual = text.islower() and bool(_GREETING.match(text))
    return not _I_AM.search(fact.clause) or not word.islower() or is_casual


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
