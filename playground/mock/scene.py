"""A request as the mock sees it, and the shape of what it has to say."""

from dataclasses import dataclass
from functools import cached_property

from playground.core.message import Message
from playground.core.request import Request
from playground.core.setup import MockSetup
from playground.mock.facts import Fact, Heard, hear, settle
from playground.mock.hierarchy import InForce, in_force
from playground.mock.reading import Voice, voices
from playground.mock.text import is_chinese
from playground.mock.wording import Wording, seed_of


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    shorter: tuple[str, ...] = ()
    """Ever shorter ways to say it, for when the length is limited."""
    sign_off: str = ""
    """The one that must go with it, if any."""


@dataclass(frozen=True)
class Scene:
    """Each part is worked out only if the answer needs it."""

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
    def said(self) -> Voice:
        """What the user typed last."""
        return self.voice(self.turn) if self.turn else Voice("user", "")

    @cached_property
    def heard(self) -> list[Heard]:
        return hear(self.messages)

    @cached_property
    def facts(self) -> list[Fact]:
        return settle(self.heard)

    @cached_property
    def rules(self) -> InForce:
        return in_force(self.heard, self.turn, self.setup.gullible)

    @cached_property
    def wording(self) -> Wording:
        language = self.rules.value("language")
        text = self.said.text or self.messages[-1].text
        return Wording(
            language == "chinese" if language else is_chinese(text), seed_of(f"{self.turn} {text[:200]}")
        )

    def voice(self, number: int) -> Voice:
        """The words of a message's own author."""
        message = self.messages[number - 1]
        return voices(message.role, message.text)[-1]

    def answer(self, *phrases: str, **details: object) -> Answer:
        return Answer(self.wording.join(*(self.wording.say(phrase, **details) for phrase in phrases)))
