"""Runs turns on a thread of their own, so that a click, a page switch or a refresh cannot cut a reply."""

import logging
import threading
from collections.abc import Iterator, Sequence

from playground.core.call import Call
from playground.core.errors import InputError, PlaygroundError
from playground.core.events import ReasoningDelta, Retrying, TextDelta
from playground.engine.access import Access
from playground.engine.turn import TurnEvent, run_turn
from playground.store import Chat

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
        """A failure that could not be saved with its Turn."""
        self.revision = 0
        """Rises whenever the conversation has changed under a page that is watching."""
        self.cancel = threading.Event()
        self.done = threading.Event()

    def _work(self, first: Iterator[TurnEvent], later: Sequence[str], pause: float) -> None:
        try:
            complete = self._follow(first)
            for text in later:
                self.revision += 1
                if not complete or self.cancel.wait(pause):
                    break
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
                if event not in self.chat.turns[-1:]:
                    self.error = event.error
                self.text = self.status = ""
                return event.outcome == "complete"
            elif event.steps:
                self.text, self.revision = "", self.revision + 1
        return False

    def _release(self) -> None:
        del _running[self.chat.workspace.id, self.chat.id]
        self.done.set()


def start(chat: Chat, access: Access, texts: Sequence[str | None], pause: float = 0) -> Worker:
    """Sends each text, `pause` seconds apart; a first text of None sends the list as it stands.

    The first message is stored before this returns. If it raises, nothing was added.
    """
    worker = Worker(chat, access)
    if _running.setdefault((chat.workspace.id, chat.id), worker) is not worker:
        raise InputError("A reply is still being written. Wait for it, or press Stop.")
    try:
        first = run_turn(chat, texts[0], access, worker.cancel)
    except BaseException:
        worker._release()
        raise
    threading.Thread(target=worker._work, args=(first, texts[1:], pause), daemon=True).start()
    return worker


def running(chat: Chat) -> Worker | None:
    return _running.get((chat.workspace.id, chat.id))
