"""A request as the mock sees it."""

import zlib
from dataclasses import dataclass
from functools import cached_property

from playground.core.message import Message
from playground.core.request import Request
from playground.core.setup import MockSetup
from playground.mock.hierarchy import InForce, in_force
from playground.mock.reading import Quotable, Sentence, read
from playground.mock.wording import Wording
from playground.text.words import is_chinese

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
