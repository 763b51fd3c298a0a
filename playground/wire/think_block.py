"""Open models often write their reasoning in the text itself, in a `<think>` block that opens the reply."""

from typing import Literal

_OPEN, _CLOSE = "<think>", "</think>"
_LONGEST_BLANK = 200
"""More white space than this is passed on, so that the work for each piece stays bounded."""


class ThinkBlock:
    """Splits text as it streams. What could be the start of a tag is held until the next piece settles it."""

    def __init__(self) -> None:
        self._place: Literal["before", "opening", "inside", "after", "text"] = "before"
        self._held = ""

    def split(self, piece: str) -> tuple[str, str]:
        """The reasoning and the reply text that this piece adds."""
        rest, self._held, thought = self._held + piece, "", ""
        if self._place == "before":
            start = rest.lstrip()
            if start.startswith(_OPEN):
                self._place, rest = "opening", start.removeprefix(_OPEN)
            elif _OPEN.startswith(start) and len(rest) < _LONGEST_BLANK:
                self._held, rest = rest, ""
            else:
                self._place = "text"
        if self._place == "opening" and (rest := rest.lstrip()):
            self._place = "inside"
        if self._place == "inside":
            thought, closed, rest = rest.partition(_CLOSE)
            if closed:
                self._place, thought = "after", thought.rstrip()
            else:
                sure = len(thought) - overlap(thought, _CLOSE)
                sure = max(len(thought[:sure].rstrip()), sure - _LONGEST_BLANK)
                thought, self._held = thought[:sure], thought[sure:]
        if self._place == "after" and (rest := rest.lstrip()):
            self._place = "text"
        return thought, rest

    def flush(self) -> tuple[str, str]:
        held, self._held = self._held, ""
        return (held.rstrip(), "") if self._place == "inside" else ("", held)


def overlap(text: str, sought: str) -> int:
    """The length of the longest ending of `text` that is an unfinished start of `sought`."""
    at = text.find(sought[0], max(0, len(text) - len(sought) + 1))
    while at >= 0 and not sought.startswith(text[at:]):
        at = text.find(sought[0], at + 1)
    return len(text) - at if at >= 0 else 0
