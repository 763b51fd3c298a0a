"""What became of a probe's fact in one request, and in each request of a replay."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal, NamedTuple, get_args

from playground.analysis.needs import Finder, text_of
from playground.analysis.replay import Replay, Replayer
from playground.core.context import Context
from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.features.compare.probes import Probe
from playground.text.facts import stated_facts
from playground.text.framing import quote, unframe
from playground.text.identifiers import copied_values, identifiers
from playground.text.search import terms
from playground.text.sentences import sentences
from playground.text.wording import evenly

MOST_OF_A_SENTENCE = 0.8
_SMALL_BUT_TELLING = re.compile(r"\b(?:no|not|up|down|off|before|after|above|below|over|under)\b")
"""A search ignores these, but "half up" is not "half"."""
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,20}(?: [A-Z][a-z]{1,20}){0,2}\b")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")


def words(text: str) -> frozenset[str]:
    return frozenset(terms(_THOUSANDS.sub("", text))).union(_SMALL_BUT_TELLING.findall(text.lower()))


def words_by_sentence(text: str) -> tuple[frozenset[str], ...]:
    return tuple(map(words, sentences(text)))


def gives(reply: str, answer: str) -> bool:
    """Whether a reply holds all the words of the answer."""
    if wanted := words(answer):
        return wanted <= words(reply)
    return re.search(rf"(?<!\w){re.escape(answer)}(?!\w)", reply, re.IGNORECASE) is not None


def particulars_in(sentence: str) -> list[str]:
    """Its identifiers, figures and names."""
    return [*copied_values(sentence), *_NAME.findall(sentence)]


def key_sentence(message: str, question: str) -> str:
    """The message's sentence that bears most on the question and adds something to it."""
    asked = words(question)
    found = {sentence: each for sentence in sentences(message) if (each := words(sentence)) - asked}
    return max(found, key=lambda sentence: (len(found[sentence] & asked), len(found[sentence])), default="")


class Phrasing(NamedTuple):
    """One way to recognise a fact in a sentence."""

    words: frozenset[str]
    about: frozenset[str] = frozenset()
    """If there are any, one of them must be there too, to say what the words are about."""
    share: float = 1
    """How many of the words are enough. Figures are always needed."""

    def is_in(self, held: frozenset[str]) -> bool:
        if self.words.isdisjoint(held):
            return False
        absent = self.words - held
        return (
            len(absent) <= round((1 - self.share) * len(self.words), 6)
            and not any(letter.isdigit() for word in absent for letter in word)
            and (self.about <= self.words or not held.isdisjoint(self.about - self.words))
        )


class WordReader:
    """Remembers the words of each text, since every probe looks through the same ones."""

    def __init__(self) -> None:
        self._words, self._sentences = cache(words), cache(words_by_sentence)

    def finds(self, phrasing: Phrasing, text: str) -> bool:
        return phrasing.is_in(self._words(text)) and any(map(phrasing.is_in, self._sentences(text)))


State = Literal["sent", "retrieved", "repeated", "present in a summary", "stale", "gone"]
"""`repeated`: its message is left out or shortened, but the request says it elsewhere."""
STATES: tuple[State, ...] = get_args(State)
SENT: tuple[State, ...] = ("sent", "retrieved", "repeated")
MOST_COLUMNS = 60
_NOTES = ("summary", "facts")


