"""From files to their Transcripts or their Trace: find the format, and read each conversation apart."""

import gc
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import Any

from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import check_size, well_formed
from playground.core.notice import Notice
from playground.core.trace import RecordedConversation, Trace
from playground.text.decoding import decode_text
from playground.transcripts.decoding import filled_lines
from playground.transcripts.format import LINE_LOOKED_AT, Candidate, Found, NotATranscript
from playground.transcripts.formats import TEXT_FORMATS
from playground.transcripts.limits import check_file_size
from playground.transcripts.logs.formats.requests import Requests
from playground.transcripts.logs.reading import LogReading, Progress
from playground.transcripts.recorded import as_recorded, as_transcript
from playground.transcripts.sources import File, Source, listed, unpacked
from playground.transcripts.transcript import Imported, Transcript

_OPENING_LINES = 200
_TITLE_LENGTH = 60
_FENCE = re.compile(r"\s*```[\w-]*(?=\r?\n)")
_NO_CALLS = "This log holds no call to a model."
_EXPECTED = (
    "Import a messages array, a request body or a curl command; fine-tuning JSONL or ShareGPT; "
    "a ChatGPT, Claude or Open WebUI export; an agent's log or trace; "
    "a CSV with role and content columns; "
    'or lines that start with "User:" and "Assistant:".'
)


def read_transcripts(data: bytes | str, name: str = "", most_unzipped: int | None = None) -> Imported:
    """Every conversation in a file or a paste, or InputError if none can be read.

    The format is told from the content. `name`, the file's, only titles a lone untitled conversation.
    `most_unzipped` lowers the limit on the bytes that a zip may hold.
    """
    if isinstance(data, str):
        check_file_size(len(data), b"")
        data = well_formed(data).encode()
    return read_files([(name, data)], most_unzipped)


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Nearly all that a read makes is kept, and the garbage collector would walk it again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def read_files(sources: Sequence[Source], most_unzipped: int | None = None) -> Imported:
    """As `read_transcripts`, for any number of files and folders together."""
    logs, others = _sorted_out(sources, most_unzipped, lambda _: None)
    recorded = (Candidate(logs.format, partial(as_transcript, each)) for each in logs.log.conversations())
    imported = _collect(chain(recorded, logs.log.skipped, map(Notice, logs.log.cautions), others))
    stem = _stem(sources) if imported.total == 1 else ""
    titled = (replace(t, title=_title(t.title, stem, t.conversation, t.number)) for t in imported.transcripts)
    return replace(imported, transcripts=tuple(titled))


@_without_collecting()
def read_trace(
    sources: Sequence[Source], most_unzipped: int | None = None, on_progress: Progress | None = None
) -> Trace:
    """The calls in any number of files and folders, or InputError if there are none.

    In a transcript that is not a log, each reply is taken as a call that was sent all that came before it.
    """
    logs, others = _sorted_out(sources, most_unzipped, on_progress or (lambda _: None))
    name, conversations, skipped = logs.format, logs.log.conversations(), logs.log.skipped
    found = list(others)
    if conversations and not any(isinstance(each, Candidate) for each in found):
        skipped += (each for each in found if isinstance(each, str))
    else:
        try:
            imported = _collect(chain(skipped, found))
        except InputError as error:
            if not conversations:
                raise
            skipped.append(str(error))
        else:
            name, skipped = name or imported.format, list(imported.skipped)
            conversations += filter(None, map(as_recorded, imported.transcripts))
    return _trace(name, conversations, skipped, _stem(sources))


def trace_of(records: Iterable[dict[str, Any]]) -> Trace:
    """The calls in the lines of a request log that are already parsed."""
    logs = LogReading()
    logs.read(Requests, "", ((f"line {line:,}", record) for line, record in enumerate(records, 1)))
    return _trace(Requests.NAME, logs.log.conversations(), logs.log.skipped, "")


def _trace(name: str, conversations: list[RecordedConversation], skipped: list[str], stem: str) -> Trace:
    if not conversations:
        raise InputError(" ".join([_NO_CALLS, *skipped[:3]]))
    titled = (
        replace(each, title=_title(each.title, stem * (len(conversations) == 1), each.messages, number))
        for number, each in enumerate(conversations, 1)
    )
    return Trace(name, tuple(titled), tuple(skipped))


def _sorted_out(
    sources: Sequence[Source], most_unzipped: int | None, on_progress: Progress
) -> tuple[LogReading, Iterator[Found]]:
    """The logs, which are read together, and what the other files hold."""
    files, logs = listed(sources), LogReading()
    logs.read_files(files, most_unzipped, on_progress)

    def others() -> Iterator[Found]:
        nothing = not (logs.log.exchanges or any(thread.calls for thread in logs.log.threads))
        for position, outer in enumerate(files):
            for inner, file in enumerate(unpacked(outer, most_unzipped)):
                for found in () if (position, inner) in logs.taken else _in_file(file):
                    nothing = False
                    yield found
        if nothing and logs.taken:
            raise InputError(" ".join([_NO_CALLS, *logs.log.skipped[:3]]))
        if nothing:
            kind = "folder" if any(isinstance(each, Path) and each.is_dir() for each in sources) else "zip"
            raise InputError(
                f"This {kind} holds no conversations.json, nor any other transcript. {_EXPECTED}"
            )

    return logs, others()


def _in_file(file: File) -> Iterator[Found]:
    if not file.name:
        yield from _in_text(decode_text(file.read()))
        return
    try:
        for found in _in_text(decode_text(file.read())):
            if isinstance(found, Candidate):
                yield replace(found, place=", ".join(filter(None, (file.name, found.place))))
            elif isinstance(found, Notice):
                yield Notice(f"{file.name}: {found.text}")
            else:
                yield f"{file.name}: {found}"
    except InputError as error:
        if file.was_chosen or not isinstance(error, NotATranscript):
            yield f"{file.name} was skipped. {error}"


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


def _collect(everything: Iterable[Found]) -> Imported:
    formats: list[str] = []
    transcripts: list[Transcript] = []
    skipped: list[str] = []
    unreadable: dict[int, str] = {}
    cautions: list[str] = []
    cause = ""
    for found in everything:
        if isinstance(found, Notice):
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


def _stem(sources: Sequence[Source]) -> str:
    names = [source if isinstance(source, Path) else source[0] for source in sources]
    return PurePath(names[0]).stem if len(names) == 1 else ""


def _title(given: str, stem: str, conversation: Conversation, number: int) -> str:
    """Agents open with tagged context in the user's name, which says nothing of the task."""
    asked = [message.text for message in conversation[:_OPENING_LINES] if message.role == "user"]
    text = next((text for text in asked if not text.startswith("<")), asked[0] if asked else "")
    opening = " ".join(text[: 4 * _TITLE_LENGTH].split())[:_TITLE_LENGTH]
    return well_formed(given.strip() or stem or opening or f"Conversation {number}")
