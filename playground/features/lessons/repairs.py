"""A Repair: what a learner hands in after a challenge. It holds settings and figures, and no message."""

from dataclasses import dataclass
from decimal import Decimal
from itertools import takewhile

from playground.core.errors import InputError
from playground.features.lessons.evidence import CheckedTurn, Evidence
from playground.features.lessons.progress import Attempt


@dataclass(frozen=True, slots=True)
class Repair:
    policy: str
    input_tokens: int
    month: Decimal | None
    """Both are of the last turn. A month has 1,000 such turns a day."""
    kept: tuple[str, ...]
    """The lesson's facts that were sent under this policy, without having been said again."""
    passed: bool
    pinned: tuple[int, ...]
    switched_off: tuple[int, ...]
    """Both are numbers of messages, from 1."""
    roles_off: tuple[str, ...]


def repair_of(attempt: Attempt) -> Repair:
    lesson, chat = attempt.lesson, attempt.chat
    evidence = Evidence(chat, lesson.facts)
    answered = [turn for turn in evidence.turns if turn.last and turn.outcome == "complete"]
    if not answered or not (last := answered[-1].last) or last.policy != chat.setup.policy:
        raise InputError("Send a question with these settings first, so that there is something to measure.")
    # What was sent before the repair is no credit to it.
    repaired = list(takewhile(lambda turn: _settings(turn) == _settings(answered[-1]), reversed(answered)))
    opening = list(lesson.opening())
    texts = [text for turn in repaired for text in turn.carried(("opening", "summary"), opening)]
    texts += [message.text for message in answered[-1].messages(("system", "developer"))]
    numbered = list(enumerate(chat.conversation, 1))
    return Repair(
        last.policy,
        last.usage.input,
        answered[-1].measure("month_usd"),
        tuple(name for name, words in lesson.board.items() if evidence.has(texts, [words])),
        attempt.marks.finished,
        tuple(number for number, message in numbered if message.pinned),
        tuple(number for number, message in numbered if not message.enabled),
        chat.setup.roles_off,
    )


def _settings(turn: CheckedTurn) -> object:
    return turn.last and (turn.last.policy, turn.last.by_source["system"])
