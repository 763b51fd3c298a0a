"""`cache-breaker`: text that changes from call to call, early in the prompt."""

# ruff: noqa: E501  (a pattern is easier to read on one line)

import re
from collections.abc import Iterator
from functools import partial
from itertools import takewhile

from playground.core.conversation import Conversation
from playground.features.inspect.checks import edits
from playground.features.inspect.checks.finding import Finding, Fix
from playground.features.inspect.checks.subject import Subject, positions
from playground.text.sentences import sentence_spans

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_WHEN = (
    rf"(?:\d{{4}}[-/.年]\d\d?[-/.月]\d|\d\d?[-/.]\d\d?[-/.]\d{{4}}|\d\d?:\d\d|\d\d? ?[ap]m\b|{_MONTH} \d"
    rf"|\d\d?(?:st|nd|rd|th)? (?:of )?{_MONTH}|1\d{{9}}|\d\d?点)"
)
_CHANGES = re.compile(
    r"(?:\b(?:current(?: local| utc| server)? (?:date|time|day|datetime)|today(?:'s date| is|:)|timestamp|(?:date|time) (?:now|is)"
    r"|(?:it is|it's)(?: now| currently|(?= \d\d?:\d\d))|right now it(?: is|'s)|now:|generated (?:at|on)|current_(?:date|time))"
    rf"|^\W{{0,3}}(?:date|time)(?: and time|time)?:|当前(?:时间|日期)|现在(?:的?时间|是)|今天(?:的?日期|是)|时间戳)[^.\n]{{0,30}}?{_WHEN}"
    r"|\d{4}-\d\d-\d\d[t ]\d\d:\d\d:\d\d|^\W{0,3}\d{4}-\d\d-\d\d[t ]\d\d:\d\d"
    r"|(?:\b(?:request|trace|run|correlation|session)[ _-]?id|\bnonce|请求 ?(?:id|编号))(?: is)?\W{1,4}(?=[a-z_-]{0,36}\d)[\w-]{6,}"
    r"|\{\{? ?(?:now|today|timestamp|current_(?:date|time|datetime))\b",
    re.IGNORECASE | re.MULTILINE,
)
_FIXED = re.compile(
    r"\b(?:e\.g|example|such as|like|format|since|until|ended|happened|occurred)\b|例如|格式", re.I
)


def _changing(text: str) -> tuple[int, int] | None:
    for start, stop in sentence_spans(text, code=False):
        sentence = text[start:stop]
        if (found := _CHANGES.search(sentence)) and not _FIXED.search(sentence, 0, found.start()):
            return start, stop
    return None


def cache_breaker(subject: Subject) -> Iterator[Finding]:
    rules = [entry for entry in subject.system if entry.position is None]
    for entry in (*rules, *takewhile(lambda entry: entry.message.is_instruction, subject.sent)):
        if span := entry.reading.seen(_changing):
            sentence = entry.reading.text[span[0] : span[1]]
            move = partial(_move, message_id=entry.message.id, sentence=sentence)
            can_move = entry.position is not None and subject.users and len(sentence) <= 120
            yield Finding(
                "cache-breaker",
                f"A time or id that changes between calls stands early in the prompt, in {entry.place}.",
                "A prompt cache serves only an opening that is exactly as before. Each time this text changes, "
                "all that follows it is billed at the full price.",
                (entry.quote(*span),),
                positions([entry]),
                Fix("Move it to the last user turn", move) if can_move else None,
            )


def _move(conversation: Conversation, message_id: str, sentence: str) -> Conversation:
    edited = edits.remove(conversation, {message_id}, sentence)
    return conversation if edited == conversation else edits.add_to_last_user(edited, sentence)
