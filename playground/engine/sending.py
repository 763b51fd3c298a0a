"""Runs turns on a thread of their own, so that a click, a page switch or a refresh cannot cut a reply."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from playground.core.call import Call
from playground.core.conversation import Conversation
from playground.core.errors import InputError, PlaygroundError
from playground.core.events import Queued, ReasoningDelta, Retrying, TextDelta
from playground.core.job import Job
from playground.core.message import Message
from playground.engine.access import Access
from playground.engine.turn import TurnEvent, run_turn
from playground.memory import Policy
from playground.store import Chat, check_unchanged

Step = str | Message | Policy | None
"""A message to send, None to send the list as it stands, or a policy to switch to."""


class TurnJob(Job):
    """Sends one message after another. Its `error` is a failure that its Turn does not show."""

    BUSY = "A reply is still being written. Wait for it, or press Stop."

    def __init__(self, chat: Chat, access: Access, steps: Sequence[Step], pause: float = 0) -> None:
        super().__init__((chat.workspace.id, chat.id))
        self.chat = chat
        self.access = access
        self.text = ""
        """The reply so far."""
        self.status = ""
        """What it is doing, when that is not writing the reply."""
        self.put_back: tuple[int, Conversation] | None = None
        """Where it asked again and got no reply, and the conversation that it therefore restored."""
        self.revision = 0
        """Rises whenever the conversation has changed under a page that is watching."""
        self.again_from: tuple[int, Conversation | None] | None = None
        """Where to cut the conversation first, and the version that this was asked of."""
        self._steps, self._pause = steps, pause
        self._replacing: tuple[int, Conversation, Conversation] | None = None
        self._failure = ""

    def prepare(self) -> None:
        if self.again_from:
            self._cut(*self.again_from)
        first = self._steps[0]
        assert not isinstance(first, Policy)
        self._first = run_turn(self.chat, first, self.access, self.cancel, joins_edit=bool(self._replacing))

    def work(self) -> None:
        complete = self._follow(self._first)
        for step in self._steps[1:]:
            self.revision += 1
            if not complete or self.cancel.wait(self._pause):
                break
            if isinstance(step, Policy):
                self.chat.configure(replace(self.chat.setup, policy=str(step)))
                continue
            events = run_turn(self.chat, step, self.access, self.cancel)
            self.revision += 1
            complete = self._follow(events)

    def _cut(self, position: int, seen: Conversation | None) -> None:
        def cut(before: Conversation) -> Conversation:
            after = _as_asked(self.chat, check_unchanged(before, seen), position)
            self._replacing = (position, before, after) if position < len(before) else None
            return after

        self.chat.change(cut)

    def finish(self) -> None:
        """Messages make way for a new reply. If none has come, they are not given up."""
        if self._replacing:
            position, before, after = self._replacing
            with suppress(PlaygroundError):  # The list has moved on, and Undo still brings them back.
                self.chat.undo(after, redoable=False)
                self.put_back, self.error = (position, before), self.error or self._failure

    def _follow(self, events: Iterator[TurnEvent]) -> bool:
        for event in events:
            if isinstance(event, TextDelta):
                self.text, self.status = self.text + event.text, ""
            elif isinstance(event, ReasoningDelta):
                self.status = "Reasoning…"
            elif isinstance(event, Retrying):
                self.status = f"{event.why} Trying again in {event.seconds:.1f} s."
            elif isinstance(event, Queued):
                self.status = f"Waiting for the model: {event.ahead} ahead of you."
            elif isinstance(event, Call):
                self.text = self.status = ""
            elif event.outcome != "running":
                self._failure = event.error
                if event not in self.chat.turns[-1:]:
                    self.error = event.error
                self.text = self.status = ""
                return event.outcome == "complete"
            elif event.steps:
                self.text, self.revision = "", self.revision + 1
        return False


def start(chat: Chat, access: Access, texts: Sequence[Step], pause: float = 0) -> TurnJob:
    """Takes each step, `pause` seconds apart.

    The first message is stored before this returns. If it raises, nothing was added.
    """
    return TurnJob(chat, access, texts, pause).start()


def start_again(chat: Chat, access: Access, position: int, seen: Conversation | None = None) -> TurnJob:
    """Asks again from just before `position`. Undo brings back what followed.

    With `seen`, it is refused unless that is still the latest version.
    """
    job = TurnJob(chat, access, [None])
    job.again_from = position, seen
    return job.start()


def _as_asked(chat: Chat, conversation: Conversation, position: int) -> Conversation:
    """The messages before `position`, with a question that a guard switched off put to the guards again."""
    opening = conversation.upto(position)
    if not 0 < position < len(conversation) or (question := opening[-1]).enabled:
        return opening
    if not any(turn.message_id == question.id and turn.outcome == "blocked" for turn in chat.turns):
        raise InputError(
            f"Message {position} is switched off, so there is nothing to answer. Switch it on first."
        )
    return opening.replacing(replace(question, enabled=True))


def running(chat: Chat) -> TurnJob | None:
    return TurnJob.running((chat.workspace.id, chat.id))
