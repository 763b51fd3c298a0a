"""Needs: what each recorded reply took from earlier messages, and whether a request still holds it.

A reply that writes `HAT229` can only have copied it. So with hindsight we know what a call needed,
without a probe or a model. That says what was sent, and not whether the task would still succeed.
"""

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

import ahocorasick
from cachetools import cached

from playground.core.context import Context
from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.text.cues import COMMANDS_IN_A_ROW, ends_with_command
from playground.text.identifiers import argument_values, copied_values, is_number, long_lines

Key = TypeVar("Key", bound=Hashable)


def written(message: Message) -> str:
    """The values of its tool calls' arguments."""
    return "\n".join(argument_values(call.arguments) for call in message.tool_calls)


def text_of(message: Message) -> str:
    return f"{message.text}\n{written(message)}" if message.tool_calls else message.text


class Finder(Generic[Key]):
    """Looks for things in the text that a request really sends, without reading the request.

    A request is a few stretches of the conversation, or of a twin with shortened messages. So each message
    is read once, and a stretch is then searched by bisecting the positions of those that hold the thing.
    """

    def __init__(self, read: Callable[[Message], Collection[Key]]) -> None:
        """`read` says which things one message holds."""
        self._read = read
        self._held: dict[str, Collection[Key]] = {}

    def held_by(self, message: Message) -> Collection[Key]:
        if (held := self._held.get(message.digest)) is None:
            held = self._held[message.digest] = self._read(message)
        return held

    def holders(self, conversation: Conversation) -> dict[Key, list[int]]:
        """The positions of the messages that hold each thing. They may run past the conversation's end."""
        return conversation.derive(self, lambda: _Holders(self)).positions

    def missing(self, context: Context, wanted: Iterable[Key], since: int = 0) -> list[Key]:
        """Those that the request holds nowhere, from the message at `since` on."""
        left, indexes = list(wanted), dict[int, dict[Key, list[int]]]()
        for item in reversed(context.items):
            if not left:
                break
            if item.message and item.stop >= since:
                held = self._read(item.message)
                left = [key for key in left if key not in held]
            if item.message or item.stop <= since:
                continue
            source = context.source_of(item)
            if (holders := indexes.get(id(source))) is None:
                holders = indexes[id(source)] = self.holders(source.upto(item.stop))
            start = max(item.start, since)
            left = [key for key in left if not _any_between(holders.get(key), start, item.stop)]
        return left


class _Holders(Generic[Key]):
    def __init__(self, finder: Finder[Key]) -> None:
        self.positions: dict[Key, list[int]] = {}
        self._finder, self._length = finder, 0

    def add(self, message: Message) -> None:
        for key in self._finder.held_by(message):
            self.positions.setdefault(key, []).append(self._length)
        self._length += 1


def _any_between(positions: list[int] | None, start: int, stop: int) -> bool:
    return positions is not None and bisect_left(positions, start) < bisect_left(positions, stop)


_FENCED = re.compile(r"^```.*\n((?:.*\n)*?)```", re.MULTILINE)
_MOSTLY = 0.8
_LONGEST = 400
"""Characters. A longer value is looked for by its opening."""


class Need(NamedTuple):
    value: str
    source: int
    """The position of the latest earlier message that held it."""
    first: int
    """That of the earliest."""

    @property
    def spellings(self) -> list[str]:
        return _spellings(self.value)


