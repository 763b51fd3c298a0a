"""A Document that a conversation can search, and a Passage found in one."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Document:
    name: str
    text: str


@dataclass(frozen=True, slots=True)
class Passage:
    document: str
    number: int
    """Its place in the document, from 1."""
    text: str
    score: float = 0

    @property
    def label(self) -> str:
        """A reply cites it as this, in square brackets: `[returns.md#2]`."""
        return f"{self.document}#{self.number}"
