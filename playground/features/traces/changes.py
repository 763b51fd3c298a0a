"""What a call added, dropped or rewrote since the call that it goes on from."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from os.path import commonprefix
from typing import Literal

from playground.analysis.diff import around_difference, shown
from playground.core.message import Message
from playground.core.request import Tool
from playground.features.traces.calls import PricedCall

Shown = tuple[str, str, str]
"""The text ahead of what differs, what differs, and the text behind it."""


@dataclass(frozen=True, slots=True)
class Change:
    place: str
    """Such as "message 3 (user)". A dropped message has the number that it had in the call before."""
    old: Message | None
    new: Message | None
    """A tool's definition stands here as a system message."""
    position: int | None = None
    """Of the message in this call. None for a dropped one, or a tool."""

    @property
    def kind(self) -> Literal["added", "dropped", "rewritten"]:
        return "rewritten" if self.old and self.new else "added" if self.new else "dropped"

    @property
    def texts(self) -> list[Shown]:
        """Before and after, or the one that there is. Secrets are masked."""
        if self.old and self.new:
            return around_difference(shown(self.old), shown(self.new))
        return [("", shown(message), "") for message in (self.old, self.new) if message]


def changes_in(call: PricedCall) -> list[Change]:
    """In the order of the request. With no call before, everything is added."""
    before = call.before
    found = list(_tool_changes(before.recorded.tools if before else (), call.recorded.tools))
    old, new = (
        before.recorded.messages[call.shared :] if before else [],
        call.recorded.messages[call.shared :],
    )

    def change(was: int | None, now: int | None) -> Change:
        gone, come = (None if was is None else old[was]), (None if now is None else new[now])
        at, message = (was or 0, old[was or 0]) if now is None else (now, new[now])
        position = call.shared + at
        return Change(f"message {position + 1} ({message.role})", gone, come, position if come else None)

    matcher = SequenceMatcher(None, [each.digest for each in old], [each.digest for each in new], False)
    for kind, start, stop, first, last in matcher.get_opcodes():
        if kind == "equal":
            continue
        for was in range(start, stop):
            if first < last and _is_rewrite(old[was], new[first]):
                found.append(change(was, first))
                first += 1
            else:
                found.append(change(was, None))
        found += [change(None, now) for now in range(first, last)]
    return found


def _is_rewrite(old: Message, new: Message) -> bool:
    """Whether one is a version of the other, and not just another message in the same place."""
    if old.role != new.role:
        return False
    if old.tool_result and new.tool_result:
        return old.tool_result.call_id == new.tool_result.call_id
    if old.tool_calls or new.tool_calls:
        return [each.id for each in old.tool_calls] == [each.id for each in new.tool_calls]
    if old.is_instruction or old.text == new.text:
        return True
    ahead = commonprefix([old.text, new.text])  # noqa: RUF071
    behind = commonprefix([old.text[::-1], new.text[::-1]])  # noqa: RUF071
    return len(ahead) + len(behind) >= max(40, min(len(old.text), len(new.text)) // 2)


def _tool_changes(before: tuple[Tool, ...], after: tuple[Tool, ...]) -> Iterator[Change]:
    old, new = ({tool.name: tool for tool in tools} for tools in (before, after))
    for name in old | new:
        if old.get(name) != new.get(name):
            yield Change(f"the definition of {name}", _definition(old.get(name)), _definition(new.get(name)))
    was, now = [name for name in old if name in new], [name for name in new if name in old]
    if was != now:
        orders = [Message.of("system", ", ".join(names)) for names in (was, now)]
        yield Change("the order of the tools", orders[0], orders[1])


def _definition(tool: Tool | None) -> Message | None:
    return None if tool is None else Message.of("system", f"{tool.description} {tool.parameters}".strip())
