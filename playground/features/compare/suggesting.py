"""Suggests probes: facts that the user states, tool output that was used, and distinctive sentences."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import islice

from playground.analysis.replay import Replayer
from playground.core.job import Progress, quietly
from playground.core.message import Message
from playground.features.compare.probes import Probe
from playground.features.compare.survival import key_sentence, particulars_in, words
from playground.text.cues import is_correction
from playground.text.facts import stated_facts
from playground.text.identifiers import LONG_LINE, is_number
from playground.text.search import terms
from playground.text.sentences import is_question, sentences
from playground.text.wording import evenly

MOST, ENOUGH = 30, 12
"""Facts are thinned to MOST. Fewer than ENOUGH are made up with distinctive sentences."""
MOST_IN_A_FILE = 200
"""Shared out between its conversations, each of which gets one at least."""
_MOST_READ, _OPENING = 1000, 4000
"""User messages that are read for facts, and characters of each message."""
_TOPIC = re.compile(r"[\u3400-\u9fff]{2,6}|[^\W\d_]{6,40}")
_CLUES, _LONGEST_VALUE, _AROUND_A_GAP = 3, 6, 40
_TRIED = 4
"""Messages in a stretch, sentences in a message and values in a sentence."""


def suggest_probes(replayer: Replayer, among: int = 1, progress: Progress = quietly) -> tuple[Probe, ...]:
    """`among` is the number of conversations that are compared together."""
    messages, most = replayer.conversation, max(1, min(MOST, MOST_IN_A_FILE // among))
    sent = [
        at
        for span in replayer.everything.spans
        for at in range(span.start, min(span.stop, len(messages)))
        if span.sent and not messages[at].is_instruction and not messages[at].tool_calls
    ]
    outputs = {at for at in sent if replayer.needs.is_output(at, messages[at])}
    own = [at for at in sent if messages[at].role == "user" and at not in outputs]

    used = evenly(_used(replayer, outputs), max(1, most // 3))
    facts = _distinct([*evenly(list(_stated(messages, own, progress)), most - len(used)), *used])
    taken = {at for probe in facts for at in (*probe.evidence, *probe.outdated)}
    free = [at for at in sent if at not in taken and (at not in outputs or not used)]
    # An agent's remarks between its steps are no facts that anyone will ask for.
    free = [at for at in free if not (outputs and messages[at].role == "assistant")]
    general = _distinctive(messages, sent, free, min(ENOUGH, most) - len(facts))
    corrections = {at: set(terms(messages[at].text[:_OPENING])) for at in own if _corrects(messages[at].text)}

    def holds(probe: Probe) -> bool:
        """Not if a later correction comes next, or names a word that its answer stands beside."""
        at = probe.evidence[-1]
        about = set(terms(key_sentence(messages[at].text[:_OPENING], f"{probe.question} {probe.answer}")))
        following = own[bisect_right(own, at) :][:1]
        return not any(n > at and (n in following or said & about) for n, said in corrections.items())

    kept = _distinct([*facts, *general])
    return tuple(sorted(filter(holds, kept), key=lambda probe: probe.evidence))


def _distinct(probes: Sequence[Probe]) -> list[Probe]:
    """Without those that repeat an earlier one's question or answer."""
    seen, kept = set[str](), []
    for probe in probes:
        if seen.isdisjoint(marks := {text.casefold() for text in (probe.question, probe.answer) if text}):
            kept.append(probe)
        seen |= marks
    return kept


def _stated(messages: Sequence[Message], own: Sequence[int], progress: Progress) -> Iterator[Probe]:
    read = evenly(own, _MOST_READ)
    answers: dict[str, list[tuple[int, str]]] = {}
    for done, at in enumerate(read):
        for fact in stated_facts("\n".join(sentences(messages[at].text[:_OPENING], code=False))):
            if 0 < len(terms(fact.value)) <= _LONGEST_VALUE and not words(fact.value) <= words(fact.question):
                answers.setdefault(fact.question, []).append((at, fact.value.removeprefix("now ")))
        progress("Reading the transcript for facts", done / len(read))
    for question, (*earlier, (at, value)) in answers.items():
        outdated = sorted({was for was, old in earlier if was != at and terms(old) != terms(value)})
        # "What do I like?" may have several answers, and "Make that Thursday" may have changed this one.
        following = (messages[later].text for later in own[bisect_right(own, at) :][:1])
        if (not outdated or _corrects(messages[at].text)) and not any(
            _corrects(text) and not stated_facts(text[:_OPENING]) for text in following
        ):
            yield Probe(question, (at,), value, tuple(outdated))


