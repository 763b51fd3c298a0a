"""A room: a presenter, and learners who tell it how far they are and hand in their Repairs.

Rooms are kept in a workspace of the server's own, so no visitor's import or export touches one. A room
holds what its members hand in and nothing else of theirs. Whoever calls is known by their own workspace.
"""

import re
import secrets
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import takewhile

from playground.core.errors import InputError
from playground.core.message import new_id, well_formed
from playground.features.lessons.checking import CheckedTurn, Evidence
from playground.features.lessons.progress import Attempt
from playground.store import Workspace


@dataclass(frozen=True, slots=True)
class Repair:
    policy: str
    input_tokens: int
    month: Decimal | None
    """Both are of the last turn. A month has 1,000 such turns a day."""
    kept: tuple[str, ...]
    """The lesson's facts that were sent under this policy, without having been said again."""
    passed: bool
    pinned: tuple[int, ...]
    switched_off: tuple[int, ...]
    """Both are numbers of messages, from 1."""
    roles_off: tuple[str, ...]


def repair_of(attempt: Attempt) -> Repair:
    lesson, chat = attempt.lesson, attempt.chat
    evidence = Evidence(chat, lesson.facts)
    answered = [turn for turn in evidence.turns if turn.last and turn.outcome == "complete"]
    if not answered or not (last := answered[-1].last) or last.policy != chat.setup.policy:
        raise InputError("Send a question with these settings first, so that there is something to measure.")
    # What was sent before the repair is no credit to it.
    repaired = list(takewhile(lambda turn: _settings(turn) == _settings(answered[-1]), reversed(answered)))
    opening = list(lesson.opening())
    texts = [text for turn in repaired for text in turn.carried(("opening", "summary"), opening)]
    texts += [message.text for message in answered[-1].messages(("system", "developer"))]
    numbered = list(enumerate(chat.conversation, 1))
    return Repair(
        last.policy,
        last.usage.input,
        answered[-1].measure("month_usd"),
        tuple(name for name, words in lesson.board.items() if evidence.has(texts, [words])),
        attempt.marks.finished,
        tuple(number for number, message in numbered if message.pinned),
        tuple(number for number, message in numbered if not message.enabled),
        chat.setup.roles_off,
    )


def _settings(turn: CheckedTurn) -> object:
    return turn.last and (turn.last.policy, turn.last.by_source["system"])


MOST_PEOPLE, MOST_ROOMS, LONGEST_NAME, LONGEST_PROMPT = 100, 500, 40, 20_000
_ALPHABET = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
"""With no two that look alike. Eight of them make about 40 bits."""
_KEPT_SECONDS = 30 * 86_400
_ROOM = "room"
"""The kind of a room's record, and of the one in which a visitor keeps the code of theirs."""
_changing = threading.RLock()


class NoSuchRoom(InputError):
    pass


@dataclass(frozen=True, slots=True)
class Room:
    code: str
    presenter: str
    """The id of their workspace."""
    opened: float
    system_prompt: str = ""
    lesson: str = ""
    """The one that everyone is asked to come to."""
    revealed: tuple[str, ...] = ()
    """The lessons whose predictions are shown."""
    shown_repair: str = ""
    """The id of the member whose settings everyone sees."""


@dataclass(frozen=True, slots=True)
class Member:
    name: str
    id: str = field(default_factory=new_id)
    lesson: str = ""
    steps_passed: int = 0
    predictions: Mapping[str, int] = field(default_factory=dict)
    repairs: Mapping[str, Repair] = field(default_factory=dict)
    """Both are by lesson."""


