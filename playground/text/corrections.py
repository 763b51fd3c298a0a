"""Whether a text is worded as a correction of something said earlier."""

import re

_LONGEST = 160
"""Characters. In a longer text such words seldom correct anything."""
_CORRECTS = re.compile(
    r"^\W*(?:actually|sorry|oops|correction|no,|no wait|wait,|update:)|\b(?:i meant|scratch that"
    r"|make (?:that|it(?= [$€£]?\d))|(?:double|halve|triple) (?:that|it)"
    r"|(?:now|actually)(?=[.!]?$)|renamed|(?:my|our) new \w+(?: \w+)? is"
    r"|instead|no longer|any ?more|(?:is|are) now|(?:switched|moved?|changed?|migrated|upgraded"
    r"|push(?:ed)?|postponed|rescheduled)(?: \w+){0,3} to)\b"
    r"|不对|[说记写]错|更正|其实|不再|[改换][成为到用签]|改一下|搬[到去]|推迟到|提前到|延期|跳槽|辞职",
    re.IGNORECASE,
)


def is_correction(text: str) -> bool:
    """Such as "Actually, make that Thursday." It says nothing of what is corrected."""
    return len(text) <= _LONGEST and bool(_CORRECTS.search(text))
