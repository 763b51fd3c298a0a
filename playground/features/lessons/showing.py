"""Does a step for a learner who asks to be shown, through the same engine and with the same check."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from playground.analysis.editing import with_system_prompt
from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import Message
from playground.engine import Access, finish_turn
from playground.features.lessons.checking import mark
from playground.features.lessons.evidence import Evidence
from playground.features.lessons.lesson import Lesson
from playground.features.lessons.progress import on_model
from playground.features.lessons.vocabulary import Action, with_changes
from playground.store import Chat
from playground.tools import sample_documents

_FLAGS: dict[str, dict[str, Any]] = {
    "pin": {"pinned": True},
    "switch_on": {"enabled": True},
    "switch_off": {"enabled": False},
}


def show(lesson: Lesson, number: int, chat: Chat, access: Access, real_model: str = "") -> bool:
    """Does step `number`, counted from 1, and any before it that have not passed.

    If the learner's own changes get in the way, the opening is put back and the steps are played
    from the first, on the mock. Returns whether that happened.
    """
    chat, mock = on_model(chat, ""), replace(access, live=False)
    for step in lesson.steps[len(mark(lesson, chat).passed) : number]:
        if real_model and not lesson.needs_mock(step):
            perform(lesson, step.show, on_model(chat, real_model), access)
            if (last := chat.turns[-1]).outcome == "failed" and not last.foreseen:
                raise InputError(last.error)
        else:
            perform(lesson, step.show, chat, mock)
    if len(mark(lesson, chat).passed) >= number:
        return False
    chat.change(lambda _: lesson.opening())
    chat.configure(lesson.opening_setup())
    chat.set_documents(lesson.opening_documents())
    for note in chat.notes:
        chat.drop_note(note.id)
    for step in lesson.steps[:number]:
        perform(lesson, step.show, chat, mock)
    marks = mark(lesson, chat)
    if len(marks.passed) < number:
        raise InputError(
            f"The lesson's file is at fault: the show of step {len(marks.passed) + 1} does not pass "
            f"its check. {marks.missing}"
        )
    return True


def perform(lesson: Lesson, actions: Sequence[Action], chat: Chat, access: Access) -> None:
    for action in actions:
        _act(lesson, action, chat, access)


def _act(lesson: Lesson, action: Action, chat: Chat, access: Access) -> None:
    if action.kind == "say":
        finish_turn(chat, action.say, access)
    elif action.kind == "setup":
        chat.configure(with_changes(chat.setup, action.setup))
    elif action.kind == "documents":
        chat.set_documents(tuple(dict.fromkeys((*chat.documents, *sample_documents()))))
    elif action.kind == "system_prompt":
        chat.change(lambda conversation: with_system_prompt(conversation, action.system_prompt))
    elif action.kind == "add":
        chat.change(lambda conversation: Conversation([*conversation, *action.value.messages()]))
    else:
        evidence = Evidence(chat, lesson.facts)

        def is_meant(message: Message) -> bool:
            return message.role in (action.role or [message.role]) and evidence.has(
                [message.text], action.value
            )

        meant = {message.id for message in chat.conversation if is_meant(message)}
        chat.change(lambda conversation: _edited(conversation, meant, action.kind))


def _edited(conversation: Conversation, meant: set[str], verb: str) -> Conversation:
    if verb == "delete":
        return Conversation(message for message in conversation if message.id not in meant)
    return Conversation(replace(each, **_FLAGS[verb]) if each.id in meant else each for each in conversation)