@dataclass(frozen=True, slots=True)
class Seat:
    """One visitor's place in a room."""

    visitor: Workspace
    room: Room
    member: Member | None
    """None for the presenter."""

    def members(self) -> list[Member]:
        everyone = _rooms(self.visitor).all(_members_of(self.room.code), Member).values()
        return sorted(everyone, key=lambda each: each.name.casefold())

    def tally(self, lesson: str) -> list[int]:
        """Each option that was predicted, from 1, with no names."""
        return sorted(filter(None, (each.predictions.get(lesson) for each in self.members())))

    def report(self, lesson: str, steps_passed: int, prediction: int) -> None:
        """Once predictions are revealed, they stay as they were."""

        def moved(member: Member) -> Member:
            counts = prediction and not (lesson in self.room.revealed and lesson in member.predictions)
            predictions = {**member.predictions, lesson: prediction} if counts else member.predictions
            return replace(member, lesson=lesson, steps_passed=steps_passed, predictions=predictions)

        if self.member and moved(self.member) != self.member:
            self._change_member(moved)

    def hand_in(self, lesson: str, repair: Repair) -> None:
        self._change_member(lambda member: replace(member, repairs={**member.repairs, lesson: repair}))

    def bring_everyone_to(self, lesson: str) -> None:
        self._change_room(lambda room: replace(room, lesson=lesson))

    def reveal(self, lesson: str) -> None:
        self._change_room(lambda room: replace(room, revealed=tuple({*room.revealed, lesson})))

    def show_repair(self, member_id: str) -> None:
        self._change_room(lambda room: replace(room, shown_repair=member_id))

    def leave(self) -> None:
        """If the presenter leaves, the room is closed, and all that it held is deleted."""
        with _changing:
            if self.room.presenter == self.visitor.id:
                _close(_rooms(self.visitor), self.room.code)
            else:
                _rooms(self.visitor).drop(_members_of(self.room.code), self.visitor.id)
            self.visitor.drop(_ROOM, "code")

    def _change_member(self, change: Callable[[Member], Member]) -> None:
        with _changing:
            if (now := seat_of(self.visitor)) and now.member:
                _rooms(self.visitor).put(_members_of(now.room.code), self.visitor.id, change(now.member))

    def _change_room(self, change: Callable[[Room], Room]) -> None:
        with _changing:
            now = seat_of(self.visitor)
            if now is None or now.room.presenter != self.visitor.id:
                raise InputError("Only the presenter of an open room can do that.")
            _rooms(self.visitor).put(_ROOM, now.room.code, change(now.room))


def seat_of(visitor: Workspace) -> Seat | None:
    code = visitor.get(_ROOM, "code", str)
    room = _rooms(visitor).get(_ROOM, code, Room) if code else None
    if room is None:
        return None
    if room.presenter == visitor.id:
        return Seat(visitor, room, None)
    member = _rooms(visitor).get(_members_of(room.code), visitor.id, Member)
    return Seat(visitor, room, member) if member else None


def open_room(visitor: Workspace, system_prompt: str = "") -> None:
    if len(system_prompt := well_formed(system_prompt).strip()) > LONGEST_PROMPT:
        raise InputError(f"A room's system prompt may have {LONGEST_PROMPT:,} characters. Shorten it.")
    rooms, now = _rooms(visitor), visitor.store.clock()
    with _changing:
        if seat_of(visitor):
            raise InputError("You are in a room already. Leave it first.")
        for room in rooms.all(_ROOM, Room).values():
            if room.opened < now - _KEPT_SECONDS:
                _close(rooms, room.code)
        if len(rooms.keys(_ROOM)) >= MOST_ROOMS:
            raise InputError(f"This server has {MOST_ROOMS} open rooms, which is its limit. Try again later.")
        code = "".join(secrets.choice(_ALPHABET) for _ in range(8))
        rooms.put(_ROOM, code, Room(code, visitor.id, now, system_prompt))
        visitor.put(_ROOM, "code", code)


def join(visitor: Workspace, typed_code: str, name: str) -> None:
    name, code, rooms = " ".join(well_formed(name).split()), as_code(typed_code), _rooms(visitor)
    if not 0 < len(name) <= LONGEST_NAME:
        raise InputError(f"Give a name of up to {LONGEST_NAME} characters. A pair can give both of theirs.")
    with _changing:
        if rooms.get(_ROOM, code, Room) is None:
            raise NoSuchRoom("No open room has that code. Check it against the presenter's screen.")
        seat, members = seat_of(visitor), rooms.all(_members_of(code), Member)
        if seat and seat.room.code == code:
            return
        if seat and not seat.member:
            raise InputError("You are presenting a room of your own. Close it first.")
        if len(members) >= MOST_PEOPLE:
            raise InputError(f"That room is full: it holds {MOST_PEOPLE} people.")
        if name.casefold() in (each.name.casefold() for each in members.values()):
            raise InputError("Someone in that room has that name. Add an initial.")
        if seat:
            seat.leave()
        rooms.put(_members_of(code), visitor.id, Member(name))
        visitor.put(_ROOM, "code", code)


def as_code(typed: str) -> str:
    """However it was spaced or capitalised."""
    return re.sub(r"[^A-Z0-9]", "", typed[:100].upper())


def _close(rooms: Workspace, code: str) -> None:
    for key in rooms.keys(_members_of(code)):
        rooms.drop(_members_of(code), key)
    rooms.drop(_ROOM, code)


def _rooms(visitor: Workspace) -> Workspace:
    return Workspace(visitor.store, "rooms")


def _members_of(code: str) -> str:
    return f"member-{code}"
