"""Counts and excerpts, worded the same way in errors, commands and pages."""


def counted(number: int, noun: str) -> str:
    """With a regular plural: "1 call", "1,200 calls"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def opening(text: str, length: int = 60) -> str:
    """The start of a text, on one line of at most `length` characters."""
    line = " ".join(text[: length * 4].split())
    return line if len(line) <= length and len(text) <= length * 4 else f"{line[: length - 1].rstrip()}…"
