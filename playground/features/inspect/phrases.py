"""Small things to do with wording, which findings and template changes share."""

from collections.abc import Iterable
from os.path import commonprefix


def numbered(positions: Iterable[int]) -> str:
    """Positions from 0 as a reader counts them: "message 2", "messages 1, 2, 3, 4 and 7 more"."""
    numbers = [str(position + 1) for position in dict.fromkeys(positions)]
    if len(numbers) == 1:
        return f"message {numbers[0]}"
    if len(numbers) > 5:
        numbers[4:] = [f"{len(numbers) - 4:,} more"]
    return f"messages {', '.join(numbers[:-1])} and {numbers[-1]}"


def shared_opening(*texts: str) -> str:
    return commonprefix(texts)  # noqa: RUF071  (letter by letter is what is wanted)
