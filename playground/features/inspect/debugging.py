"""Debugging one instruction: what competes with it, and one thing to change."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from playground.analysis.checks import edits, reading_of
from playground.analysis.explaining import RequestPart
from playground.analysis.finding import Fix
from playground.analysis.numbering import AS_LISTED, Numbering
from playground.core.call import Call
from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import Message, check_size
from playground.features.inspect.inspection import Inspection
from playground.store import Chat
from playground.text.instructions import folded
from playground.text.requirements import Requirement, requirements
from playground.text.search import terms
from playground.text.sentences import sentence_spans
from playground.wire import decode_request

MOST_SUSPECTS = 300
_MOST_MEASURED = 16


@dataclass(frozen=True, slots=True)
class Suspect:
    """A sentence that may be an instruction."""

    message: Message
    start: int
    stop: int
    place: str

    @property
    def text(self) -> str:
        return self.message.text[self.start : self.stop]

    @property
    def requirements(self) -> tuple[Requirement, ...]:
        return requirements(folded(self.text))


class Versions(NamedTuple):
    before: Conversation
    after: Conversation
    """These two are sent."""
    kept: Conversation
    """What the conversation becomes if the change is kept."""


def suspects(conversation: Conversation, numbering: Numbering = AS_LISTED) -> list[Suspect]:
    """Every sentence of the system text and the last user turn, and all else worded as an order."""
    last = next((each for each in reversed(conversation) if each.role == "user"), None)
    found = []
    for position, message in enumerate(conversation):
        if message.is_instruction or message is last:
            spans = list(sentence_spans(message.text, clauses=True, code=False))
        else:
            spans = [
                (each.start, each.stop) for each in reading_of(message).instructions if message.role == "user"
            ]
        place = f"{numbering.name([position])} ({message.role})"
        distinct = {message.text[start:stop]: Suspect(message, start, stop, place) for start, stop in spans}
        found += [each for text, each in distinct.items() if len(text) <= 600 and any(map(str.isalpha, text))]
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
    sent_text = "\n".join(message.text for message in sent)
    for other in everything:
        if other.text == suspect.text or other.text not in sent_text:
            continue
        theirs = other.requirements
        if any(mine.opposes(each) for mine in own for each in theirs):
            opposed.append(other)
        elif any(each.topic in topics for each in theirs) or len(words & set(terms(other.text))) >= 2:
            related.append(other)
    return opposed, related


def last_exchange(chat: Chat, inspection: Inspection) -> tuple[Call, str]:
    """The call that is being inspected, or else the last one in the list, and the text of its reply."""
    replies = (each for each in reversed(chat.conversation) if each.call_id)
    calls = (inspection.call,) if inspection.call else (chat.workspace.call(each.call_id) for each in replies)
    for call in calls:
        if call and call.model == inspection.request.model and call.reply and call.reply.text.strip():
            return call, call.reply.text
    raise InputError("There is no reply from this model to measure yet. Send your question in Chat first.")


def opening_words(reply: str) -> tuple[int, int]:
    """A reply's first words are where its length, language and form are settled."""
    found = re.match(r"\s*((?:\S+\s*){1,3})", reply[:40])
    return (found.start(1), len(found[0].rstrip())) if found else (0, len(reply))


def parts_for(sentences: Sequence[Suspect], body: bytes) -> list[RequestPart]:
    """The first few of them that the request holds."""
    sent = decode_request("openai-chat", body).messages
    parts = (
        RequestPart(at, each.text, is_sentence=True)
        for each in sentences
        for at, message in enumerate(sent)
        if each.text in message.text and message.is_instruction == each.message.is_instruction
    )
    return list(dict.fromkeys(parts))[:_MOST_MEASURED]


def reword(suspect: Suspect, wording: str) -> Fix:
    """Puts what the user typed in the sentence's place. An empty `wording` takes the sentence out."""
    message = suspect.message
    text = (message.text[: suspect.start] + wording.strip() + message.text[suspect.stop :]).strip()
    if not text:
        raise InputError("That would leave the message empty. Type a wording, or switch it off in Chat.")
    return Fix("Reword it", lambda chat: chat.replacing(message.with_text(check_size(text))))


def other_changes(suspect: Suspect, opposed: Sequence[Suspect], conversation: Conversation) -> list[Fix]:
    """Each moves or switches off a whole message. The question stays, and so does the instruction."""
    question = next((each for each in reversed(conversation) if each.enabled and each.role == "user"), None)
    changes = [
        Fix(f"Switch off all of {place}", partial(edits.switch, ids={message.id}, on=False))
        for place, message in {each.place: each.message for each in opposed}.items()
        if message not in (suspect.message, question)
    ]
    if suspect.message.is_instruction:
        ids = {suspect.message.id}
        earlier = conversation[: conversation.position(suspect.message.id)]
        if not all(each.is_instruction for each in earlier):
            changes.append(Fix("Move its message to the top", partial(edits.move_to_top, ids=ids)))
        changes.append(Fix("Move its message to the end", partial(edits.move_to_end, ids=ids)))
    return changes


def versions_of(conversation: Conversation, fix: Fix, question: str = "") -> Versions:
    """With a new question; or, for none, as things stood when the last question was asked."""
    if question.strip():
        asked = Message.of("user", check_size(question))
        after = fix.edit(before := Conversation([*conversation, asked]))
        # The question is only for the trial.
        return Versions(before, after, Conversation(each for each in after if each is not asked))
    length = len(conversation)
    while length and conversation[length - 1].role in ("assistant", "tool"):
        length -= 1
    if not any(each.enabled and each.role == "user" for each in conversation.upto(length)):
        raise InputError("There is no question to ask again. Type one to send with both versions.")
    after = fix.edit(before := conversation.upto(length))
    return Versions(before, after, Conversation([*after, *conversation[length:]]))
