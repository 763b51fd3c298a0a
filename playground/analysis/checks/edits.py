"""The edits that fixes are made of. Each leaves alone a message that is no longer there."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from playground.analysis.finding import Fix
from playground.core.conversation import Conversation
from playground.core.message import Message, check_size
from playground.text.sentences import find_sentences, without_span


class Excerpt(NamedTuple):
    """A stretch of one message. It is cut out by position, since its words may stand there twice."""

    message: Message
    start: int
    stop: int

    @property
    def text(self) -> str:
        return self.message.text[self.start : self.stop]


def switch(conversation: Conversation, ids: Collection[str], on: bool) -> Conversation:
    return Conversation(replace(each, enabled=on) if each.id in ids else each for each in conversation)


def _remainders(excerpts: Sequence[Excerpt]) -> dict[str, Message]:
    """What is left of each message, by id."""
    left: dict[str, Message] = {}
    for message, start, stop in sorted(excerpts, key=lambda each: -each.start):
        # Only the last cut strips the front, or the positions of those before it would shift.
        text = left.get(message.id, message).text
        indent = text[: len(text) - len(text.lstrip())]
        left[message.id] = message.with_text(indent + without_span(text, start, stop))
    return {id: message.with_text(message.text.strip()) for id, message in left.items()}


def empties_a_turn(excerpts: Sequence[Excerpt]) -> bool:
    """Whether cutting them out would leave a reply with nothing to answer."""
    return any(
        not (each.is_instruction or each.text or each.media) for each in _remainders(excerpts).values()
    )


def cutting(
    label: str, excerpts: Sequence[Excerpt], then: Callable[[Conversation], Conversation] | None = None
) -> Fix:
    """A fix that cuts the excerpts out, drops system text that is left empty, and goes on with `then`."""

    def edit(conversation: Conversation) -> Conversation:
        if not _are_in(conversation, excerpts):
            return conversation
        left = _remainders(excerpts)
        cut = (left.get(each.id, each) for each in conversation)
        rest = Conversation(each for each in cut if each.id not in left or each.text or each.media)
        return then(rest) if then else rest

    return Fix(label, edit)


def _are_in(conversation: Conversation, excerpts: Sequence[Excerpt]) -> bool:
    texts = {each.id: each.text for each in conversation}
    return all(texts.get(each.message.id) == each.message.text for each in excerpts)


def to_system(excerpts: Sequence[Excerpt], label: str = "Move it to the system prompt") -> Fix:
    """If a user turn holds nothing else, it keeps its text for its reply to answer, and the fix is a copy."""

    def add(conversation: Conversation) -> Conversation:
        for text in dict.fromkeys(each.text for each in excerpts):
            conversation = add_to_system(conversation, text)
        return conversation

    if empties_a_turn(excerpts):
        return Fix(
            "Copy it to the system prompt", lambda chat: add(chat) if _are_in(chat, excerpts) else chat
        )
    return cutting(label, excerpts, add)


def add_to_system(conversation: Conversation, text: str) -> Conversation:
    """Ends the opening system message with `text`, making one if there is none."""
    first = next((each for each in conversation if each.enabled), None)
    if first is None or not first.is_instruction:
        return conversation.splice(0, 0, [Message.of("system", text)])
    if find_sentences(first.text, text):
        return conversation
    return conversation.replacing(first.with_text(check_size(f"{first.text}\n{text}".strip())))


def add_to_last_user(conversation: Conversation, text: str) -> Conversation:
    last = next((each for each in reversed(conversation) if each.enabled and each.role == "user"), None)
    if last is None:
        return conversation.append(Message.of("user", text))
    return conversation.replacing(last.with_text(check_size(f"{last.text}\n\n{text}".strip())))
