"""Reads one message, once: whose words it holds, and what they state, ask and instruct."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from playground.mock.clauses import Clause, clauses
from playground.mock.concepts import concepts
from playground.mock.corrections import STAND_IN, read_clause, without_old_value
from playground.mock.grammar import read_statement
from playground.mock.instructions import Instruction, read_instructions
from playground.mock.own_words import written_by_others
from playground.mock.questions import Question, read_question
from playground.mock.spelling import as_typed, spelled_out
from playground.mock.statement import Statement
from playground.mock.text import pattern, remembered, sentences
from playground.text.framing import Block, unframe, unquote

Speaker = Literal["system", "user", "assistant", "tool", "passage"]
MAX_FIELDS = 200
MAX_SENTENCES = 2_000
"""Read from each end of one text. The middle of a longer one is skipped, which bounds the time."""

_SPEAKERS: dict[str, Speaker] = {
    "system": "system",
    "developer": "system",
    "assistant": "assistant",
    "tool": "tool",
}
_LABELLED = pattern(r"(?:[-*•] )?(user|assistant|system|developer|tool)(?: said)?: ")
_LEANS_BACK = pattern(r"(?:\w+ ){0,2}(?:it|its|they|them|their|both)\b|它")
_THE_USER = tuple(
    (pattern(source), first_person)
    for source, first_person in (
        (r"(?:\bthe|^) ?(?:user|customer)'s\b", "my"),
        (r"^(?:the )?(?:user|customer) (?:said|says|mentioned|stated) (?:that )?(?:their|his|her)\b", "my"),
        (r"^(?:the )?(?:user|customer)(?: name|name)(?=:| is)", "my name"),
        (r"^(?:the )?(?:user|customer) is\b|^you are (?:talking|speaking|chatting) (?:to|with)\b", "I am"),
        (r"^(?:the )?user has\b", "I have"),
        (r"^(?:the )?user (\w+?)s?\b", r"I \1"),
        (r"^用户", "我"),
    )
)


@dataclass(frozen=True)
class Voice:
    """One speaker's words in a message. Each reading of them is made when it is first needed."""

    speaker: Speaker
    text: str
    block: str = ""
    """The frame they came in, if any."""
    label: str = ""

    @cached_property
    def sentences(self) -> tuple[str, ...]:
        found = tuple(sentences(self.text))
        return found if len(found) <= 2 * MAX_SENTENCES else found[:MAX_SENTENCES] + found[-MAX_SENTENCES:]

    @cached_property
    def clauses(self) -> tuple[tuple[Clause, str], ...]:
        """Each with the old value that its sentence denies."""
        found: list[tuple[Clause, str]] = []
        corrects = False
        for sentence in self.sentences:
            if self.speaker == "system" or self.block in ("summary", "facts"):
                for third_person, first_person in _THE_USER:
                    sentence = third_person.sub(first_person, sentence)
            plain, old = without_old_value(spelled_out(sentence))
            typed = as_typed(sentence)
            for clause in clauses(plain, corrects):
                corrects = clause.corrects and not clause.text
                if clause.text:
                    said = typed(clause.said)
                    said = said if said in sentence else said.removeprefix(STAND_IN)
                    found.append((clause._replace(said=said), old))
        return tuple(found)

    @cached_property
    def statements(self) -> tuple[Statement, ...]:
        if self.speaker == "tool" and (found := fields(self.text)):
            return tuple(read_statement(f"{name}: {value}") for name, value in found)
        if self.speaker in ("tool", "passage"):
            whole = (line.rstrip(".。") for line in self.sentences if not line.endswith(("?", "？")))
            return tuple(_in_context(line for line in whole if line and not line.startswith("#")))
        stated = (read_clause(clause, old) for clause, old in self.clauses if clause.mood == "states")
        return tuple(statement for statement in stated if statement.terms)

    @cached_property
    def questions(self) -> tuple[Question, ...]:
        """Requests such as "explain X" are among them."""
        return tuple(read_question(clause.text) for clause, _ in self.clauses if clause.mood != "states")

    @cached_property
    def instructions(self) -> tuple[Instruction, ...]:
        return () if self.speaker == "assistant" else tuple(read_instructions(self.sentences))

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(concept for sentence in self.sentences for concept in concepts(sentence))


@remembered
def voices(role: str, text: str) -> tuple[Voice, ...]:
    """Framed blocks first, and last the words of the message's own author, which may be empty."""
    speaker = _SPEAKERS.get(role, "user")
    if speaker == "assistant":
        return (Voice(speaker, written_by_others(text)),)
    blocks, outside = unframe(text)
    return (*(voice for block in blocks for voice in _framed(block)), Voice(speaker, outside))


def _in_context(lines: Iterable[str]) -> Iterator[Statement]:
    """ "Wash it at 30 °C" is also about the subject of the sentence before."""
    about: frozenset[str] = frozenset()
    for line in lines:
        statement = read_statement(line)
        if _LEANS_BACK.match(line):
            statement = replace(statement, terms=statement.terms | about)
        else:
            about = statement.holder
        yield statement


def _framed(block: Block) -> Iterator[Voice]:
    if block.tag == "passage":
        yield Voice("passage", block.text, block.tag, block.label)
    elif block.tag == "earlier_messages":
        for role, said in unquote(block.text):
            yield from (replace(voice, block=voice.block or block.tag) for voice in voices(role, said))
    elif block.tag in ("summary", "facts"):
        for line in written_by_others(block.text).splitlines():
            label = _LABELLED.match(line)
            speaker = _SPEAKERS.get(label[1].lower(), "user") if label else "user"
            yield Voice(speaker, line[label.end() if label else 0 :], block.tag)


def fields(text: str) -> list[tuple[str, str]]:
    """The names and values in a JSON object or array; nothing for other text."""
    try:
        waiting: list[tuple[str, object]] = [("", json.loads(text))] if text.lstrip()[:1] in "{[" else []
    except (ValueError, RecursionError):
        return []
    found: list[tuple[str, str]] = []
    while waiting and len(found) < MAX_FIELDS:
        name, value = waiting.pop()
        if isinstance(value, list) and not any(isinstance(item, dict | list) for item in value):
            value = ", ".join(map(str, value))
        if isinstance(value, dict):
            waiting += [(f"{name[-60:]} {key}", inner) for key, inner in reversed(value.items())]
        elif isinstance(value, list):
            waiting += [(name, inner) for inner in reversed(value)]
        else:
            shown = value if isinstance(value, str) else json.dumps(value)
            if unit := re.fullmatch(r"(temp\w*)_([cf])", name.strip()):
                name, shown = unit[1], f"{shown} °{unit[2].upper()}"
            found.append(
                (re.sub(r"[_\s]+", " ", name).strip()[:80] or "result", " ".join(shown[:300].split()))
            )
    return found


def statements(text: str) -> tuple[Statement, ...]:
    """What a user's message plainly states. Questions, requests and small talk are left out."""
    return tuple(s for s in voices("user", text)[-1].statements if s.topic or s.rule or s.elliptical)
