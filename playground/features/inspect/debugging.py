"""Debugging one instruction: what competes with it, one thing to change, and both versions sent."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from playground.analysis.checks import Fix, edits, reading_of
from playground.analysis.numbering import AS_LISTED, Numbering
from playground.core.call import Call, Turn
from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import Message, check_size
from playground.engine import Access, calls_of, finish_turn
from playground.features.inspect.inspection import Inspection
from playground.store import Chat, Scratch
from playground.text.instructions import folded, is_only_instruction
from playground.text.requirements import Requirement, requirements
from playground.text.search import terms
from playground.text.sentences import sentence_spans

MOST_SUSPECTS = 300


@dataclass(frozen=True, slots=True)
class Suspect:
    """A sentence that may be an instruction."""

    excerpt: edits.Excerpt
    place: str

    @property
    def message(self) -> Message:
        return self.excerpt.message

    @property
    def text(self) -> str:
        return self.excerpt.text

    @property
    def requirements(self) -> tuple[Requirement, ...]:
        return requirements(folded(self.text))


@dataclass(frozen=True, slots=True)
class TrialReply:
    turn: Turn
    calls: tuple[Call, ...]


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
        excerpts = {message.text[start:stop]: edits.Excerpt(message, start, stop) for start, stop in spans}
        found += [
            Suspect(each, place)
            for text, each in excerpts.items()
            if len(text) <= 600 and any(map(str.isalpha, text))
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
    message, start, stop = suspect.excerpt
    text = message.text[:start] + (wording.strip() or suspect.text) + message.text[stop:]
    return Fix("Reword it", lambda chat: chat.replacing(message.with_text(check_size(text))))


def other_changes(
    suspect: Suspect, opposed: Sequence[Suspect], conversation: Conversation, roles_off: Sequence[str] = ()
) -> list[Fix]:
    """Only those that take nothing but instructions out of a user's turn."""

    def may_go(each: Suspect) -> bool:
        return each.message.is_instruction or is_only_instruction(each.text)

    changes, competing = [], [each.excerpt for each in opposed]
    if opposed and all(map(may_go, opposed)) and not edits.empties_a_turn(competing):
        changes.append(edits.cutting("Remove what competes with it", competing))
    first = next((each for each in conversation if each.enabled), None)
    is_there = suspect.message is first and suspect.message.is_instruction
    if may_go(suspect) and not is_there and "system" not in roles_off:
        changes.append(edits.to_system([suspect.excerpt]))
    return [*changes, Fix("Repeat it at the end", lambda chat: edits.add_to_last_user(chat, suspect.text))]


def versions_of(conversation: Conversation, fix: Fix, question: str = "") -> Versions:
    """With a new question; or, for none, as things stood when the last question was asked."""
    if question.strip():
        asked = Message.of("user", check_size(question))
        after = fix.edit(before := Conversation([*conversation, asked]))
        # The question is only for the trial, unless it is what the change was made to.
        return Versions(before, after, Conversation(each for each in after if each is not asked))
    length = len(conversation)
    while length and conversation[length - 1].role in ("assistant", "tool"):
        length -= 1
    if not any(each.enabled and each.role == "user" for each in conversation.upto(length)):
        raise InputError("There is no question to ask again. Type one to send with both versions.")
    after = fix.edit(before := conversation.upto(length))
    return Versions(before, after, Conversation([*after, *conversation[length:]]))


def send_both(
    chat: Chat, access: Access, inspection: Inspection, versions: Versions
) -> tuple[TrialReply, TrialReply]:
    """As it is, then as changed. Both are billed to `chat`, whose messages stay as they were."""
    if versions.after == versions.before:
        raise InputError("Nothing is changed yet, so both versions are the same. Change one thing first.")
    setup = replace(
        inspection.setup, stored_transcript=False, mock=replace(inspection.setup.mock, words_per_second=0)
    )

    def send(conversation: Conversation) -> TrialReply:
        # A copy, so that the trial's reply is not appended to the log that the real conversation shares.
        trial = Scratch(
            chat.workspace, chat.id, Conversation(conversation), setup, inspection.notes, inspection.documents
        )
        turn = finish_turn(trial, None, access)
        return TrialReply(turn, tuple(calls_of(trial, turn)))

    return send(versions.before), send(versions.after)
