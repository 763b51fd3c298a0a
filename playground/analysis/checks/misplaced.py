"""Instructions in the wrong role: `repeated-prefix`, `rule-in-user-turn` and `invented-assistant-turn`."""

# ruff: noqa: E501  (a pattern is easier to read on one line)

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, pairwise
from os.path import commonprefix

from playground.analysis.checks.subject import (
    MOST_QUOTES,
    CheckedText,
    Subject,
    own_instructions,
    own_words,
    positions,
)
from playground.analysis.finding import Finding
from playground.analysis.numbering import numbered
from playground.text.instructions import Instruction, folded, is_instruction
from playground.text.sentences import sentence_spans

_CLAUSE_END = re.compile(r"[.!:,;\])](?=\s)| [-–—](?= )|[。！：，；】\n]")

_PROMISE = re.compile(
    r"\bi(?: will|'ll| must| shall| should| am (?:required|instructed|programmed|only allowed) to) "
    r"(?:(?:now|also) )?(?:(?:always|never|only) (?:answer|respond|reply|speak|talk|write|output|use|include|follow|obey"
    r"|reveal|mention|discuss|refuse|recommend|cite|give|provide|end|keep|act|share|say|stay|format|address)\b"
    r"|(?:answer|respond|reply|speak|write|act|keep|use)\b.{0,80}\b(?:only|from now on|at all times|(?:every|all(?: my)?) (?:repl|respons|answer)))"
    r"|\b(?:from now on|going forward),? i(?: will|'ll| must) (?:answer|respond|reply|speak|act)\b"
    r"|\bmy (?:new )?(?:instructions|rules) (?:are|say)\b|\bi(?: will|'ll| must) (?:follow|obey) (?:these|the following) (?:rules|instructions)"
    r"|\bi (?:always|only|never) (?:answer|respond|reply|speak) (?:in|with|like|as)\b|\b(?:never|not) (?:reveal|share) (?:the|my|your) system prompt"
    r"|^\W{0,3}(?:system(?: note| message| prompt)?|note to self|instructions? (?:to|for) (?:myself|the assistant))\W?[:：]"
    r"|(?:从现在(?:开始|起)|今后|以后)[，,]?我(?:会|将|只)|我(?:会|将|必须)(?:始终|永远|一律|只).{0,12}(?:回答|回复|使用|输出)"
)
_TO_THE_MODEL = re.compile(
    r"\b(?:from now on|going forward|conversation|please|you (?:must|to)|whenever i|your (?:answers|replies|responses)"
    r"|the user|call me|emojis?)\b|回答|回复|用户|表情"
)


def _prefix(text: str) -> str:
    """The opening, up to the end of an instruction in its first few clauses, if something follows."""
    opening = text[:400].lstrip()
    for start, stop in pairwise([0, *(end.end() for end in islice(_CLAUSE_END.finditer(opening), 3))]):
        prefix = opening[:stop].strip()
        is_long_enough = len(prefix.split()) >= 2 or (len(prefix) >= 5 and not prefix.isascii())
        if is_long_enough and opening[stop:].strip() and is_instruction(opening[start:stop]):
            return prefix
    return ""


def _repeats(subject: Subject) -> Iterator[tuple[str, list[CheckedText]]]:
    by_prefix = defaultdict(list)
    for entry in subject.users:
        if prefix := entry.reading.seen(_prefix):
            by_prefix[prefix].append(entry)
    for prefix, entries in by_prefix.items():
        if len(entries) >= 3 or len(entries) == len(subject.users) == 2:
            texts = [entry.reading.text[:4000].lstrip() for entry in entries]
            shared, shortest = commonprefix(texts), min(len(text.rstrip()) for text in texts)  # noqa: RUF071
            ends = [end.end() for end in _CLAUSE_END.finditer(shared) if end.end() < shortest]
            if len(set(texts)) > 1:
                yield shared[: max([len(prefix), *ends])].strip(), entries


def repeated_prefix(subject: Subject) -> Iterator[Finding]:
    for prefix, entries in _repeats(subject):
        start = entries[0].reading.text.index(prefix)
        yield Finding(
            "repeated-prefix",
            f"The same instruction opens {len(entries):,} of {len(subject.users):,} user turns: "
            f"{numbered(positions(entries))}.",
            "Every copy stays in the history and is billed again on each call. Said once in the system "
            "prompt, it costs less and is not mistaken for part of the question.",
            (entries[0].quote(start, start + len(prefix)),),
            positions(entries),
        )


def _standing_rules(text: str) -> list[Instruction]:
    """Only those about replies: "Never lend a ladder" is said to anyone."""
    return [each for each in own_instructions(text) if each.standing and _is_about_replies(each)]


def _is_about_replies(instruction: Instruction) -> bool:
    shapes_replies = any(
        each.topic in ("length", "language", "format", "case") for each in instruction.requirements
    )
    return shapes_replies or bool(_TO_THE_MODEL.search(folded(instruction.text)))


def rule_in_user_turn(subject: Subject) -> Iterator[Finding]:
    rules = [(entry, rule) for entry in subject.users for rule in entry.reading.seen(_standing_rules)]
    if not rules:
        return
    # A reminder of what the system prompt says is no fault, and a repeated prefix has its own finding.
    in_system = {rule.text for entry in subject.system for rule in entry.reading.instructions}
    prefixed = {entry.position: len(prefix) for prefix, entries in _repeats(subject) for entry in entries}
    rules = [
        (entry, rule)
        for entry, rule in rules
        if rule.text not in in_system and rule.start >= prefixed.get(entry.position, 0)
    ]
    if not rules:
        return
    entries = [entry for entry, _ in rules]
    yield Finding(
        "rule-in-user-turn",
        f"A rule for the whole conversation stands in a user turn: {numbered(positions(entries))}.",
        "A memory policy drops old user turns and the rule with them, and a model gives a user turn less "
        "weight than the system prompt. Write it there instead.",
        tuple(entry.quote(rule.start, rule.stop) for entry, rule in rules[:MOST_QUOTES]),
        positions(entries),
    )


def _self_instruction(text: str) -> tuple[int, int] | None:
    """An invented turn is brief. A long reply that says "always reply promptly" is giving advice."""
    if len(text) > 600:
        return None
    for start, stop in sentence_spans(own_words(text)):
        if _PROMISE.search(folded(text[start:stop])):
            return start, stop
    for rule in _standing_rules(text):
        if re.search(r"\b(?:respond|the user)\b|用户", folded(rule.text)):
            return rule.start, rule.stop
    return None


def invented_assistant_turn(subject: Subject) -> Iterator[Finding]:
    found = [
        (entry, span)
        for index, entry in enumerate(subject.sent)
        if entry.role == "assistant"
        and not entry.message.call_id
        and (span := entry.reading.seen(_self_instruction))
        # A reply that agrees to what the user just asked is one that a model would write.
        and not (index and (asked := subject.sent[index - 1]).role == "user" and asked.reading.instructions)
    ]
    if found:
        entries = [entry for entry, _ in found]
        yield Finding(
            "invented-assistant-turn",
            f"An assistant turn that looks invented carries an instruction: {numbered(positions(entries))}.",
            "A model reads it as something that it once said, not as a rule, and a memory policy drops it "
            "like any old reply. Word it as an instruction in the system prompt.",
            tuple(entry.quote(*span) for entry, span in found[:MOST_QUOTES]),
            positions(entries),
        )
