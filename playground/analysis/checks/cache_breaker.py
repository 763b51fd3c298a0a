"""`cache-breaker`: text that changes from call to call, early in the prompt."""

# ruff: noqa: E501  (a pattern is easier to read on one line)

import re
from collections.abc import Iterator
from itertools import takewhile

from playground.analysis.checks.subject import Subject, positions
from playground.analysis.finding import Finding
from playground.text.sentences import sentence_spans

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? "
_MOMENT = (
    r"\d{4}[-/.年]\d\d?[-/.月]\d|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?:\d\d|\d\d? ?[ap]\.?m\b|1\d{9}|\d\d?[点月]"
    rf"|{_MONTH} \d|\d\d?(?:st|nd|rd|th)? (?:of )?{_MONTH}"
)
_NOW = (
    r"\bcurrent(?: local| utc| server)?[ _](?:date(?: and time|time)?|time(?:stamp)?)(?: \(\w{1,12}\))?(?: is)?"
    r"|\btoday's date(?: is)?|(?:^|, |\bthat )today is|^(?:today|now):|\b(?:date|time) (?:now|today)(?: is|:)"
    r"|^it(?: is|'s) (?:now|currently)|(?:当前|现在的?|今天的?)(?:时间|日期)[是为]?|^(?:现在|今天)是"
)
_CHANGING = re.compile(
    rf"(?:{_NOW})[\s:：=*\[]{{0,5}}(?:{_WEEKDAY})?(?:{_MOMENT})"
    r"|\{\{? ?(?:now|today|current_(?:date|time|datetime)) ?\}"
    r"|(?:\b(?:request|trace|correlation)[ _-]?id|\bnonce|请求 ?id)(?: is)?\W{1,4}(?=[a-z_-]{0,36}\d)[\w-]{6,}",
    re.IGNORECASE,
)
_SUPPOSING = re.compile(
    r"\b(?:e\.g|example|such as|like|format|if|when(?:ever)?|unless|once|until|assume|pretend|imagine)\b|例如|格式|如果|假设",
    re.IGNORECASE,
)


def _changing(text: str) -> tuple[int, int] | None:
    """The first sentence that gives a time as the current one, or a request's id."""
    lead_in = ""
    for start, stop in sentence_spans(text, code=False):
        found = _CHANGING.search(text[start:stop])
        if found and not _SUPPOSING.search(lead_in + text[start : start + found.start()]):
            return start, stop
        lead_in = text[start:stop] if text.endswith((":", "："), start, stop) else ""
    return None


def cache_breaker(subject: Subject) -> Iterator[Finding]:
    rules = [entry for entry in subject.system if entry.position is None]
    for entry in (*rules, *takewhile(lambda entry: entry.message.is_instruction, subject.sent)):
        if span := entry.reading.seen(_changing):
            yield Finding(
                "cache-breaker",
                f"The current time or a request's id stands early in the prompt, in {entry.place}.",
                "A prompt cache serves only an opening that is exactly as before. Each time this text changes, "
                "all that follows it is billed at the full price. Put it in the last user turn instead.",
                (entry.quote(*span),),
                positions([entry]),
            )
