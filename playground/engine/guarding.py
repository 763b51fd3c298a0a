"""Runs one side's guards over a text, and says what should become of it."""

import threading
import time
from dataclasses import dataclass
from typing import Literal

from playground.core.call import Call, Step
from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.core.setup import GuardSetup, Setup
from playground.engine.access import Access
from playground.engine.side_calls import ask_judge
from playground.guards import GUARDS, check, redact
from playground.store import Chat

Side = Literal["input", "output"]
_DONE = {"flag": "flagged", "redact": "redacted", "block": "blocked"}


@dataclass(frozen=True, slots=True)
class Ruling:
    text: str
    """After any redaction."""
    steps: tuple[Step, ...]
    fallback: str = ""
    """The reply to give instead, if a guard blocked."""
    retry: str = ""
    """What is wrong with a reply's format, if the model may try again."""


def guards_on(setup: Setup, side: Side) -> list[GuardSetup]:
    """Rules come before judges, so that what a rule blocks costs nothing."""
    chosen = [guard for guard in setup.guards if guard.name in GUARDS and GUARDS[guard.name].side == side]
    return sorted(chosen, key=lambda guard: bool(guard.judge))


def new_input(conversation: Conversation) -> list[Message]:
    """What the input guards read: every user message since the last reply, oldest first.

    The last alone would not do. One whose judge failed or was stopped goes out with the next.
    """
    found = []
    for message in reversed(conversation):
        if message.enabled and message.role == "assistant":
            break
        if message.enabled and message.role == "user":
            found.append(message)
    return found[::-1]


def holds_stream(setup: Setup) -> bool:
    return any(guard.action != "flag" or guard.name == "format" for guard in guards_on(setup, "output"))


def rule_on(
    chat: Chat,
    access: Access,
    guards: list[GuardSetup],
    text: str,
    turn_id: str,
    cancel: threading.Event,
    attempt: int = 0,
) -> Ruling:
    if not guards:
        return Ruling(text, ())
    instructions = [
        message.text for message in chat.conversation if message.is_instruction and message.enabled
    ]
    system = "\n\n".join(filter(None, (*instructions, chat.setup.documents.rules)))
    steps: list[Step] = []
    for guard in guards:
        started = time.perf_counter()
        judge = _Judge(chat, access, guard.judge, turn_id, cancel) if guard.judge else None
        verdict = check(guard, text, system=system, ask=judge)
        retry = verdict.hit and guard.name == "format" and attempt < guard.retries
        result = "passed" if not verdict.hit else "asked again" if retry else _DONE[guard.action]
        call_id = judge.call.id if judge and judge.call else ""
        seconds = time.perf_counter() - started
        steps.append(Step("guard", f"{guard.name}: {result}", verdict.why, verdict.hit, seconds, call_id))
        if retry:
            return Ruling(text, tuple(steps), retry=verdict.why)
        if verdict.hit and guard.action == "block":
            return Ruling(text, tuple(steps), guard.fallback or GUARDS[guard.name].fallback)
        # `pii` leaves the user's own copy whole, where its rules can redact every request instead.
        if verdict.hit and guard.action == "redact" and (guard.name != "pii" or redact(text) == text):
            text = verdict.redacted
    return Ruling(text, tuple(steps))


class Stopped(Exception):
    """Stop was pressed while a judge was deciding."""


@dataclass
class _Judge:
    chat: Chat
    access: Access
    model: str
    turn_id: str
    cancel: threading.Event
    call: Call | None = None

    def __call__(self, messages: tuple[Message, ...]) -> str:
        self.call = ask_judge(self.chat, self.access, messages, self.turn_id, self.cancel, self.model)
        if self.call.outcome != "complete":
            raise Stopped
        return self.call.reply.text if self.call.reply else ""
