"""A ChatView: one reading of a conversation that all the components of a page share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import streamlit as st

from playground.analysis.ledger import Ledger
from playground.core.call import Call, Turn
from playground.core.conversation import Conversation
from playground.core.model import Model
from playground.engine import Preview, TurnJob, preview, running
from playground.pricing import facts_for
from playground.store import Chat
from playground.ui import state
from playground.ui.widgets import notices


@dataclass(frozen=True)
class ChatView:
    chat: Chat
    worker: TurnJob | None
    revision: int
    """The worker's, from before anything else was read, so that no later change goes unnoticed."""
    conversation: Conversation
    calls: Sequence[Call]
    turns: Sequence[Turn]
    preview: Preview | None
    """The next call. None for an empty list, which needs no tokenizer or price list, or for a `problem`."""
    problem: str = ""

    @cached_property
    def ledger(self) -> Ledger:
        """A local model costs nothing, so its calls are shown at the price of the `hosted` one."""
        ledger = Ledger(self.calls)
        return ledger.as_if_hosted(facts_for(self.hosted)) if self.hosted else ledger

    @cached_property
    def hosted(self) -> Model | None:
        """None unless a local model was called."""
        return next((call.model.priced_as for call in self.calls if call.model.is_local), None)

    @cached_property
    def has_real_calls(self) -> bool:
        return any(call.live for call in self.calls)

    @cached_property
    def call_by_id(self) -> dict[str, Call]:
        return {call.id: call for call in self.calls}


def view_of(chat: Chat) -> ChatView:
    worker = running(chat)
    revision = worker.revision if worker else 0
    conversation, next_call, problem = chat.conversation, None, ""
    try:
        next_call = preview(chat, state.access(chat.setup.model)) if conversation else None
    except Exception as error:  # The list must still be drawn, since editing it may be the cure.
        problem = notices.explained(error)
    if next_call:
        conversation = conversation.upto(len(next_call.context.conversation))
    return ChatView(chat, worker, revision, conversation, chat.calls, chat.turns, next_call, problem)


def pick_call(chat: Chat, call_id: str) -> None:
    """Shows a Call's payload, until the conversation next changes."""
    st.session_state[f"picked-{chat.id}"] = call_id
