"""How long work says where it has got to."""

from collections.abc import Callable

Progress = Callable[[str, float], object]
"""Told what is being done and its share done. It may raise, to stop the work."""


def quietly(doing: str, done: float) -> None:
    pass
