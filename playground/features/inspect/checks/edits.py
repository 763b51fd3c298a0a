"""The edits that fixes are made of. Each leaves alone a message that is no longer there."""

from collections.abc import Callable, Collection
from dataclasses import replace

from playground.core.conversation import Conversation
from playground.core.message import Message, check_size


def rewrite(conversation: Conversation, ids: Collection[str], edit: Callable[[str], str]) -> Conversation:
    return Conversation(each.with_text(edit(each.text)) if each.id in ids else each for each in conversation)


def switch(conversation: Conversation, ids: Collection[str], on: bool) -> Conversation:
    return Conversation(replace(each, enabled=on) if each.id in ids else each for each in conversation)


def without(text: str, sentence: str) -> str:
    before, found, after = text.partition(sentence)
    if not found:
        return text
    own_line = not before or before.endswith("\n")
    return (before + after.lstrip(" ").removeprefix("\n" if own_line else "")).strip()


def remove(conversation: Conversation, ids: Collection[str], sentence: str) -> Conversation:
    """Takes a sentence out of some messages, and drops one that is left with nothing."""
    edited = rewrite(conversation, ids, lambda text: without(text, sentence))
    return Conversation(each for each in edited if each.id not in ids or each.text or each.tool_calls)


def add_to_system(conversation: Conversation, text: str) -> Conversation:
    """Ends the opening system message with `text`, making one if there is none."""
    first = next((each for each in conversation if each.enabled), None)
    if first is None or not first.is_instruction:
        return conversation.splice(0, 0, [Message.of("system", text)])
    if text in first.text:
        return conversation
    return conversation.replacing(first.with_text(check_size(f"{first.text}\n{text}".strip())))


def add_to_last_user(conversation: Conversation, text: str) -> Conversation:
    last = next((each for each in reversed(conversation) if each.enabled and each.role == "user"), None)
    if last is None:
        return conversation.append(Message.of("user", text))
    return conversation.replacing(last.with_text(check_size(f"{last.text}\n\n{text}".strip())))


def move_to_system(conversation: Conversation, ids: Collection[str], sentence: str) -> Conversation:
    """A turn that held nothing else keeps its text, so that its reply still answers something."""
    if not any(each.id in ids and sentence in each.text for each in conversation):
        return conversation
    edited = rewrite(conversation, ids, lambda text: without(text, sentence) or text)
    return add_to_system(edited, sentence)
