"""Code fences in typed text and Markdown. No line inside one starts a message."""

import re
from collections.abc import Iterable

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
