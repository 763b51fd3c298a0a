"""From a file's bytes to its Transcripts: unzip, find the format, and read each conversation apart."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import PurePath

from playground.core.errors import InputError
from playground.core.message import check_size, well_formed
from playground.text.decoding import decode_text
from playground.transcripts.archive import unzip
from playground.transcripts.decoding import filled_lines
from playground.transcripts.format import LINE_LOOKED_AT, Candidate, Caution, Found, NotATranscript
from playground.transcripts.formats import TEXT_FORMATS
from playground.transcripts.limits import check_file_size, is_zip
from playground.transcripts.transcript import Imported, Transcript

_OPENING_LINES = 200
_TITLE_LENGTH = 60
_FENCE = re.compile(r"\s*```[\w-]*(?=\r?\n)")
_EXPECTED = (
    "Import a messages array, a request body or a curl command; fine-tuning JSONL or ShareGPT; "
    "a ChatGPT, Claude or Open WebUI export; a CSV with role and content columns; "
    'or lines that start with "User:" and "Assistant:".'
)


def read_transcripts(data: bytes | str, name: str = "", most_unzipped: int | None = None) -> Imported:
    """Every conversation in a file or a paste, or InputError if none can be read.

    The format is told from the content. `name`, the file's, only titles a lone untitled conversation.
    `most_unzipped` lowers the limit on the bytes that a zip may hold.
    """
    check_file_size(len(data), data[:4] if isinstance(data, bytes) else b"")
    if isinstance(data, str):
        imported = _collect(_in_text(data))
    else:
        imported = _collect(_in_zip(data, most_unzipped) if is_zip(data) else _in_text(decode_text(data)))
    stem = PurePath(name).stem if imported.total == 1 else ""
    return replace(imported, transcripts=tuple(_titled(each, stem) for each in imported.transcripts))


def _in_text(text: str) -> Iterable[Found]:
    text = _unfenced(text.lstrip("\ufeff"))
    lines = [line[:LINE_LOOKED_AT] for _, line in islice(filled_lines(text), _OPENING_LINES)]
    if not lines:
        raise NotATranscript(f"This is empty. {_EXPECTED}")
    candidates = list(TEXT_FORMATS)
    for line in lines:
        for candidate in [each for each in candidates if each.recognises(line)]:
            if (found := candidate.read(text)) is not None:
                return found
            candidates.remove(candidate)
    # The text is not quoted: it could be a command with a key in it.
    raise NotATranscript(f"This is not a transcript: no line near its start opens one. {_EXPECTED}")


def _unfenced(text: str) -> str:
    """A paste from a chat or a README may still be in its code fence. Lines keep their numbers."""
    if (fence := _FENCE.match(text)) and (bare := text.rstrip()).endswith("\n```"):
        return "\n" * fence[0].count("\n") + bare[fence.end() : -3]
    return text


def _in_zip(data: bytes, most_bytes: int | None) -> Iterator[Found]:
    nothing = True
    for name, content in unzip(data, most_bytes):
        try:
            for found in _in_text(decode_text(content)):
                nothing = False
                if isinstance(found, Candidate):
                    yield replace(found, place=", ".join(filter(None, (name, found.place))))
                elif isinstance(found, Caution):
                    yield Caution(f"{name}: {found.text}")
                else:
                    yield f"{name}: {found}"
        except NotATranscript:
            continue
        except InputError as error:
            nothing = False
            yield f"{name} was skipped. {error}"
    if nothing:
        raise InputError(f"This zip holds no conversations.json, nor any other transcript. {_EXPECTED}")


def _collect(everything: Iterable[Found]) -> Imported:
    formats: list[str] = []
    transcripts: list[Transcript] = []
    skipped: list[str] = []
    unreadable: dict[int, str] = {}
    cautions: list[str] = []
    cause = ""
    for found in everything:
        if isinstance(found, Caution):
            cautions.append(well_formed(found.text))
            continue
        if isinstance(found, str):
            skipped.append(found)
            continue
        number = len(transcripts) + len(unreadable) + 1
        try:
            transcript = _checked(found.read())
        except InputError as error:
            cause = str(error)
            title = well_formed(found.title[:_TITLE_LENGTH])
            about = ", ".join(filter(None, (title and f'"{title}"', found.place)))
            unreadable[number] = f"Conversation {number}{about and f' ({about})'} was skipped. {cause}"
            skipped.append(unreadable[number])
        else:
            formats.append(found.format)
            transcripts.append(replace(transcript, title=transcript.title or found.title, number=number))
    if transcripts:
        return Imported(formats[0], tuple(transcripts), tuple(skipped), unreadable, tuple(cautions))
    if len(unreadable) == len(skipped) == 1:
        raise InputError(cause)
    raise InputError(" ".join(["No conversation could be read.", *skipped[:3]]))


def _checked(transcript: Transcript) -> Transcript:
    # Our own export of a conversation not yet begun still has a setup to offer.
    if transcript.setup is None and not any(
        message.text.strip() or message.tool_calls for message in transcript.conversation
    ):
        raise InputError("The conversation has no messages, or only blank ones.")
    for number, message in enumerate(transcript.conversation, 1):
        try:
            check_size(message.text)
        except InputError as error:
            raise InputError(f"Message {number}: {error}") from None
    return transcript


def _titled(transcript: Transcript, stem: str) -> Transcript:
    asked = next((message.text for message in transcript.conversation if message.role == "user"), "")
    opening = " ".join(asked[: 4 * _TITLE_LENGTH].split())[:_TITLE_LENGTH]
    title = transcript.title.strip() or stem or opening or f"Conversation {transcript.number}"
    return replace(transcript, title=well_formed(title))
