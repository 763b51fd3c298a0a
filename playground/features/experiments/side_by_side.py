"""Versions of a conversation that each change one thing, and get the same messages from one turn on.

The conversation itself is the first version. The others are Tries, and are stored until one is kept.
"""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from string import ascii_uppercase
from typing import Any

from playground.analysis.editing import with_system_prompt
from playground.core.call import Call, RequestFingerprint, Turn
from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import Message
from playground.core.note import Note
from playground.core.setup import Setup
from playground.engine import Access, preview, trail_of, warm
from playground.features.experiments.experiment import Experiment, Trial, Variant
from playground.features.experiments.factors import FACTORS
from playground.features.experiments.run import Branch, Heading, Result, measured
from playground.features.experiments.starting import from_chat
from playground.features.experiments.trial import Question
from playground.features.experiments.tries import Tries
from playground.store import Chat, Scratch, check_unchanged
from playground.store.copies import VERSIONS
from playground.wire import decode_request

CHANGES = ("model", "policy", "effort", "system")
MAX_VERSIONS = 6
_ANSWERING = ("assistant", "tool")
_STATED = (
    "temperature",
    "top_p",
    "stop",
    "seed",
    "effort",
    "thinking_budget",
    "output_schema",
    "tool_choice",
)


@dataclass(frozen=True, slots=True)
class _Record:
    start: int
    """The position of the first message that every version is sent."""
    opening: str
    """The digest of the messages before it."""
    asked: tuple[tuple[Message, ...], ...]
    setups: tuple[Setup, ...]
    """The choices that the conversation itself had for each of those turns."""
    variants: tuple[Variant, ...] = ()


