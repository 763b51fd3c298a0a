"""What a format has to supply. Each is one file in formats/, and one line in a list there."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from playground.core.errors import InputError
from playground.core.notice import Notice
from playground.transcripts.transcript import Transcript

LINE_LOOKED_AT = 2_000
"""How much of a line a TextFormat is shown, to recognise it by."""


class NotATranscript(InputError):
    """No format knows it. In a zip, such a file is passed over in silence."""


@dataclass(frozen=True, slots=True)
class Candidate:
    """One conversation's place in a file. It is read apart, so that a broken one costs only itself."""

    format: str
    """Empty if it could not be told."""
    read: Callable[[], Transcript]
    title: str = ""
    place: str = ""
    """Such as "line 7", where the number of the conversation would not lead to it."""


Found = Candidate | Notice


@dataclass(frozen=True, slots=True)
class JsonFormat:
    """A conversation as one JSON object, whether it stands alone, in a list or on a line."""

    name: str
    label: str
    recognises: Callable[[dict[str, Any]], bool]
    read: Callable[[dict[str, Any]], Transcript]


@dataclass(frozen=True, slots=True)
class TextFormat:
    name: str
    label: str
    recognises: Callable[[str], bool]
    """Whether a line could be its first. The earliest line that any format recognises decides."""
    read: Callable[[str], Iterable[Found] | None]
    """None if the text as a whole is not in this format after all."""
