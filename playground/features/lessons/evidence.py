"""What the learner really sent and got back, read from the stored Calls and their bytes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import pairwise, zip_longest

from playground.analysis.ledger import Ledger
from playground.core.billing import DAYS_IN_MONTH, USUAL_PER_DAY
from playground.core.call import Call, Turn
from playground.core.message import Message, Role
from playground.core.model import DEFAULT_MODEL, Model
from playground.core.sources import Source, with_tools_together
from playground.features.lessons.vocabulary import FACT, Measure, Route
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
