"""A learner's attempt at a lesson: its stored conversation, and the progress kept in the workspace."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from playground.analysis.editing import with_system_prompt
from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import Message
from playground.core.model import Model
from playground.core.settings import Settings
from playground.core.setup import Setup
from playground.engine import Access, finish_turn
from playground.features.lessons.checking import Evidence, Marks, mark
from playground.features.lessons.lesson import Lesson
from playground.features.lessons.vocabulary import Action, with_changes
from playground.store import Chat, Workspace
from playground.tools import sample_documents

KIND = "lesson"
"""Of the conversation, and of the record."""


@dataclass(frozen=True, slots=True)
class Progress:
    chat_id: str = ""
    prediction: int = 0
    """The option chosen, from 1; 0 before one is."""
    steps_passed: int = 0
    """When last marked. It saves the list of lessons from marking them all."""


@dataclass(frozen=True, slots=True)
class Attempt:
    lesson: Lesson
    chat: Chat
    prediction: int
    marks: Marks
    real_model: str = ""
    """The one that answers the next step. Empty for the mock."""
    why_mock: str = ""
    """If a real model was chosen and cannot do that step."""

    def predict(self, option: int) -> None:
        self.chat.workspace.put(KIND, self.lesson.id, Progress(self.chat.id, option, len(self.marks.passed)))

    def fork(self) -> Chat:
        """An ordinary chat that carries on from here."""
        fork = self.chat.fork(len(self.chat.conversation))
        fork.configure(self.chat.setup)
        fork.rename(f"After the lesson: {self.lesson.title}")
        return fork


def progress_of(workspace: Workspace, lesson: Lesson) -> Progress:
    return workspace.get(KIND, lesson.id, Progress) or Progress()


def open_attempt(workspace: Workspace, lesson: Lesson, real_model: str = "") -> Attempt:
    """Picks up where the learner left off, or begins. Saves what has passed."""
    saved = progress_of(workspace, lesson)
    stored = (saved.chat_id and workspace.open(saved.chat_id)) or workspace.create(
        lesson.opening(),
        title=f"Lesson: {lesson.title}",
        setup=lesson.opening_setup(),
        kind=KIND,
        documents=lesson.opening_documents(),
    )
    chat = cast(Chat, _Overlay(stored, workspace=_Overlay(workspace, settings=lambda: _plain(workspace))))
    marks = mark(lesson, chat)
    prediction = saved.prediction if saved.prediction <= len(lesson.predict.options) else 0
    if (now := Progress(chat.id, prediction, len(marks.passed))) != saved:
        workspace.put(KIND, lesson.id, now)
    if not real_model:
        return Attempt(lesson, chat, prediction, marks)
    if why := lesson.needs_mock(lesson.steps[min(len(marks.passed), len(lesson.steps) - 1)]):
        return Attempt(lesson, chat, prediction, marks, why_mock=why)
    return Attempt(lesson, on_model(chat, real_model), prediction, marks, real_model)


def on_model(chat: Chat, model: str) -> Chat:
    """The same conversation, sent to `model`. With an empty one, it is sent to the lesson's own."""
    own: Chat = chat.own if isinstance(chat, _OnModel) else chat
    return cast(Chat, _OnModel(own, model)) if model else own


def reset(workspace: Workspace, lesson: Lesson) -> None:
    chat_id = progress_of(workspace, lesson).chat_id
    workspace.drop(KIND, lesson.id)
    if chat_id:
        workspace.delete(chat_id)


def _plain(workspace: Workspace) -> Settings:
    """Routing, the response cache and one's own prices would change the figures that a lesson is about."""
    return replace(workspace.settings(), routing=None, response_cache=False, overrides={})


class _Overlay:
    """An object with some of its attributes replaced."""

    def __init__(self, under: object, **replaced: object) -> None:
        self._under = under
        vars(self).update(replaced)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._under, name)


class _OnModel(_Overlay):
    """The stored Setup keeps the lesson's own model, so that the mock can take over at any step."""

    def __init__(self, chat: Chat, model: str) -> None:
        super().__init__(chat)
        self.own, self._model = chat, model

    @property
    def setup(self) -> Setup:
        logprobs = 5 if Model.parse(self._model).is_local else None
        return replace(self.own.setup, model=self._model, logprobs=logprobs)

    def configure(self, setup: Setup) -> None:
        self.own.configure(replace(setup, model=self.own.setup.model, logprobs=self.own.setup.logprobs))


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
