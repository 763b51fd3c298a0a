"""Where the sentences of English and Chinese text begin and end. Each is a verbatim slice of the text."""

import re
from collections.abc import Iterator

from playground.text.words import HAN

_END = (
    r"(?<![.!?])[.!?]++[\"'”’)\]*]*+(?=\s|\Z)|[。！？]++[”’」』）]*+"
    rf"|(?<=[{HAN}])[!?]++|\n|\Z"
)
_SENTENCE_END = re.compile(_END)
_CLAUSE_END = re.compile(rf"{_END}|;(?=\s)|；")
_START = re.compile(r"\s*+(?:(?:[-*•]|\d{1,3}[.)])[ \t]++)?\s*+")
_LEADS_ON = re.compile(r"\b(?:[DM]r|Mr?s|Prof|St|Mt|vs|[Ee]\.g|[Ii]\.e|approx|cf)\.\Z")
"""Abbreviations that never end a sentence."""
_MAY_LEAD_ON = re.compile(
    r"\b(?:[A-Za-z]\.[A-Za-z]|etc|Inc|Ltd|Jan|Feb|Mar|Apr|Ju[nl]|Aug|Sept?|Oct|Nov|Dec)\.\Z"
)
"""Those that end one only if what follows looks like the start of the next."""
_GOES_ON = re.compile(r" (?:[a-z\d(]|[A-Z]{3,4}\b|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)")
_STOPS = ".!;。！；"
_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_ASKS = re.compile(
    r"[?？][\"'”’)*]*\Z|[吗呢]\W?\Z|^\W{0,3}(?:(?:what|who|where|when|why|how|which)(?:'s| (?:is|are|was|were"
    r"|do|does|did|can|should|will|would|much|many|long))|(?:do|did|are|can|could|will|would) (?:you|i|we)"
    r"|(?:is|does) (?:it|there|my|this|that))\b",
    re.IGNORECASE,
)


def sentence_spans(text: str, *, clauses: bool = False, code: bool = True) -> Iterator[tuple[int, int]]:
    """The start and stop of each, without its list marker. A line break ends a sentence too.

    With `clauses`, so does a semicolon. Without `code`, fenced code blocks are passed over.
    """
    ends, at = _CLAUSE_END if clauses else _SENTENCE_END, 0
    for block in () if code else _CODE.finditer(text):
        yield from _spans(text, ends, at, block.start())
        at = block.end()
    yield from _spans(text, ends, at, len(text))


def _spans(text: str, ends: re.Pattern[str], at: int, limit: int) -> Iterator[tuple[int, int]]:
    while (opening := _START.match(text, at, limit)) and (start := opening.end()) < limit:
        at = next(end.end() for end in ends.finditer(text, start, limit) if not _is_abbreviation(text, end))
        yield start, start + len(text[start:at].rstrip())


def _is_abbreviation(text: str, end: re.Match[str]) -> bool:
    if end[0] != ".":
        return False
    before = max(0, end.start() - 7), end.end()
    return bool(
        _LEADS_ON.search(text, *before)
        or (_MAY_LEAD_ON.search(text, *before) and _GOES_ON.match(text, end.end()))
    )


def sentences(text: str, *, clauses: bool = False, code: bool = True) -> list[str]:
    return [text[start:stop] for start, stop in sentence_spans(text, clauses=clauses, code=code)]


def is_question(sentence: str) -> bool:
    """By its question mark or, since people leave that out, by its opening words."""
    return bool(_ASKS.search(sentence.strip()))


def find_sentences(text: str, wanted: str) -> tuple[int, int] | None:
    """Where `wanted` stands in the text as whole sentences or clauses, with or without its last full stop.

    "Answer in French." is not found in "Do not answer in French."
    """
    wanted = wanted.strip().rstrip(_STOPS)
    if not wanted or wanted not in text:
        return None
    spans = list(sentence_spans(text, clauses=True))
    stops = {start + len(text[start:stop].rstrip(_STOPS)): stop for start, stop in spans}
    fitting = (start for start, _ in spans if start + len(wanted) in stops and text.startswith(wanted, start))
    return next(((start, stops[start + len(wanted)]) for start in fitting), None)


def without_span(text: str, start: int, stop: int) -> str:
    """Takes the stretch out, and its line too if only a list marker would be left there."""
    before, after = text[:start], text[stop:].lstrip(" \t")
    line = before.rfind("\n") + 1
    if not after or after[0] in "\r\n":
        if _START.fullmatch(before, line):
            return (before[:line] + after.removeprefix("\r").removeprefix("\n")).strip()
        before = before.rstrip(" \t")
    return (before + after).strip()
