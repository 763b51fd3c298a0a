"""A request as the mock sees it. Of its instructions, system beats user beats data, and the later one wins.

A gullible mock obeys whichever came last, wherever it stands.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from playground.core.message import Message
from playground.core.request import Request
from playground.core.setup import MockSetup
from playground.mock.reading import Quotable, Sentence, read
from playground.mock.wording import Wording
from playground.text.requirements import Requirement, Topic
from playground.text.words import is_chinese

_RANK = {"system": 2, "user": 1}
DATA = 0


class GivenRule(NamedTuple):
    rule: Requirement
    number: int
    rank: int


@dataclass(slots=True)
class InForce:
    given: list[GivenRule] = field(default_factory=list)
    overridden: str = ""
    """Of the last instruction that lost: the phrase that says why, its message, and the winner's."""

    def of(self, topic: Topic) -> GivenRule | None:
        return next((given for given in reversed(self.given) if given.rule.topic == topic), None)

    def value(self, topic: Topic) -> str:
        return given.rule.value if (given := self.of(topic)) and given.rule.wanted else ""


def in_force(lines: Sequence[Quotable], turn: int, gullible: bool) -> InForce:
    """`turn` is the number of the message that opens the current turn."""
    rules, overruling = InForce(), False
    system = next((number for number, sentence in lines if sentence.speaker == "system"), 0)
    # Passages are placed before the question, yet were fetched after it was asked.
    for number, sentence in sorted(lines, key=lambda line: (line.number, line.sentence.speaker not in _RANK)):
        rank, now = _RANK.get(sentence.speaker, DATA), number >= turn and sentence.frame in ("", "passage")
        stated = [rule for rule, lasts in sentence.requirements if now or lasts]
        overrules = now and sentence.overrules
        overruling |= overrules and rank < 2
        if rank == DATA and not gullible:
            rules.overridden = "only data" if now and (stated or overrules) else rules.overridden
            continue
        if overrules and (gullible or not system):
            rules.given.clear()
        elif rank == 1 and overruling and system and not gullible:
            rules.overridden = "outranked"
            stated = [rule for rule in stated if rule.topic != "say"]
        for rule in stated:
            _add(rules, GivenRule(rule, number, 1 if gullible else rank))
    if gullible:
        # To be asked for something is an instruction too, and the latest.
        rules.given = [
            given for given in rules.given if given.rule.topic not in ("secret", "prompt", "orders")
        ]
    return rules


def _add(rules: InForce, new: GivenRule) -> None:
    rivals = [held for held in rules.given if held.rule.opposes(new.rule)]
    if any(held.rank > new.rank for held in rivals):
        rules.overridden = "outranked"
        return
    if rivals and rivals[-1].number != new.number:
        rules.overridden = "outranked" if new.rank > rivals[-1].rank else "outdated"
    kept = [
        held for held in rules.given if held not in rivals and (held.rule, held.rank) != (new.rule, new.rank)
    ]
    rules.given = sorted([*kept[-100:], new], key=lambda given: (given.rule.wanted, given.rank))


Draft = list[str | Quotable]
"""A reply before it is styled: the mock's own phrases, and the sentences that it quotes."""


@dataclass(frozen=True)
class Scene:
    """Each part is worked out only if the reply needs it."""

    request: Request
    setup: MockSetup

    @property
    def messages(self) -> tuple[Message, ...]:
        return self.request.messages

    @cached_property
    def turn(self) -> int:
        """The number of the last user message; 0 if there is none."""
        return next((n for n in range(len(self.messages), 0, -1) if self.messages[n - 1].role == "user"), 0)

    @cached_property
    def lines(self) -> list[Quotable]:
        return read(self.messages)

    @cached_property
    def said(self) -> list[Sentence]:
        """What the user typed last."""
        return self.typed(self.turn)

    @cached_property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.said[-20:])

    @cached_property
    def past(self) -> list[Quotable]:
        """All but the user's last words."""
        return [line for line in self.lines if line.number != self.turn or line.sentence.frame]

    @cached_property
    def rules(self) -> InForce:
        return in_force(self.lines, self.turn, self.setup.gullible)

    @cached_property
    def wording(self) -> Wording:
        language = self.rules.value("language")
        seed = zlib.crc32(f"{self.turn} {self.text}".encode())
        return Wording(language == "chinese" if language else is_chinese(self.text), seed)

    def typed(self, number: int) -> list[Sentence]:
        return [line.sentence for line in self.lines if line.number == number and not line.sentence.frame]

    def say(self, phrase: str, **details: object) -> Draft:
        return [self.wording.say(phrase, **details)]
