"""Runs turns on a thread of their own, so that a click, a page switch or a refresh cannot cut a reply."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from playground.core.call import Call
from playground.core.conversation import Conversation
from playground.core.errors import InputError, PlaygroundError
from playground.core.events import ReasoningDelta, Retrying, TextDelta
from playground.core.message import Message
from playground.engine.access import Access
from playground.engine.turn import TurnEvent, run_turn
from playground.memory import Policy
from playground.store import Chat, check_unchanged

Step = str | Message | Policy | None
"""A message to send, None to send the list as it stands, or a policy to switch to."""

_log = logging.getLogger(__name__)
_running: dict[tuple[str, str], "Worker"] = {}


class Worker:
    """Sends one message after another. Any number of pages may watch it, or none."""

    def __init__(self, chat: Chat, access: Access) -> None:
        self.chat = chat
        self.access = access
        self.text = ""
        """The reply so far."""
        self.status = ""
        """What it is doing, when that is not writing the reply."""
        self.error = ""
        """A failure that its Turn does not show."""
        self.put_back: tuple[int, Conversation] | None = None
        """Where it asked again and got no reply, and the conversation that it therefore restored."""
        self.revision = 0
        """Rises whenever the conversation has changed under a page that is watching."""
        self.cancel = threading.Event()
        self.done = threading.Event()
        self._replacing: tuple[int, Conversation, Conversation] | None = None
        self._failure = ""

    def _work(self, first: Iterator[TurnEvent], later: Sequence[Step], pause: float) -> None:
        try:
            complete = self._follow(first)
            for text in later:
                self.revision += 1
                if not complete or self.cancel.wait(pause):
                    break
                if isinstance(text, Policy):
                    self.chat.configure(replace(self.chat.setup, policy=str(text)))
                    continue
                events = run_turn(self.chat, text, self.access, self.cancel)
                self.revision += 1
                complete = self._follow(events)
        except PlaygroundError as error:
            self.error = str(error)
        except Exception:
            _log.exception("A turn failed unexpectedly")
            self.error = "The turn failed unexpectedly. Nothing is lost; the server's log has the details."
        finally:
            self._release()

    def _cut(self, position: int, seen: Conversation | None) -> None:
        def cut(before: Conversation) -> Conversation:
            after = _as_asked(self.chat, check_unchanged(before, seen), position)
            self._replacing = (position, before, after) if position < len(before) else None
            return after

        self.chat.change(cut)

    def _put_back(self) -> None:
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

    def _release(self) -> None:
        try:
            self._put_back()
        finally:
            del _running[self.chat.workspace.id, self.chat.id]
            self.done.set()


def start(chat: Chat, access: Access, texts: Sequence[Step], pause: float = 0) -> Worker:
    """Takes each step, `pause` seconds apart.

    The first message is stored before this returns. If it raises, nothing was added.
    """
    return _start(Worker(chat, access), texts, pause)


def start_again(chat: Chat, access: Access, position: int, seen: Conversation | None = None) -> Worker:
    """Asks again from just before `position`. Undo brings back what followed.

    With `seen`, it is refused unless that is still the latest version.
    """
    worker = Worker(chat, access)
    return _start(worker, [None], 0, first_do=lambda: worker._cut(position, seen))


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


def _start(
    worker: Worker,
    texts: Sequence[Step],
    pause: float,
    first_do: Callable[[], None] = lambda: None,
) -> Worker:
    chat, access = worker.chat, worker.access
    if _running.setdefault((chat.workspace.id, chat.id), worker) is not worker:
        raise InputError("A reply is still being written. Wait for it, or press Stop.")
    try:
        first_do()
        assert not isinstance(texts[0], Policy)
        first = run_turn(chat, texts[0], access, worker.cancel, joins_edit=bool(worker._replacing))
    except BaseException:
        worker._release()
        raise
    threading.Thread(target=worker._work, args=(first, texts[1:], pause), daemon=True).start()
    return worker


def running(chat: Chat) -> Worker | None:
    return _running.get((chat.workspace.id, chat.id))