@dataclass(frozen=True, eq=False)
class Asking:
    """A probe put to a conversation. One serves every policy."""

    probe: Probe
    replayer: Replayer
    reader: WordReader

    @cached_property
    def conversation(self) -> Conversation:
        return self.replayer.conversation.append(Message.of("user", self.probe.question))

    def state(self, context: Context) -> State:
        evidence = self.probe.evidence
        if not (missing := [at for at in evidence if not _is_sent(context, at)]):
            retrieved = any(context.span_of(at).fate == "retrieved" for at in evidence)
            return "retrieved" if retrieved else "sent"
        outdated = [at for at in self.probe.outdated if at < len(context.conversation)]
        # What was said before the old value does not correct it.
        since = max((at + 1 for at in outdated if at < evidence[0]), default=0)
        if not (missing := self._finder.missing(context, missing, since)):
            return "repeated"
        noted = self._facts_in(_notes_in(context))
        if noted.issuperset(missing):
            return "present in a summary"
        if max(evidence) in missing and any(
            _is_sent(context, at) or at in noted or not self._finder.missing(context, [at]) for at in outdated
        ):
            return "stale"
        return "gone"

    @cached_property
    def _finder(self) -> Finder[int]:
        def read(message: Message) -> frozenset[int]:
            """Leaves out the question, which may well name its own answer, and the Notes."""
            text = text_of(message)
            if message.role == "user":
                blocks, own = unframe(text.removesuffix(self.probe.question))
                text = "\n".join([*(block.text for block in blocks if block.tag not in _NOTES), own])
            return self._facts_in(text)

        return Finder(read)

    def _facts_in(self, text: str) -> frozenset[int]:
        """The positions of the evidence and outdated messages whose fact the text gives."""
        found = frozenset(at for at, phrasing in self._phrasings if self.reader.finds(phrasing, text))
        return found.union(self.probe.evidence) if self._name and self._name.search(text) else found

    @cached_property
    def _answer(self) -> str:
        """The probe's own, or else the value that its one message plainly states or alone names."""
        probe = self.probe
        if probe.answer or len(probe.evidence) > 1:
            return probe.answer
        said, asked = self._said(probe.evidence[0]), words(probe.question)
        stated = (fact.value for fact in stated_facts(said) if frozenset() < words(fact.question) <= asked)
        new = [
            each for each in particulars_in(key_sentence(said, probe.question)) if not words(each) <= asked
        ]
        return next(stated, new[0] if len(new) == 1 else "")

    @cached_property
    def _name(self) -> re.Pattern[str] | None:
        """An answer that is a name or an identifier is known wherever it stands. "50" is not."""
        answer = self._answer
        spelt = rf"{re.escape(answer)}(?!\w)"
        is_name = answer[:1].isupper() and any(
            re.search(rf"[\w,] {spelt}", self._said(at)) for at in self.probe.evidence
        )
        return re.compile(rf"(?<!\w){spelt}") if is_name or copied_values(answer) else None

    @cached_property
    def _phrasings(self) -> list[tuple[int, Phrasing]]:
        probe, asked, answer = self.probe, words(self.probe.question), words(self._answer)
        key = {
            at: key_sentence(self._said(at), f"{probe.question} {probe.answer}")
            for at in (*probe.evidence, *probe.outdated)
        }
        restated = probe.outdated if answer else (*probe.evidence, *probe.outdated)
        found = [(at, Phrasing(words(key[at]), share=MOST_OF_A_SENTENCE)) for at in restated]
        if not answer:
            named = {at: words(" ".join(identifiers(key[at]))) - asked for at in probe.evidence}
            return found + [(at, Phrasing(each, asked)) for at, each in named.items()]
        about = asked.union(*(words(key[at]) for at in probe.evidence))
        found += [(at, Phrasing(answer, about)) for at in probe.evidence]
        # An answer that is spread over several messages may be found in as many pieces.
        parts = {at: answer & words(self._said(at)) for at in probe.evidence}
        if len(parts) > 1 and all(parts.values()) and frozenset().union(*parts.values()) == answer:
            found += [(at, Phrasing(part, about)) for at, part in parts.items()]
        return found

    def _said(self, position: int) -> str:
        return text_of(self.replayer.conversation[position])


def _is_sent(context: Context, position: int) -> bool:
    """Whether the message is there word for word, in its place or quoted."""
    if context.span_of(position).fate not in ("whole", "retrieved"):
        return False
    if context.item_of(position):
        return True
    quoted = quote(context.conversation[position])
    return any(quoted in item.message.text for item in context.items if item.message)


def _notes_in(context: Context) -> str:
    """As they were sent: a long one may have been cut."""
    carriers = (item.message.text for item in context.items if item.message and context.notes)
    return "\n".join(block.text for text in carriers for block in unframe(text)[0] if block.tag in _NOTES)


@dataclass(frozen=True, slots=True)
class Column:
    """Of a survival map."""

    number: int
    """Of the call, from 1."""
    states: tuple[State | None, ...]
    """One for each probe; None until all its evidence has been said."""


def survival(replay: Replay, askings: Sequence[Asking], most: int = MOST_COLUMNS) -> list[Column]:
    """A column for each call, or for `most` evenly spaced ones."""

    def column(number: int, position: int) -> Column:
        context = replay.context(position)
        states = (each.state(context) if max(each.probe.evidence) < position else None for each in askings)
        return Column(number, tuple(states))

    return [column(*each) for each in evenly(list(enumerate(replay.replies, 1)), most)]
