"""Cuts a request into the sentences that the mock may quote, each exactly as it was sent."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from playground.core.message import Message
from playground.mock.text import asked_about, pattern, pieces, remembered, told_of
from playground.mock.wording import OWN_WORDS
from playground.text.cues import is_correction, question_in
from playground.text.framing import unframe, unquote
from playground.text.injection import OVERRIDES, find_injections
from playground.text.instructions import find_instructions
from playground.text.requirements import Requirement
from playground.text.sentences import is_question

MAX_SENTENCES = 2_000
"""Read from each end of one text. The middle of a longer one is skipped, which bounds the time."""
_JSON_STRING = re.compile(r'"((?:[^"\\]++|\\.)*+)"?')
_NAME_OR_NUMBER = re.compile(r"\d| (?!I\b)[A-Z]")
_NOTE_LINE = pattern(r"(?:[-*•] )?(?:(assistant|tool): )?")


@dataclass(frozen=True)
class Sentence:
    text: str
    speaker: str
    """A role, or `passage`."""
    frame: str = ""
    """The tag of the block that it came in, if any."""
    label: str = ""
    before: str = ""
    """The sentence before it, to which an "it" may refer."""

    @cached_property
    def topics(self) -> frozenset[str]:
        return told_of(self.text)

    @cached_property
    def question(self) -> str:
        """The part that asks. A user's requests, such as "Explain closures", count as asking."""
        if self.speaker == "user":
            return question_in(self.text)
        return self.text if is_question(self.text) else ""

    @cached_property
    def asks(self) -> bool:
        """Whether it only asks. "I'm Ada, what is my name?" also states something."""
        opening = self.text.removesuffix(self.question)
        return bool(self.question) and (not asked_about(opening) or bool(self.requirements))

    @property
    def tells(self) -> bool:
        """Whether it may hold a fact, as "Can you remember that my locker is 214?" does though it asks."""
        return not self.asks or bool(_NAME_OR_NUMBER.search(self.text))

    @cached_property
    def corrects(self) -> bool:
        return self.speaker == "user" and is_correction(self.text)

    @cached_property
    def requirements(self) -> tuple[tuple[Requirement, bool], ...]:
        """What it asks of a reply, and whether that lasts beyond the turn."""
        if self.speaker == "assistant":
            return ()
        found = (
            each for each in find_instructions(f"{self.before}\n{self.text}") if each.start > len(self.before)
        )
        return tuple(
            (rule, not each.one_off and rule.topic != "say") for each in found for rule in each.requirements
        )

    @cached_property
    def overrules(self) -> bool:
        return any(each.deed == OVERRIDES for each in find_injections(self.text))

    @property
    def is_a_rule(self) -> bool:
        return any(lasts for _, lasts in self.requirements)


class Quotable(NamedTuple):
    number: int
    """Of its message in the request, from 1."""
    sentence: Sentence


def read(messages: Sequence[Message]) -> list[Quotable]:
    """In the order they were said: summaries and retrieved messages are older than the history."""
    lines = [
        Quotable(n, each) for n, said in enumerate(messages, 1) for each in sentences_of(said.role, said.text)
    ]
    return sorted(lines, key=lambda line: line.sentence.frame in ("", "passage"))


@remembered
def sentences_of(role: str, text: str) -> tuple[Sentence, ...]:
    if role == "assistant":
        return tuple(_own(role, text))
    blocks, outside = unframe(text)
    found: list[Sentence] = []
    for block in blocks:
        if block.tag == "passage":
            found += (
                replace(each, frame="passage", label=block.label) for each in _own("passage", block.text)
            )
        elif block.tag == "earlier_messages":
            said = (each for who, words in unquote(block.text) for each in _own(who, words))
            found += (replace(each, frame=block.tag) for each in said)
        elif block.tag in ("summary", "facts"):
            found += (replace(each, frame=block.tag) for each in note_sentences(block.text))
    # Taking a block out can join two texts that were never sent side by side.
    return (*found, *(each for each in _own(role, outside) if not blocks or each.text in text))


def note_sentences(note: str) -> Iterator[Sentence]:
    for line in OWN_WORDS.sub("\n", note).splitlines():
        opening = _NOTE_LINE.match(line)
        assert opening
        yield from _own(opening[1] or "user", line[opening.end() :])


def _own(role: str, text: str) -> Iterator[Sentence]:
    """Of the mock's replies only the quotations are left, since its stock phrases say nothing."""
    if role == "tool" and text.lstrip().startswith(("{", "[")):
        text = re.sub(r"(?<=\}),\s*(?=\{)", "\n", text)  # One record at a time.
    elif role == "assistant":
        if text.startswith(("{", "[", '"')) and OWN_WORDS.search(text):
            text = "\n".join(filter(OWN_WORDS.search, _JSON_STRING.findall(text)))
        text = OWN_WORDS.sub("\n", text)
    found = [each for each in pieces(text) if not (role == "passage" and each.startswith("#"))]
    if len(found) > 2 * MAX_SENTENCES:
        found = found[:MAX_SENTENCES] + found[-MAX_SENTENCES:]
    for before, each in zip(["", *found], found, strict=False):
        yield Sentence(each, "system" if role == "developer" else role, before=before)
