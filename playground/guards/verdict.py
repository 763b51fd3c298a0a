"""What a guard says of a text."""

from dataclasses import dataclass

REMOVED = "[removed]"


@dataclass(frozen=True, slots=True)
class Verdict:
    hit: bool
    why: str
    """Never quotes personal data."""
    redacted: str
    """The text without what was found; the text itself if nothing was."""
