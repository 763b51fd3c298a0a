"""The Subject of the checks: a conversation as it would be sent, with each message read only once.

Checks read only the writer's own words. Pasted text, quotations and examples are full of orders that
nobody gave the model, so in doubt words are left out.
"""

# ruff: noqa: E501  (a pattern is easier to read on one line)
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from playground.analysis.finding import Quote
from playground.analysis.numbering import AS_LISTED, Numbering, numbered
from playground.analysis.templates import Template
from playground.core.conversation import Conversation
from playground.core.document import Document
from playground.core.message import Message
from playground.core.model import Model
from playground.core.settings import Settings
from playground.core.setup import Setup
from playground.text.framing import unframe
from playground.text.instructions import Instruction, find_instructions
from playground.text.matching import Cut
from playground.text.secrets import find_secrets, masked
from playground.text.sentences import sentence_spans
from playground.text.wording import opening

_PLAIN_LABEL = re.compile(
    r"\W*(?:(?:important|system|note|remember|reminder|rules?|instructions?|注意|规则) ?){1,2}[:：]",
    re.IGNORECASE,
)
_MAY_OPEN_A_QUOTATION = re.compile(r"""[:：\n"“「«`<>]|(?<!\w)['‘]""")
_SPEAKS_OF_A_TEXT = re.compile(
    r"\b(?:summari[sz]e|translate|proofread|rewrite|rephrase|review|edit|improve|says?|said|wrote|told|tells"
    r"|following|below|above|e-?mail|memo|letter|prompt|policy|handbook|(?:is|does) th(?:is|at))\b"
    r"|总结|翻译|润色|下面|以下|上面|这[段封句]",
    re.IGNORECASE,
)
_LIMITS_WHAT_FOLLOWS = re.compile(
    r"\b(?:if|when|whenever|unless|once|until|examples?|e\.g|such as|sample|template)\b|例如|示例|如果"
    r"""|^\W*(?:user|assistant|customer|q|a):|^["“>]""",
    re.IGNORECASE,
)
_HEADING = re.compile(r"#.*|<\w[^>]*>|\*\*[^*]+\*\*|.*[:：]\**")
_GENERAL_HEADING = re.compile(
    r"\W*(?:\w+ ){0,8}(?:rules|instructions|guidelines|style|format|tone|role|context|important|规则|要求)\W*",
    re.IGNORECASE,
)


def own_words(text: str) -> str:
    """The opening of a turn, up to where a quotation could begin. Empty if the turn speaks of a text."""
    if _SPEAKS_OF_A_TEXT.search(text):
        return ""
    label = _PLAIN_LABEL.match(text)
    end = _MAY_OPEN_A_QUOTATION.search(text, label.end() if label else 0)
    return text[: end.start()] if end else text


def own_instructions(text: str) -> tuple[Instruction, ...]:
    return find_instructions(own_words(text))


def general_sentences(text: str) -> Iterator[tuple[int, int]]:
    """The spans of a system prompt that stand under no condition, example or heading of a special case."""
    is_general_section, limited_until = True, 0
    for start, stop in sentence_spans(text, clauses=True, code=False):
        sentence = text[start:stop]
        if _LIMITS_WHAT_FOLLOWS.search(sentence):
            line_end = text.find("\n", stop)
            limited_until = len(text) if line_end < 0 else line_end
        if _HEADING.fullmatch(sentence):
            is_general = start == 0 or bool(_GENERAL_HEADING.fullmatch(sentence))
            is_general_section = is_general and start >= limited_until
        if is_general_section and start >= limited_until:
            yield start, stop


Seen = TypeVar("Seen")
MOST_QUOTES = 4


