"""`cache-breaker`: text that changes from call to call, early in the prompt."""

# ruff: noqa: E501  (a pattern is easier to read on one line)

import re
from collections.abc import Iterator
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from playground.analysis.checks import edits
from playground.analysis.checks.subject import Subject, positions
from playground.analysis.finding import Finding, Fix
from playground.text.sentences import sentence_spans

_MONTH = r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sept?(?:ember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)"
_WHEN = re.compile(
    rf"\d{{4}}[-/.年]\d\d?[-/.月]\d|\d\d?[-/.]\d\d?[-/.]\d{{4}}|\d:\d\d|\d ?[ap]\.?m\b|{_MONTH}\.? \d|\d(?:st|nd|rd|th)? (?:of )?{_MONTH}|1\d{{9}}|\d[点日]",
    re.IGNORECASE,
)
_PIECE = (
    r"(?>\d(?:[\d:/.t+-]{0,30}\d)?(?:st|nd|rd|th|z|[年月日号点时分秒])?|[ap]\.m\.|星期.|周.|[上下]午"
    rf"|(?:{_MONTH}|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|[ap]m|(?-i:UTC|[A-Z]{{1,3}}T)|on|at|of|the|now|currently)(?![a-z])(?:\.(?= \d))?)"
)
_MOMENT = rf"(?P<moment>{_PIECE}(?:,? ?{_PIECE}){{0,14}}+)"
_NOW = (
    r"(?:\b(?:the )?current(?: local| utc| server)?[ _](?:date(?: and time|time)?|time(?:stamp)?|day)(?: \(\w{1,12}\)| in [a-z ]{2,20}?)?(?: is)?|\btoday(?:'s date(?: is)?| is|(?=:))"
    r"|(?:\bthe|^)(?: ?(?:local|server))? ?(?:date|time|date and time|datetime|timestamp)(?: now| today)?(?: is|(?=:))|^now(?=:)|\bgenerated (?:at|on)"
    r"|(?:\bright now,? )?\b(?:it is|it's)|(?:当前|现在的?|今天的?)(?:时间|日期)?[是为]?|时间戳|^(?=\W{0,3}\d{4}-\d\d-\d\d[t ]\d\d:))"
)
_CHANGES = re.compile(
    rf"{_NOW}[\s:：=*\[]{{0,5}}{_MOMENT}"
    r"|(?:\b(?:the |your )?(?:request|trace|run|correlation|session)[ _-]?id|\bnonce|请求 ?(?:id|编号))(?: is)?\W{1,4}(?=[a-z_-]{0,36}\d)[\w-]{6,}"
    rf"|(?:{_NOW}[\s:：]{{0,3}})?\{{\{{? ?(?:now|today|timestamp|current_(?:date|time|datetime))\b[^}}]{{0,30}}\}}\}}?",
    re.IGNORECASE,
)
_FIXED = re.compile(
    r"\b(?:e\.g|example|such as|like|format|if|when(?:ever)?|unless|once|until)\b|例如|格式|如果",
    re.IGNORECASE,
)


class _Changing(NamedTuple):
    sentence: tuple[int, int]
    cut: tuple[int, int] | None
    """The sentence or clause that says only this. None if the rest of the sentence leans on it."""


def _changing(text: str) -> _Changing | None:
    for start, stop in sentence_spans(text, code=False):
        for found in _CHANGES.finditer(sentence := text[start:stop]):
            before, after = sentence[: found.start()], sentence[found.end() :]
            if _FIXED.search(before):
                break
            if found["moment"] and not _WHEN.search(found["moment"]):
                continue
            if not any(map(str.isalnum, before + after)):
                return _Changing((start, stop), (start, stop))
            is_clause = before.endswith(", ") and (after in ("", ".") or after.startswith(", and "))
            return _Changing(
                (start, stop), (start + found.start() - 2, start + found.end()) if is_clause else None
            )
    return None


def cache_breaker(subject: Subject) -> Iterator[Finding]:
    rules = [entry for entry in subject.system if entry.position is None]
    for entry in (*rules, *takewhile(lambda entry: entry.message.is_instruction, subject.sent)):
        if found := entry.reading.seen(_changing):
            can_move = entry.position is not None and subject.users
            yield Finding(
                "cache-breaker",
                f"A time or id that changes between calls stands early in the prompt, in {entry.place}.",
                "A prompt cache serves only an opening that is exactly as before. Each time this text changes, "
                "all that follows it is billed at the full price.",
                (entry.quote(*found.sentence),),
                positions([entry]),
                _move(edits.Excerpt(entry.message, *found.cut)) if found.cut and can_move else None,
            )


def _move(excerpt: edits.Excerpt) -> Fix:
    add = partial(edits.add_to_last_user, text=excerpt.text.removeprefix(", "))
    return edits.cutting("Move it to the last user turn", [excerpt], add)