class Needs:
    def __init__(self, everything: Context, replies: Sequence[int]) -> None:
        """`everything` sends the whole conversation. What even that leaves out cannot have been copied."""
        messages = everything.conversation
        used = {at: _used_by(messages[at]) for at in replies}
        self._automaton = _automaton({value for values in used.values() for value in values})
        self._held_by = cached({}, key=lambda message: message.digest)(
            lambda message: self._values_in(text_of(message))
        )
        self._finder = Finder(self._held_by)

        unsent = {at for span in everything.spans if not span.sent for at in range(span.start, span.stop)}
        offered = self._values_in(
            "\n".join(f"{t.name} {t.description} {t.parameters}" for t in everything.tools)
        )
        holders = {
            value: [at for at in positions if at not in unsent]
            for value, positions in self._finder.holders(messages).items()
            if value not in offered
        }

        def needs(at: int) -> Iterator[Need]:
            for value, is_prose in used[at].items():
                # A model that says its own sentence again, such as a greeting, did not need to see it.
                if (earlier := bisect_left(held := holders.get(value, []), at)) and not (
                    is_prose and messages[held[0]].role == "assistant"
                ):
                    yield Need(value, held[earlier - 1], held[0])

        self.by_reply = {at: found for at in used if (found := tuple(needs(at)))}
        """By the position of each reply that has any."""
        self._messages, self._replies = messages, replies
        self.opening = _standing_task(messages, replies)
        """The user messages before the first reply, if all later ones are only the output of commands."""

    def limit_to(self, at: int, sent: Iterable[Message]) -> None:
        """A reply that was really written from these messages cannot have needed anything else."""
        if at in self.by_reply:
            held = frozenset[str]().union(*map(self._held_by, sent))
            self.by_reply[at] = tuple(need for need in self.by_reply[at] if need.value in held)
            if not self.by_reply[at]:
                del self.by_reply[at]

    @cached_property
    def reaching_back(self) -> int:
        """How many replies needed more than the latest round, the instructions and their own question."""
        users, count = [at for at, each in enumerate(self._messages) if each.role == "user"], 0
        for before, at in pairwise(self._replies):
            asked = users[bisect_left(users, at) - 1] if users else -1
            older = (need.source for need in self.by_reply.get(at, ()) if need.source < before)
            count += any(each != asked and not self._messages[each].is_instruction for each in older)
        return count

    def is_output(self, position: int, message: Message) -> bool:
        """Whether a tool or a command wrote it."""
        return message.role == "tool" or (
            message.role == "user" and position > max(self.opening, default=position)
        )

    def drops_task(self, context: Context) -> bool:
        """Every policy keeps the last user message, but where that is a command's output it is no task."""
        return bool(self.opening) and context.span_of(self.opening[-1]).fate not in ("whole", "retrieved")

    def lacking(self, context: Context) -> tuple[Need, ...]:
        """The Needs of the reply that followed this request which are nowhere in it."""
        if not (needs := self.by_reply.get(len(context.conversation))):
            return ()
        missing = set(self._finder.missing(context, (need.value for need in needs)))
        return tuple(need for need in needs if need.value in missing)

    def _values_in(self, text: str) -> frozenset[str]:
        if not len(self._automaton):
            return frozenset()
        return frozenset(
            value
            for last, meanings in self._automaton.iter(text)
            for value, digits in meanings
            if not digits or _stands_alone(text, last + 1 - digits, last + 1)
        )


def _used_by(reply: Message) -> dict[str, bool]:
    """All that it may have copied, and whether each is only a line of prose."""
    code = "\n".join([written(reply), *_FENCED.findall(reply.text)])
    used = dict.fromkeys(copied_values(text_of(reply)) + long_lines(code), False)
    for line in long_lines(reply.text):
        used.setdefault(line, True)
    # A rule of dashes is drawn afresh, and would match itself at every character.
    return {
        value[:_LONGEST]: is_prose
        for value, is_prose in used.items()
        if len(set(value)) > 3 or len(value) < 12
    }


def _automaton(values: Iterable[str]) -> ahocorasick.Automaton:
    """Finds every spelling of every value in one pass over a text."""
    meanings: dict[str, list[tuple[str, int]]] = {}
    for value in values:
        for spelling in _spellings(value):
            meanings.setdefault(spelling, []).append((value, len(spelling) if is_number(value) else 0))
    automaton = ahocorasick.Automaton()
    for spelling, meant in meanings.items():
        automaton.add_word(spelling, meant)
    automaton.make_automaton()
    return automaton


def _spellings(value: str) -> list[str]:
    """As it is and inside JSON. For a number, with and without commas and zeros after the point."""
    if not is_number(value):
        return list(dict.fromkeys((value, json.dumps(value, ensure_ascii=False)[1:-1])))
    whole, _, fraction = value.replace(",", "").partition(".")
    endings = [f".{each}".rstrip(".") for each in (fraction, fraction.rstrip("0"))]
    wholes = (whole, re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", whole))
    return list(dict.fromkeys((value, *(each + ending for each in wholes for ending in endings))))


def _stands_alone(text: str, start: int, stop: int) -> bool:
    """Whether a number is not part of a longer one."""
    return not (text[start - 1 : start].isdigit() or text[stop : stop + 1].isdigit())


def _standing_task(messages: Sequence[Message], replies: Sequence[int]) -> list[int]:
    commands = sum(ends_with_command(messages[at].text) for at in replies)
    if commands < max(COMMANDS_IN_A_ROW, _MOSTLY * len(replies)):
        return []
    return [at for at in range(replies[0]) if messages[at].role == "user" and messages[at].enabled]
