"""The Catalogue: what a search needs to know of each message, extended as the conversation grows."""

import re
from array import array
from bisect import bisect_left

from playground.core.message import Message
from playground.memory.inputs import AssemblyInputs
from playground.memory.plan import Plan
from playground.text.corrections import is_correction
from playground.text.search import TextIndex, terms

_LABEL = re.compile(r"(\w[\w .'-]{0,29})(?:: |：)")
_REGULAR = 5
"""A label that opens this many messages is a speaker's name, and not a heading such as "Note:"."""
_MOST_LABELS = 200


def searchable(message: Message, inputs: AssemblyInputs) -> str:
    if message.is_instruction or not inputs.is_on(message):
        return ""
    calls = (f"{call.name} {call.arguments}" for call in message.tool_calls)
    return " ".join(filter(None, (message.name and f"{message.name}:", message.text, *calls)))


class Catalogue:
    def __init__(self, inputs: AssemblyInputs) -> None:
        self._given = AssemblyInputs(inputs.counter, roles_off=inputs.roles_off)
        self.words = TextIndex()
        self.said: list[str] = []
        """Each message's text, without its speaker's name."""
        self.first_mentions = array("q")
        """How many terms each message was the first to use."""
        self.corrections: list[tuple[int, frozenset[str]]] = []
        """The user messages that are worded as corrections: where they are, and their terms."""
        self._labelled: dict[str, array[int]] = {}

    def add(self, message: Message) -> None:
        text = searchable(message, self._given)
        self.first_mentions.append(self.words.add(text))
        if message.role == "user" and is_correction(text):
            self.corrections.append((len(self.said), frozenset(terms(text))))
        label = _LABEL.match(text) if message.role != "tool" else None
        if label and (label[1] in self._labelled or len(self._labelled) < _MOST_LABELS):
            positions = self._labelled.setdefault(label[1], array("q"))
            positions.append(len(self.said))
            text = text[label.end() :] if len(positions) >= _REGULAR else text
        self.said.append(text)

    def speakers(self, limit: int) -> dict[str, "array[int]"]:
        """Who speaks by name in the first `limit` messages, as in a group chat, and where."""
        counts = ((name, at, bisect_left(at, limit)) for name, at in list(self._labelled.items()))
        return {name: at[:count] for name, at, count in counts if count >= _REGULAR}


def catalogue_of(plan: Plan) -> Catalogue:
    """Of the messages before the current turn, and perhaps more: always ask it with a limit."""
    # The history alone, so that every question asked after it shares one Catalogue.
    history = plan.conversation.upto(plan.tail)
    return history.derive((Catalogue, frozenset(plan.inputs.roles_off)), lambda: Catalogue(plan.inputs))