@dataclass(frozen=True)
class SideBySide:
    chat: Chat
    record: _Record

    @classmethod
    def at(cls, chat: Chat, position: int) -> "SideBySide":
        """From the turn that the message at `position` belongs to, as yet with no other version."""
        conversation = chat.conversation
        start = next((at for at in range(position, -1, -1) if conversation[at].role == "user"), None)
        if start is None or not conversation[start].enabled:
            raise InputError("This turn has no user message that is switched on, so there is nothing to ask.")
        return cls(chat, _Record(start, conversation.digest(start), (), ())).caught_up(1)

    @classmethod
    def open(cls, chat: Chat) -> "SideBySide | None":
        """None if there are no other versions, or the messages that they share have been changed since."""
        record = chat.workspace.get(VERSIONS, chat.id, _Record)
        if record is None or chat.conversation.digest(record.start) != record.opening:
            return None
        found = cls(chat, record)
        asked = [[each.id for each in messages] for messages, _ in found._own[: len(record.asked)]]
        return found if asked == [[each.id for each in messages] for messages in record.asked] else None

    @cached_property
    def _own(self) -> list[tuple[list[Message], list[Message]]]:
        return _turns(
            self.chat.conversation[self.record.start :], {each[-1].id for each in self.record.asked}
        )

    @property
    def later(self) -> int:
        """How many turns the conversation has that the other versions were not asked."""
        return len(self._own) - len(self.record.asked)

    @cached_property
    def branches(self) -> list[Branch]:
        """Of each version, the conversation's own first."""
        results = []
        for _, answers in self._own[: len(self.record.asked)]:
            if answers and answers[-1].role == "assistant" and not answers[-1].tool_calls:
                results.append(measured(Turn("", reply=answers[-1].text), _calls_behind(self.chat, answers)))
            else:
                results.append(Result(error="It has no reply."))
        keys = (f"{self.chat.id}/{at}" for at in range(len(self.record.variants)))
        return [
            Branch(tuple(results)),
            *(self.chat.workspace.get(VERSIONS, key, Branch) or Branch() for key in keys),
        ]

    def value(self, factor: str, version: int = 0) -> Any:
        if version and (own := getattr(self.record.variants[version - 1], factor)) is not None:
            return own
        if factor == "system":
            first = self.chat.conversation[0]
            return first.text if first.is_instruction else ""
        return getattr(self.record.setups[0], factor)

    @property
    def was_real(self) -> bool:
        return any(call.live for call in _calls_behind(self.chat, self._own[0][1]))

    def changed(self, version: int) -> list[str]:
        """The factor that a version changes; or, for the first, those that any other does."""
        variants = self.record.variants[version - 1 : version] if version else self.record.variants
        return [factor for factor in CHANGES if any(getattr(each, factor) is not None for each in variants)]

    def adding(self, factor: str, value: Any) -> "SideBySide":
        variants = self.record.variants
        if value is None or value == self.value(factor):
            raise InputError(f"Choose another {FACTORS[factor].lower()} first.")
        if any(getattr(each, factor) == value for each in variants):
            return self  # A second click must not pay twice.
        if len(variants) + 1 >= MAX_VERSIONS:
            raise InputError(f"{MAX_VERSIONS} versions is the limit. Keep one, or make them an experiment.")
        variant = Variant(ascii_uppercase[len(variants) + 1], **{factor: value})
        return SideBySide(self.chat, replace(self.record, variants=(*variants, variant)))

    def caught_up(self, most: int | None = None) -> "SideBySide":
        """With the conversation's later messages to be asked too, each as it was then."""
        chat, record = self.chat, self.record
        for asked, answers in self._own[len(record.asked) :][:most]:
            first = next((call for call in _calls_behind(chat, answers) if call.purpose == "reply"), None)
            length = (chat.conversation.position(asked[-1].id) or 0) + 1
            setup = _setup_of(first, chat, length) if first else chat.setup
            record = replace(
                record, asked=(*record.asked, _stamped(chat, asked)), setups=(*record.setups, setup)
            )
        return SideBySide(chat, record)

    def asking(self, message: Message) -> "SideBySide":
        """With a message that has just been sent in the conversation, as it was before any guard saw it."""
        chat, record = self.chat, self.record
        asked = _turns(chat.conversation[record.start :], [message.id])[-1][0]
        last = _stamped(chat, (*asked[:-1], replace(message, at=asked[-1].at)))
        return SideBySide(
            chat, replace(record, asked=(*record.asked, last), setups=(*record.setups, chat.setup))
        )

    def tries(self, live: bool) -> Tries:
        """Starting them stores these versions, and makes every turn that they lack."""
        chat, record = self.chat, self.record
        stored = SideBySide.open(chat)
        earlier = stored.record.variants if stored and stored.record.start == record.start else ()
        is_new = not earlier or earlier != record.variants[: len(earlier)]
        branches = [Branch()] * len(record.variants) if is_new else self.branches[1:]
        return _StoredTries(
            chat.workspace,
            Heading("", live, chat.id),
            Experiment(setup=record.setups[0], variants=record.variants),
            chat=chat,
            openings=[self._opening(each) for each in record.variants],
            questions=[
                Question(each, (), its) for each, its in zip(record.asked, record.setups, strict=True)
            ],
            branches={Trial(at, 0, 0): replace(each, error="") for at, each in enumerate(branches)},
            record=record,
            is_new=is_new,
        )

    def keep(self, version: int, access: Access) -> None:
        """Its turns take the place of the conversation's own, and its change holds from now on."""
        chat, record, branch = self.chat, self.record, self.branches[version]
        if version:
            if len(branch.results) < len(record.asked):
                raise InputError("This version has not answered every message, so it cannot be kept.")
            seen, variant = chat.conversation, record.variants[version - 1]
            stop = record.start + sum(len(a) + len(b) for a, b in self._own[: len(record.asked)])
            replaced = {message.id for message in seen[record.start : stop]}
            made = {call.turn_id for call in _calls_behind(chat, seen[record.start : stop])}
            for turn in chat.turns:
                if turn.id in made or turn.message_id in replaced:
                    chat.save_turn(replace(turn, tried=True))
            for note in branch.notes:
                if note.id not in {each.id for each in chat.notes}:
                    chat.save_note(note)
            messages = [*_with_system(seen.upto(record.start), variant), *branch.messages]
            chat.switch(
                lambda now: check_unchanged(now, seen).splice(0, stop, messages),
                {factor: getattr(variant, factor) for factor in self.changed(version) if factor != "system"},
                chat.fingerprint if self.later else branch.fingerprint,
            )
            warm(access, chat.workspace, chat.calls, access.clock())
        _forget(chat)

    def as_experiment(self) -> Experiment:
        """The same versions, with the messages that they were sent as one scripted input."""
        experiment = replace(from_chat(self.chat, self.record.start), setup=self.record.setups[0])
        variants = (
            Variant(ascii_uppercase[at], **{factor: self.value(factor, at) for factor in self.changed(0)})
            for at in range(len(self.branches))
        )
        return replace(experiment, variants=tuple(variants))

    def _opening(self, variant: Variant) -> Scratch:
        """As the conversation stood before the turn, without the Notes that were made in it or since."""
        chat, before = self.chat, self.chat.conversation.upto(self.record.start)
        since = {message.id for message in chat.conversation[self.record.start :]}
        turns = list(takewhile(lambda turn: turn.message_id not in since, chat.turns))
        later = {turn.id for turn in chat.turns[len(turns) :]}
        unmade = {call.id for call in (*chat.aside, *(each for each in chat.calls if each.turn_id in later))}
        notes = [note for note in chat.notes if note.call_id not in unmade]
        opening = Scratch(
            chat.workspace, chat.id, _with_system(before, variant), chat.setup, notes, chat.documents, turns
        )
        opening.fingerprint = _fingerprint(chat, before, notes)
        return opening