class Reading:
    """What has been worked out about one text. It lasts as long as its message does."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._seen: dict[object, Any] = {}

    @cached_property
    def secrets(self) -> list[Cut]:
        return find_secrets(self.text)

    @cached_property
    def instructions(self) -> tuple[Instruction, ...]:
        """Those that its writer gives, and not those in a summary or a passage that it carries."""
        text, kept, at = self.text, [], 0
        for block in unframe(text)[0] if "</" in text else ():
            start = text.index(f"\n{block.text}\n</{block.tag}>", at)
            kept += [text[at:start], "\n" * (len(block.text) + 1)]
            at = start + len(block.text) + 1
        return find_instructions("".join([*kept, text[at:]]))

    def seen(self, look: Callable[[str], Seen]) -> Seen:
        """`look(text)`, remembered."""
        if look not in self._seen:
            self._seen[look] = look(self.text)
        found: Seen = self._seen[look]
        return found


@dataclass(frozen=True, slots=True)
class CheckedText:
    """A message that is sent; or the rules file, a document or a tool, which have no position."""

    message: Message
    reading: Reading
    role: str
    position: int | None = None
    name: str = ""
    listed: int | None = None
    """Its position in Chat's list, which differs from `position` in a stored request."""

    @property
    def place(self) -> str:
        return self.name if self.position is None else f"{numbered([self.listed])} ({self.role})"

    def quote(self, start: int = 0, stop: int | None = None) -> Quote:
        text = self.reading.text
        stop = min(len(text) if stop is None else stop, start + 1000)
        return Quote(self.place, opening(masked(text, self.reading.secrets, start, stop), 240))


def positions(entries: Sequence[CheckedText]) -> tuple[int, ...]:
    return tuple(dict.fromkeys(entry.listed for entry in entries if entry.listed is not None))


_readings: WeakKeyDictionary[Message, Reading] = WeakKeyDictionary()


def reading_of(message: Message) -> Reading:
    """Of its text, followed by the arguments of its tool calls."""
    if (found := _readings.get(message)) is None:
        calls = (f"{call.name}({call.arguments})" for call in message.tool_calls)
        found = _readings[message] = Reading("\n".join(filter(None, (message.text, *calls))))
    return found


@lru_cache(maxsize=64)
def _standalone(text: str, role: str, name: str) -> CheckedText:
    return CheckedText(Message.of("system", text), Reading(text), role, None, name)


@dataclass
class _CheckedMessages:
    all: list[CheckedText] = field(default_factory=list)

    def add(self, message: Message) -> None:
        self.all.append(
            CheckedText(message, reading_of(message), message.role, len(self.all), listed=len(self.all))
        )


@dataclass(frozen=True, eq=False)
class Subject:
    conversation: Conversation
    setup: Setup
    documents: Sequence[Document] = ()
    template: Template | None = None
    settings: Settings | None = None
    numbering: Numbering = AS_LISTED

    @cached_property
    def model(self) -> Model:
        return Model.parse(self.setup.model)

    @cached_property
    def sent(self) -> list[CheckedText]:
        """The messages that are switched on."""
        entries, off = self.conversation.derive(_CheckedMessages, _CheckedMessages).all, self.setup.roles_off
        return [
            each if self.numbering is AS_LISTED else replace(each, listed=self.numbering.listed(at))
            for at, each in enumerate(entries[: len(self.conversation)])
            if each.message.enabled and each.role not in off
        ]

    @cached_property
    def system(self) -> list[CheckedText]:
        """The rules file, then the system and developer messages."""
        rules = self.setup.documents.rules
        file = [_standalone(rules, "system", "the rules file")] if rules else []
        return file + [entry for entry in self.sent if entry.role in ("system", "developer")]

    @cached_property
    def users(self) -> list[CheckedText]:
        return [entry for entry in self.sent if entry.role == "user"]

    @cached_property
    def files(self) -> list[CheckedText]:
        return [_standalone(each.text, "document", f"the document {each.name}") for each in self.documents]

    @cached_property
    def tools(self) -> list[CheckedText]:
        """The definitions of the user's own tools."""
        return [
            _standalone(f"{tool.description}\n{tool.parameters}", "tool", f"the definition of {tool.name}")
            for tool in (custom.tool for custom in self.setup.tools.custom if custom.enabled)
        ]
