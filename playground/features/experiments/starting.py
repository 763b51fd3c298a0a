"""Experiments to start from: a blank one, a ready-made one, or a conversation's own turns."""

from dataclasses import replace
from functools import cache
from importlib.resources import files

from playground.core.message import Message
from playground.features.experiments.experiment import (
    MAX_NAME_CHARACTERS,
    MAX_TURNS,
    Experiment,
    Input,
    Variant,
)
from playground.features.experiments.file import read_experiment
from playground.features.experiments.inputs import merged
from playground.store import Chat

READY_MADE = ("starter", "lost-in-the-middle", "break-the-prompt")
BLANK = Experiment(variants=(Variant("A", system=""), Variant("B", system="")))


@cache
def ready_made(name: str) -> Experiment:
    """Each is an ordinary experiment file."""
    return read_experiment(files("playground").joinpath(f"data/experiments/{name}.yaml").read_bytes())[0]


def from_chat(chat: Chat, since: int = 0) -> Experiment:
    """Two variants of the system prompt, as yet alike, with the user's turns as one scripted input.

    Messages before the position `since` are history that the variants share. So are all before the last
    MAX_TURNS turns.
    """
    conversation = chat.conversation
    asked = [
        at for at, each in enumerate(conversation) if at >= since and each.enabled and each.role == "user"
    ]
    start = asked[-MAX_TURNS:][0] if asked else len(conversation)
    history, turns = [each for each in conversation[:start] if each.enabled], []
    system = history.pop(0).text if history and history[0].role == "system" else ""
    for message in conversation[start:]:
        if message.enabled and message.is_instruction:
            history.append(message)
        elif message.enabled and message.role == "user":
            images = tuple(each for each in message.media if each.width and each.data)
            if others := tuple(each for each in message.media if each not in images):
                history.append(
                    Message("user", others)
                )  # Such as a PDF, which every input can then ask about.
            if message.text.strip() or images:
                turns.append(Input(message.text, images=images, pinned=message.pinned))
    return Experiment(
        name=chat.title[:MAX_NAME_CHARACTERS] or BLANK.name,
        system=system,
        messages=tuple(history),
        setup=chat.setup,
        facts=tuple(note.text for note in chat.notes if note.kind == "facts" and not note.upto),
        documents=tuple(chat.documents),
        variants=(Variant("A", system=system), Variant("B", system=system)),
        inputs=(Input.of(turns),) if turns else (),
        chat_id=chat.id,
    )


def with_chat(draft: Experiment, chat: Chat) -> Experiment:
    """Adds a conversation's turns as an input. Only a draft that is still blank takes the rest of it."""
    new = from_chat(chat)
    if replace(draft, setup=BLANK.setup) == BLANK:
        return new
    return replace(
        draft, inputs=merged((*draft.inputs, *new.inputs)), added_from=(*draft.added_from, chat.id)
    )