@dataclass(kw_only=True)
class _StoredTries(Tries):
    record: _Record
    is_new: bool

    def prepare(self) -> None:
        if self.is_new:
            _forget(self.chat)
        for trial in self.remaining():
            self.save_branch(trial, self.branch(trial))
        self.workspace.put(VERSIONS, self.chat.id, self.record, of=[self.chat.id])

    def save_branch(self, trial: Trial, branch: Branch) -> None:
        super().save_branch(trial, branch)
        self.workspace.put(VERSIONS, f"{self.chat.id}/{trial.variant}", branch, of=[self.chat.id])


def _forget(chat: Chat) -> None:
    for key in chat.workspace.keys(VERSIONS):
        if key.startswith(chat.id):
            chat.workspace.drop(VERSIONS, key)


def _turns(
    messages: Sequence[Message], sent: Container[str] = ()
) -> list[tuple[list[Message], list[Message]]]:
    """What was asked in each, ending in a user message, and what followed it.

    A user message that is switched off asks nothing, unless it was `sent` and a guard blocked it.
    """
    turns: list[tuple[list[Message], list[Message]]] = []
    waiting: list[Message] = []
    for message in messages:
        if message.role == "user" and (message.enabled or message.id in sent):
            turns.append(([*waiting, message], []))
            waiting = []
        elif message.role in _ANSWERING and turns and not waiting:
            turns[-1][1].append(message)
        else:
            waiting.append(message)
    return turns


def _stamped(chat: Chat, asked: Sequence[Message]) -> tuple[Message, ...]:
    """Its last message gets the time at which it was last sent."""
    sent = next((turn.at for turn in reversed(chat.turns) if turn.message_id == asked[-1].id), asked[-1].at)
    return (*asked[:-1], replace(asked[-1], at=sent))


def _calls_behind(chat: Chat, messages: Sequence[Message]) -> list[Call]:
    """All of the turns that made these messages. An imported turn has none."""
    ids = {message.call_id for message in messages}
    turns = {call.turn_id for call in chat.calls if call.id in ids}
    return [call for call in chat.calls if call.turn_id in turns]


def _with_system(conversation: Conversation, variant: Variant) -> Conversation:
    if variant.system is None:
        return conversation
    if variant.system.strip():
        return with_system_prompt(conversation, variant.system)
    return conversation.splice(0, 1) if conversation and conversation[0].is_instruction else conversation


def _setup_of(call: Call, chat: Chat, length: int) -> Setup:
    """The choices that `call` was made with, which may have been changed since."""
    setup = replace(chat.setup, model=str(call.model), policy=call.policy or chat.setup.policy)
    again = Scratch(
        chat.workspace, chat.id, chat.conversation.upto(length), setup, chat.notes, chat.documents
    )
    then, now = (
        decode_request(call.model.protocol, body, call.url).parameters
        for body in (chat.workspace.body(call.id), preview(again, Access(direct=True)).encoded.body)
    )
    return replace(
        setup, **{name: value for name in _STATED if (value := getattr(then, name)) != getattr(now, name)}
    )


def _fingerprint(chat: Chat, before: Conversation, notes: Sequence[Note]) -> RequestFingerprint | None:
    """That which the last reply in `before` left."""
    calls = {call.id: call for call in chat.calls}
    at = next((at for at in reversed(range(len(before))) if before[at].call_id in calls), None)
    if at is None:
        return None
    call = calls[before[at].call_id]
    setup = replace(chat.setup, model=str(call.model), policy=call.policy or chat.setup.policy)
    again = Scratch(chat.workspace, chat.id, before.upto(at), setup, notes, chat.documents)
    return trail_of(preview(again, Access(direct=True)).request, call.live, call.reply)
