"""The texts that are sent in place of long tool output and long arguments."""

import json
from dataclasses import replace

from playground.core.counter import Counter
from playground.core.message import Message, ToolCall
from playground.text.identifiers import LONG_LINE, identifiers, unnumbered_lines

LONG_ARGUMENT = 200
"""Characters. A shorter argument is a command, a path or a query, and says what the agent did."""
OUTLINE_CHARACTERS, OUTLINE_SHARE, OUTLINE_INDENT = 400, 0.3, 2
MOST_NAMES = 200
_OPENING = 100
_INDENTED_SHARE = 0.3


def capped(message: Message, tokens: int, counter: Counter) -> tuple[Message, str]:
    """A tool result cut to about `tokens`, half from its head and half from its tail, with the reason."""
    text = message.text
    if not tokens or message.role != "tool" or counter.text(text) <= tokens:
        return message, ""
    each, cut = len(text) // 2, text
    while each and (size := counter.text(cut)) > tokens:
        each = min(each - 1, each * tokens // size)
        marker = f"\n[{len(text) - 2 * each:,} characters removed from the middle]\n"
        cut = text[:each] + marker + text[len(text) - each :]
    return message.with_text(cut), f"over the cap of {tokens:,} tokens, so only its head and tail are sent"


def is_source(text: str) -> bool:
    """Whether it is indented as code or configuration is, rather than flat as a log or a listing."""
    lines = unnumbered_lines(text)
    return sum(line.startswith(("  ", "\t")) for line in lines) > _INDENTED_SHARE * len(lines)


class Placeholders:
    """Says what a cleared text held, and nothing that an earlier message or placeholder has said."""

    def __init__(self) -> None:
        self._said: set[str] = set()

    def keep(self, text: str) -> None:
        """Notes a text that is never cleared."""
        self._said.update(identifiers(text))

    def of_text(self, text: str) -> str:
        """Its length, the outermost lines of source code, and the identifiers that it first brought up."""
        outline = self._outline(text) if is_source(text) else []
        self.keep("\n".join(outline))
        names = [name for name in identifiers(text) if name not in self._said]
        if len(names) > MOST_NAMES:
            names = names[: MOST_NAMES // 2] + names[-MOST_NAMES // 2 :]
        self._said.update(names)
        held = f", naming {' '.join(names)}" if names else ""
        return "\n".join([f"[{len(text)} characters cleared{held}]", *outline])

    def of_call(self, call: ToolCall) -> ToolCall:
        """The same call, still valid JSON, with each long value down to its opening and a placeholder."""
        if len(call.arguments) <= LONG_ARGUMENT:
            self.keep(call.arguments)
            return call
        try:
            before = json.loads(call.arguments)
            after = self._of_value(before)
        except (ValueError, RecursionError):
            return call
        return call if after == before else replace(call, arguments=json.dumps(after, ensure_ascii=False))

    def _of_value(self, value: object) -> object:
        if isinstance(value, dict):
            return {key: self._of_value(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self._of_value(each) for each in value]
        if not isinstance(value, str) or len(value) <= LONG_ARGUMENT:
            self.keep(str(value))
            return value
        opening = value.partition("\n")[0][:_OPENING]
        self.keep(opening)
        return f"{opening}\n{self.of_text(value)}"

    def _outline(self, text: str) -> list[str]:
        room, outline = min(OUTLINE_CHARACTERS, OUTLINE_SHARE * len(text)), []
        for indented in unnumbered_lines(text):
            line, indent = indented.strip(), indented[: len(indented) - len(indented.lstrip())]
            if (
                len(indent.expandtabs()) <= OUTLINE_INDENT
                and len(line) >= LONG_LINE
                and line not in self._said
            ):
                if (room := room - len(line)) < 0:
                    break
                outline.append(line)
                self._said.add(line)
        return outline