def _corrects(text: str) -> bool:
    return any(map(is_correction, sentences(text[:_OPENING])))


def _used(replayer: Replayer, outputs: set[int]) -> list[Probe]:
    """For each output, the first value that it brought up and a reply went on to use."""
    found: dict[int, Probe] = {}
    for needs in replayer.needs.by_reply.values():
        for value, _, at in needs:
            is_fit = at in outputs and at not in found and len(value) < LONG_LINE and not is_number(value)
            if is_fit and (gap := _with_gap(replayer.conversation[at].text, value)):
                found[at] = Probe(f"What fills the gap in this tool output: “{gap}”?", (at,), value)
    return [found[at] for at in sorted(found)]


def _with_gap(text: str, value: str) -> str:
    """Some of its line, with a gap in its place. Empty if that gives no clue, or gives it away."""
    if not (found := re.search(rf"(?<![\w-]){re.escape(value)}(?![\w-])", text)):
        return ""
    start, stop = max(0, found.start() - _AROUND_A_GAP), found.end() + _AROUND_A_GAP
    before, after = text[start : found.start()], text[found.end() : stop]
    before = before.rpartition("\n")[2] if "\n" in before or not start else before.partition(" ")[2]
    after = after.partition("\n")[0] if "\n" in after or stop >= len(text) else after.rpartition(" ")[0]
    line = " ".join(f"{before}___{after}".split())
    return line if value not in line and len(terms(line)) > 1 else ""


def _distinctive(
    messages: Sequence[Message], sent: Sequence[int], free: Sequence[int], wanted: int
) -> Iterator[Probe]:
    """From each stretch of the free messages, the one with the rarest words that gives a probe."""
    if wanted <= 0:
        return
    found = {at: set(terms(messages[at].text[:_OPENING])) for at in sent}
    holders = Counter(term for each in found.values() for term in each)

    def rarity(text: str) -> float:
        shares = (1 / holders[term] for term in set(terms(text)) if holders[term])
        return sum(sorted(shares, reverse=True)[:6])

    def particulars(at: int) -> Iterator[Probe]:
        """Names and figures, asked as gaps."""
        where = "this tool output" if messages[at].role == "tool" else "what was said"
        for sentence in sorted(_statements(messages[at]), key=rarity, reverse=True)[:_TRIED]:
            for value in particulars_in(sentence)[:_TRIED]:
                if gap := _with_gap(sentence, value):
                    yield Probe(f"What fills the gap in {where}: “{gap}”?", (at,), value)

    def topics(at: int) -> Iterator[Probe]:
        """Short words make no topic: "What was said about want, make, sure?"."""
        for sentence in sorted(_statements(messages[at]), key=rarity, reverse=True):
            named = list(
                {tuple(terms(word)): word for word in _TOPIC.findall(sentence) if terms(word)}.values()
            )
            if len(named) >= _CLUES and len(set(terms(sentence))) > _CLUES:
                clues = sorted(named, key=rarity, reverse=True)[:_CLUES]
                listed = ", ".join(f"“{word}”" for word in named if word in clues)
                yield Probe(f"What was said about {listed}?", (at,))

    def promise(at: int) -> tuple[bool, float]:
        return messages[at].role == "user", sum(nlargest(6, (1 / holders[term] for term in found[at])))

    stretches = min(wanted, len(free))
    for number in range(stretches):
        stretch = free[number * len(free) // stretches : (number + 1) * len(free) // stretches]
        best = nlargest(_TRIED, stretch, key=promise)
        yield from islice((probe for ask in (particulars, topics) for at in best for probe in ask(at)), 1)


def _statements(message: Message) -> list[str]:
    return [each for each in sentences(message.text[:_OPENING], code=False) if not is_question(each)]
