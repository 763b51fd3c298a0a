"""Debugging one instruction: what competes with it, one thing to change, and both versions sent."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from playground.core.call import Call, Turn
from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import Message, check_size
from playground.engine import Access, calls_of, finish_turn
from playground.features.inspect.checks import Fix, edits, reading_of
from playground.features.inspect.inspection import Inspection
from playground.store import Chat, Scratch
from playground.text.instructions import folded
from playground.text.requirements import Requirement, requirements
from playground.text.search import terms
from playground.text.sentences import sentences

MOST_SUSPECTS = 300


@dataclass(frozen=True, slots=True)
class Suspect:
    """A sentence that may be an instruction."""

    position: int
    message: Message
    text: str

    @property
    def place(self) -> str:
        return f"message {self.position + 1} ({self.message.role})"

    @property
    def requirements(self) -> tuple[Requirement, ...]:
        return requirements(folded(self.text))


@dataclass(frozen=True, slots=True)
class Version:
    turn: Turn
    calls: tuple[Call, ...]


def suspects(conversation: Conversation) -> list[Suspect]:
    """Every sentence of the system text and the last user turn, and all else worded as an order."""
    last = next((each for each in reversed(conversation) if each.role == "user"), None)
    found = []
    for position, message in enumerate(conversation):
        if message.is_instruction or message is last:
            texts = [each for each in sentences(message.text, clauses=True, code=False) if len(each) <= 600]
        else:
            texts = [each.text for each in reading_of(message).instructions] if message.role == "user" else []
        found += [
            Suspect(position, message, text) for text in dict.fromkeys(texts) if any(map(str.isalpha, text))
        ]
    half = MOST_SUSPECTS // 2
    return found if len(found) <= MOST_SUSPECTS else found[:half] + found[-half:]


def sent_at(suspect: Suspect, sent: Sequence[Message]) -> int | None:
    """Its message's position in a request. None if a policy or a switch left it out."""
    holding = [at for at, message in enumerate(sent) if suspect.text in message.text]
    return next((at for at in holding if sent[at].id == suspect.message.id), holding[0] if holding else None)


def rivals(
    suspect: Suspect, everything: Sequence[Suspect], sent: Sequence[Message]
) -> tuple[list[Suspect], list[Suspect]]:
    """Of the sentences that are sent: those that cannot hold with it, and others on the same subject."""
    own, words = suspect.requirements, set(terms(suspect.text))
    topics = {requirement.topic for requirement in own} - {"habit"}
    opposed, related = [], []
    is_sent = "\n".join(message.text for message in sent).__contains__
    for other in everything:
        if other.text == suspect.text or not is_sent(other.text):
            continue
        theirs = other.requirements
        if any(mine.opposes(each) for mine in own for each in theirs):
            opposed.append(other)
        elif any(each.topic in topics for each in theirs) or len(words & set(terms(other.text))) >= 2:
            related.append(other)
    return opposed, related


def reword(suspect: Suspect, wording: str) -> Fix:
    def edit(conversation: Conversation) -> Conversation:
        return edits.rewrite(
            conversation,
            {suspect.message.id},
            lambda text: check_size(text.replace(suspect.text, wording, 1)),
        )

    return Fix("Reword it", edit)


def other_changes(suspect: Suspect, opposed: Sequence[Suspect]) -> list[Fix]:
    def remove(conversation: Conversation) -> Conversation:
        for rival in opposed:
            conversation = edits.remove(conversation, {rival.message.id}, rival.text)
        return conversation

    changes = [Fix("Remove what competes with it", remove)] if opposed else []
    if suspect.message.role != "system" or suspect.position:
        changes.append(
            Fix(
                "Move it to the system prompt",
                lambda chat: edits.move_to_system(chat, {suspect.message.id}, suspect.text),
            )
        )
    return [*changes, Fix("Repeat it at the end", lambda chat: edits.add_to_last_user(chat, suspect.text))]


def asking(conversation: Conversation, question: str) -> Conversation:
    """It with a new question; or, for none, as it stood when the last question was asked."""
    if question.strip():
        return Conversation([*conversation, Message.of("user", check_size(question))])
    length = len(conversation)
    while length and conversation[length - 1].role in ("assistant", "tool"):
        length -= 1
    if not any(each.enabled and each.role == "user" for each in conversation.upto(length)):
        raise InputError("There is no question to ask again. Type one to send with both versions.")
    return conversation.upto(length)


def send_both(
    chat: Chat,
    access: Access,
    inspection: Inspection,
    edit: Callable[[Conversation], Conversation],
    question: str = "",
) -> tuple[Version, Version]:
    """As it is, then as changed. Both are billed to `chat`, whose messages stay as they were."""
    before = asking(inspection.conversation, question)
    after = edit(before)
    if after == before:
        raise InputError("Nothing is changed yet, so both versions are the same. Change one thing first.")
    setup = replace(
        inspection.setup, stored_transcript=False, mock=replace(inspection.setup.mock, words_per_second=0)
    )

    def send(conversation: Conversation) -> Version:
        # A copy, so that the trial's reply is not appended to the log that the real conversation shares.
        trial = Scratch(
            chat.workspace, chat.id, Conversation(conversation), setup, inspection.notes, inspection.documents
        )
        turn = finish_turn(trial, None, access)
        return Version(turn, tuple(calls_of(trial, turn)))

    return send(before), send(after)
