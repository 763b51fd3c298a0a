"""What typed text and Markdown have in common: code fences, and what stands above the first speaker."""

import re
from collections.abc import Iterable

from playground.core.notice import Notice
from playground.transcripts.format import Found

_MARK = re.compile(r"(`{3,}+|~{3,}+)([^`]*+)")


def fenced_lines(lines: Iterable[str]) -> set[int]:
    """A fence that is never closed holds nothing, or one stray mark would swallow every later message."""
    inside: set[int] = set()
    opened, fence = 0, ""
    for number, line in enumerate(lines):
        if not (mark := _MARK.fullmatch(line.strip())) or not mark[1].startswith(fence):
            continue
        if fence and not mark[2]:
            inside.update(range(opened + 1, number))
            fence = ""
        else:
            opened, fence = number, mark[1]
    return inside


_LONGEST_TITLE = 200


def read_preamble(text: str) -> tuple[str, list[Found]]:
    """Its first line as a title, and a remark unless it was plainly nothing more than that."""
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    if not lines:
        return "", []
    title = lines[0].lstrip("#").strip()[:_LONGEST_TITLE]
    if len(lines) == 1 and lines[0].startswith("#"):
        return title, []
    remark = (
        "The text above the first speaker is not a message, so its first line became the title. "
        'If it is a system prompt, put "System:" before it.'
    )
    return title, [Notice(remark, "note" if len(" ".join(lines)) <= _LONGEST_TITLE else "skipped")]
