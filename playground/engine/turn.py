"""`run_turn`: the one order in which things happen after a user sends.

input guards → Notes → assemble (redacted) → spend cap → call → tools, and round again → output guards
"""

import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace

from playground.core.call import Call, Step, Turn, TurnOutcome
from playground.core.conversation import Conversation
from playground.core.document import Passage
from playground.core.errors import InputError, PlaygroundError, StoreError, Unsendable
from playground.core.message import Message, ToolCall, check_size
from playground.core.setup import Setup
from playground.engine.access import Access
from playground.engine.calls import CallEvent
from playground.engine.guarding import Ruling, Stopped, guards_on, holds_stream, new_input, rule_on
from playground.engine.inputs import search_documents
from playground.engine.preview import Preview, prepare
from playground.engine.reply import call_for_reply
from playground.engine.side_calls import make_next_note
from playground.engine.toolset import Toolset
from playground.store import Chat
from playground.text.framing import unframe
from playground.text.wording import counted
from playground.tools import Search, citations, unanswered

TurnEvent = CallEvent | Turn
"""A Call as it starts, its text as it arrives, and the Turn whenever it has moved on."""
Steps = Generator[TurnEvent, None, None]


def run_turn(
    chat: Chat,
    text: str | Message | None,
    access: Access,
    cancel: threading.Event | None = None,
    *,
    hand_over: bool = False,
    joins_edit: bool = False,
) -> Iterator[TurnEvent]:
    """Adds `text` as a user message, or with None sends the list as it stands.

    A message with images or files is given whole, in place of its text.

    Everything is saved through `chat` as it happens. The last event is the ended Turn, which
    carries any failure. It raises only for a message that is refused before it is added.

    `hand_over` is for a caller with tools of its own: a call to any tool that cannot be run here
    ends the turn as waiting, where a wrong name or bad arguments would go back to the model.
    A turn is one step of Undo. With `joins_edit`, it shares that of the edit just made for it.
    """
    if text is not None:
        message = Message.of("user", text) if isinstance(text, str) else text
        check_size(message.text)
        chat.append(replace(message, at=access.clock()))
    if not chat.conversation:
        raise InputError("There is nothing to send. Add a message first.")
    turn = _awaiting_tools(chat) or Turn(chat.conversation[-1].id, at=access.clock())
    has_undo_step = joins_edit or text is not None
    return _Run(chat, access, cancel or threading.Event(), turn, hand_over, has_undo_step).events()


def finish_turn(
    chat: Chat,
    text: str | Message | None,
    access: Access,
    cancel: threading.Event | None = None,
    *,
    hand_over: bool = False,
) -> Turn:
    events = run_turn(chat, text, access, cancel, hand_over=hand_over)
    *_, turn = (event for event in events if isinstance(event, Turn))
    return turn


def _awaiting_tools(chat: Chat) -> Turn | None:
    """A turn that stopped for a tool's result goes on as the same turn."""
    if not chat.turns or (turn := chat.turns[-1]).outcome != "waiting":
        return None
    last = next((each for each in reversed(chat.conversation) if each.role != "tool"), None)
    is_its_own = last and last.call_id and any(step.call_id == last.call_id for step in turn.steps)
    return replace(turn, outcome="running") if is_its_own else None


def calls_of(chat: Chat, turn: Turn) -> list[Call]:
    calls = []
    for call in reversed(chat.calls):
        if call.turn_id == turn.id:
            calls.append(call)
        elif call.at < turn.at:
            break
    return calls[::-1]


@dataclass
class _Run:
    chat: Chat
    access: Access
    cancel: threading.Event
    turn: Turn
    hand_over: bool
    has_undo_step: bool

    def events(self) -> Iterator[TurnEvent]:
        try:
            self.chat.save_turn(self.turn)
            yield self.turn
            self._guard_input()
            self._run_confirmed()
            rounds = 0
            while self.turn.outcome == "running":
                yield from self._round(rounds)
                rounds += 1
                if self.turn.outcome == "running":
                    yield self.turn
        except Stopped:
            self._end("stopped")
        except PlaygroundError as error:
            self._end("failed", error=str(error), foreseen=isinstance(error, Unsendable))
        finally:
            if self.turn.outcome == "running":
                self._end("interrupted")
            try:
                self.chat.save_turn(self.turn)
            except StoreError as error:
                self._end("failed", error=str(error))
        yield self.turn

    def _guard_input(self) -> None:
        guards, fallback = guards_on(self.chat.setup, "input"), ""
        for message in new_input(self.chat.conversation) if guards else ():
            ruling = rule_on(self.chat, self.access, guards, message.text, self.turn.id, self.cancel)
            self._log(*ruling.steps)
            if ruling.fallback:
                fallback = ruling.fallback
                self._switch_off(message)
            elif ruling.text != message.text:
                self._reword(message, ruling.text)
        if fallback:
            # Both stay on screen but switched off, or the next turn would send what this one blocked.
            self._say(replace(Message.of("assistant", fallback), enabled=False))
            self._end("blocked")

    def _round(self, rounds_done: int) -> Steps:
        """One reply from the model, and the tools that it calls."""
        preview = yield from self._prepared()
        if preview.inputs.documents and not rounds_done:
            self._log_retrieval(preview.passages)

        reply = yield from self._guarded_reply(preview)
        if reply is None:
            return
        self._say(reply)
        if reply.tool_calls:
            self._run_tools(reply, preview, rounds_done)
        else:
            self._check_citations(reply, preview)
            self._end("complete")

    def _prepared(self) -> Generator[TurnEvent, None, Preview]:
        """The next request, once the Notes that it awaits are made."""
        while not self.cancel.is_set():
            preview = prepare(self.chat, self.access, may_spend=True, turn_id=self.turn.id)
            if make_next_note(self.chat, self.access, preview, self.turn.id, self.cancel, self._log_call):
                yield self.turn
            elif not self.cancel.is_set():
                return preview
        raise Stopped

    def _guarded_reply(self, preview: Preview) -> Generator[TurnEvent, None, Message | None]:
        """The reply to keep, or None if the turn has ended without one."""
        corrections: tuple[Message, ...] = ()
        while True:
            call = yield from call_for_reply(
                self.chat, self.access, preview, self.turn.id, self.cancel, corrections
            )
            self._log_call(call)
            if call.outcome != "complete" or call.reply is None:
                if call.reply and not holds_stream(preview.setup):
                    self._say(call.reply)
                error = preview.with_remedies(call.error) if call.fault == "overflow" else call.error
                self._end(call.outcome, error, call.fault == "overflow" and bool(preview.context.overflow))
                return None
            try:
                ruling = self._guard_output(call.reply, attempt=len(corrections) // 2)
            except (Stopped, PlaygroundError):
                if not holds_stream(preview.setup):  # It has been shown, and a flag would not take it back.
                    self._say(call.reply)
                raise
            if ruling.fallback:
                self._say(replace(Message.of("assistant", ruling.fallback, at=call.at), call_id=call.id))
                self._end("blocked")
                return None
            if not ruling.retry:
                return call.reply.with_text(ruling.text)
            again = f"That reply was rejected. {ruling.retry} Answer again, in the required format only."
            corrections += (call.reply, Message.of("user", again))

    def _guard_output(self, reply: Message, attempt: int) -> Ruling:
        guards = guards_on(self.chat.setup, "output")
        if reply.tool_calls:
            guards = [guard for guard in guards if reply.text and guard.name != "format"]
        ruling = rule_on(self.chat, self.access, guards, reply.text, self.turn.id, self.cancel, attempt)
        self._log(*ruling.steps)
        return ruling

    def _run_tools(self, reply: Message, preview: Preview, rounds_done: int) -> None:
        def search(query: str) -> tuple[Passage, ...]:
            passages = search_documents(self.chat.documents, query, preview.setup, preview.counter)
            self._log_retrieval(passages)
            return passages

        cap = preview.setup.tools.max_rounds
        if rounds_done >= cap:
            # The calls stay unanswered, so they are switched off: a provider would refuse them.
            self._switch_off(reply)
            raise InputError(
                f"The model was still calling tools after {counted(cap, 'round')}, so the turn was "
                "stopped. Raise the cap on rounds (under Tools, or --max-rounds), or ask a narrower question."
            )
        self._answer(reply.tool_calls, preview.setup, search if self.chat.documents else None)

    def _run_confirmed(self) -> None:
        if self.access.confirmed in (waiting := unanswered(self.chat.conversation)):
            self._answer(waiting, self.chat.setup, None, self.access.confirmed)

    def _answer(
        self,
        calls: Sequence[ToolCall],
        setup: Setup,
        search: Search | None,
        confirmed: ToolCall | None = None,
    ) -> None:
        tools = Toolset(self.chat, setup, self.access, self.cancel, search, self.hand_over)
        for call in calls:
            started = time.perf_counter()
            message = tools.answer(call, is_confirmed=call == confirmed)
            if not (message and (result := message.tool_result)):
                self._log(Step("tool", call.name, "waiting for its result"))
                self._end("waiting")
                continue
            self._append(replace(message, at=self.access.clock()))
            detail = call.arguments[:200] + (f" → {result.content[:200]}" if result.is_error else "")
            self._log(Step("tool", call.name, detail, result.is_error, time.perf_counter() - started))

    def _check_citations(self, reply: Message, preview: Preview) -> None:
        if cited := citations(reply.text):
            blocks = (block for message in preview.request.messages for block in unframe(message.text)[0])
            sent = {block.label for block in blocks if block.tag == "passage"}
            self.turn = replace(
                self.turn,
                sources=tuple(label for label in cited if label in sent),
                unsent_sources=tuple(label for label in cited if label not in sent),
            )

    def _say(self, reply: Message) -> None:
        self.turn = replace(self.turn, reply=reply.text)
        self._append(reply)

    def _append(self, message: Message) -> None:
        self.chat.append(message, undoable=not self.has_undo_step)
        self.has_undo_step = True

    def _switch_off(self, message: Message) -> None:
        self._amend(message, lambda now: replace(now, enabled=False))

    def _reword(self, message: Message, text: str) -> None:
        self._amend(message, lambda now: now.with_text(text) if now.text == message.text else now)

    def _amend(self, message: Message, edit: Callable[[Message], Message]) -> None:
        """Edits the message as it stands now, since it may have been changed while a judge decided."""

        def amended(conversation: Conversation) -> Conversation:
            at = conversation.position(message.id)
            return conversation if at is None else conversation.replacing(edit(conversation[at]))

        before = self.chat.conversation
        self.chat.change(amended, undoable=not self.has_undo_step)
        self.has_undo_step = self.has_undo_step or self.chat.conversation != before

    def _end(self, outcome: TurnOutcome, error: str = "", foreseen: bool = False) -> None:
        self.turn = replace(self.turn, outcome=outcome, error=error, foreseen=foreseen)

    def _log(self, *steps: Step) -> None:
        self.turn = replace(self.turn, steps=self.turn.steps + steps)

    def _log_call(self, call: Call) -> None:
        detail = call.error or f"{call.usage.input:,} tokens in, {call.usage.output:,} out"
        self._log(Step("call", call.purpose, detail, bool(call.error), call.seconds or 0, call.id))

    def _log_retrieval(self, passages: tuple[Passage, ...]) -> None:
        self.turn = replace(self.turn, passages=self.turn.passages + passages)
        found = ", ".join(passage.label for passage in passages)
        self._log(Step("retrieval", "documents", found or "nothing relevant"))
