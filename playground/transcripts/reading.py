"""The one reader: from files to their Transcripts.

Each file is read as JSON records. If a log's reader knows one of the first, it takes them all, and the logs
of all the files are joined. Other sound JSON goes to the JSON formats as it was parsed. Only what is left is
read as text.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from playground.core.conversation import Conversation
from playground.core.errors import InputError, Notice
from playground.core.job import Progress, quietly
from playground.core.message import well_formed
from playground.text.decoding import decode_text
from playground.text.wording import whole_words
from playground.transcripts.decoding import filled_lines
from playground.transcripts.formats import (
    GENERAL_LOGS,
    JSON_FORMATS,
    LOG_FORMATS,
    TEXT_FORMATS,
    export,
    unread,
)
from playground.transcripts.formats.requests import Requests, read_exchange
from playground.transcripts.limits import check_file_size, check_total_size, is_zip
from playground.transcripts.logs.linking import LinkFinder
from playground.transcripts.logs.log import Log, Place, Reader
from playground.transcripts.logs.records import records, records_holding
from playground.transcripts.records import conversations_in
from playground.transcripts.sources import File, Source, listed, unpacked
from playground.transcripts.transcript import (
    LINE_LOOKED_AT,
    Candidate,
    Found,
    Imported,
    NotATranscript,
    Transcript,
)
from playground.wire.reading import linked

Record = tuple[str, Any]
"""A JSON value, or the InputError that stands for a broken one, with its place in its file."""

_LOOKED_AT = 50
"""A log may open with records that say nothing of its format."""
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


class _Other(NamedTuple):
    """A file that is no log so far. One with requests becomes a log if a later file goes on from it."""

    file: File
    records: list[Record]
    has_requests: bool


def read_transcripts(data: bytes | str, name: str = "", most_unzipped: int | None = None) -> Imported:
    """As `read_files`, for one file or a paste. Its `name` only titles a lone untitled conversation."""
    if isinstance(data, str):
        check_file_size(len(data), b"")
        data = well_formed(data).encode()
    return read_files([(name, data)], most_unzipped)


def read_files(
    sources: Sequence[Source], most_unzipped: int | None = None, progress: Progress = quietly
) -> Imported:
    """Every conversation in any number of files and folders, or InputError if none can be read.

    The format is told from the content. `most_unzipped` lowers the limit on the bytes that a zip may hold.
    """
    files = listed(sources)
    check_total_size(sum(file.size for file in files if not is_zip(file.read(4))))
    return _titled(_read(_with_progress(files, most_unzipped, progress), Log(), sources), _stem(sources))


def read_usage_alone(file: File, seen: set[int]) -> Imported:
    """For totals: its calls may lack their messages. `seen` keeps a call from being counted in two files."""

    def billed(each: File) -> Iterator[Record]:
        with each.open() as stream:
            _, kind = _opening(records(stream))
        with each.open() as stream:
            yield from (
                records_holding(stream, kind.BILLED, _LOOKED_AT) if kind and kind.BILLED else records(stream)
            )

    return _titled(_read(((each, billed(each)) for each in unpacked(file, None)), Log(seen), []), "")


def _read(files: Iterable[tuple[File, Iterator[Record]]], log: Log, sources: Sequence[Source]) -> Imported:
    logs, others = _Logs(log), list[_Other]()
    for file, found in files:
        try:
            opening, kind = _opening(found)
        except InputError as error:
            if not file.name:
                raise
            log.notices.append(Notice(f"{file.name} was skipped. {error}", "skipped"))
            continue
        if kind:
            logs.read(kind, file.name, chain(opening, found))
        elif not any(isinstance(record, dict | list) for _, record in opening):
            others.append(_Other(file, [], False))
        else:
            seen: list[Record] = []
            has_requests = (len(opening) > 1 or bool(file.name)) and logs.look_at(chain(opening, found), seen)
            if has_requests and logs.requests_go_on:
                for earlier in (each for each in others if each.has_requests):
                    logs.read(Requests, earlier.file.name, earlier.records)
                others = [each for each in others if not each.has_requests]
                logs.read(Requests, file.name, chain(seen, opening[len(seen) :], found))
            else:
                others.append(_Other(file, seen or opening, has_requests))
    if logs.readers:  # Agents keep notes and long outputs beside their logs.
        others = [each for each in others if each.records or each.file.was_chosen]
    return _collect(chain(logs.found(), _in_files(others)), _emptiness(sources, logs))


def read_requests(lines: Iterable[dict[str, Any]]) -> Imported:
    """The calls in the lines of a request log that are already parsed."""
    logs = _Logs(Log())
    logs.read(Requests, "", ((f"line {number:,}", line) for number, line in enumerate(lines, 1)))
    return _titled(_collect(logs.found(), _NO_CALLS), "")


class _Logs:
    """All the files that are logs, read together, since one may go on from another."""

    def __init__(self, log: Log) -> None:
        self.readers: dict[type[Reader], Reader] = {}
        self.requests_go_on = False
        """Requests with no replies are a log if one goes on from another, and else are conversations."""
        self._log, self._trial, self._finder = log, Log(), LinkFinder()

    def read(self, kind: type[Reader], name: str, found: Iterable[Record]) -> None:
        if kind not in self.readers:
            self.readers[kind] = kind(self._log)
        for spot, record in found:
            with self._log.skipping(place := Place(name, spot)):
                if isinstance(record, InputError):
                    raise record
                if not isinstance(record, dict):
                    raise InputError("It is not a JSON object.")
                self.readers[kind].add(record, place)

    def look_at(self, found: Iterable[Record], seen: list[Record]) -> bool:
        """Whether these records hold any request. It stops once they are known to be a log."""
        has_requests = False
        for spot, record in found:
            seen.append((spot, record))
            with suppress(InputError, RecursionError):
                read_exchange(record if isinstance(record, dict) else {}, Place(""), self._trial)
            while self._trial.exchanges:
                has_requests, exchange = True, self._trial.exchanges.pop()
                self.requests_go_on = self.requests_go_on or bool(self._finder.continued(exchange))
                self._finder.add(exchange, None)
            if has_requests and self.requests_go_on:
                break
        return has_requests

    def found(self) -> Iterator[Found]:
        for reader in self.readers.values():
            reader.finish()
        name = next((kind.NAME for kind in self.readers), "")
        for transcript in self._log.transcripts():
            yield Candidate(name, _just(transcript))
        yield from self._log.notices


def _just(transcript: Transcript) -> Callable[[], Transcript]:
    return lambda: transcript


def _opening(found: Iterator[Record]) -> tuple[list[Record], type[Reader] | None]:
    """The first records, and the reader that knows them. Raises InputError for a log that we do not read."""
    opening: list[Record] = []
    general = None
    for spot, record in islice(found, _LOOKED_AT):
        opening.append((spot, record))
        with suppress(RecursionError):
            kind = next(
                (each for each in LOG_FORMATS if isinstance(record, dict) and each.recognises(record)), None
            )
            if kind and kind not in GENERAL_LOGS and not general:
                return opening, kind
            general = general or kind
        if general is Requests:  # Its lines can be long, so no more of them are held.
            return opening, general
    objects = [record for _, record in opening if isinstance(record, dict)]
    with suppress(RecursionError):
        unread.check_records(objects)
        if general:
            unread.check_general(objects, general.recognises)
    return opening, general


def _with_progress(
    files: list[File], most_unzipped: int | None, progress: Progress
) -> Iterator[tuple[File, Iterator[Record]]]:
    """Each file with its records. Progress is told at most a hundred times, and never goes back."""
    sizes = [file.size for file in files]
    total, done, told = max(1, sum(sizes)), 0, 0

    def read(file: File, weight: int) -> Iterator[Record]:
        nonlocal told
        size = file.size
        with file.open() as stream:
            for record in records(stream):
                yield record
                share = min(1, stream.tell() / max(1, size))  # A file that is being written may have grown.
                if (percent := int(100 * (done + share * weight) / total)) > told:
                    progress("Reading", (told := percent) / 100)

    for outer, weight in zip(files, sizes, strict=True):
        for file in unpacked(outer, most_unzipped):
            yield file, read(file, weight)
        done += weight


def _in_files(files: list[_Other]) -> Iterator[Found]:
    """Each file's records are let go of once they have been read."""
    files.reverse()
    while files:
        file, parsed, _ = files.pop()
        try:
            for found in _in_json(parsed) or _in_text(decode_text(file.read())):
                if not file.name:
                    yield found
                elif isinstance(found, Candidate):
                    yield replace(found, place=", ".join(filter(None, (file.name, found.place))))
                else:
                    yield replace(found, text=f"{file.name}: {found.text}")
        except InputError as error:
            if not file.name:
                raise
            if file.was_chosen or not isinstance(error, NotATranscript):
                yield Notice(f"{file.name} was skipped. {error}", "skipped")


def _in_json(parsed: list[Record]) -> list[Found]:
    """Empty unless these are one list's entries, or one value to a line, and all of them sound."""
    if not parsed or not all(isinstance(value, dict | list) for _, value in parsed):
        return []
    if all(spot.startswith("entry") for spot, _ in parsed):
        values: list[tuple[int, Any]] = [(1, [value for _, value in parsed])]
    elif any("entry" in spot for spot, _ in parsed):
        return []
    else:
        values = [(int(re.sub(r"\D", "", spot) or 1), value) for spot, value in parsed]
    try:
        return conversations_in(values, JSON_FORMATS, export.entries)
    except NotATranscript:  # Such as Markdown in which every message is JSON.
        return []


def _in_text(text: str) -> Iterable[Found]:
    text = _unfenced(text.lstrip("\ufeff"))
    lines = [line[:LINE_LOOKED_AT] for _, line in islice(filled_lines(text), _OPENING_LINES)]
    if not lines:
        raise NotATranscript(f"This is empty. {_EXPECTED}")
    unread.check_text(lines[0])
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


def _emptiness(sources: Sequence[Source], logs: _Logs) -> str:
    """What to say if nothing at all is found."""
    if logs.readers:
        return _NO_CALLS
    kind = "folder" if any(isinstance(each, Path) and each.is_dir() for each in sources) else "zip"
    return f"This {kind} holds no conversations.json, nor any other transcript. {_EXPECTED}"


def _collect(everything: Iterable[Found], if_empty: str) -> Imported:
    formats: list[str] = []
    transcripts: list[Transcript] = []
    notices: list[Notice] = []
    unreadable: dict[int, str] = {}
    cause = ""
    for found in everything:
        if isinstance(found, Notice):
            notices.append(replace(found, text=well_formed(found.text)))
            continue
        number = len(transcripts) + len(unreadable) + 1
        try:
            transcript = found.read()
            if not transcript.calls:
                transcript = _paired(transcript.sendable())
        except InputError as error:
            cause = str(error)
            title = well_formed(whole_words(found.title, _TITLE_LENGTH))
            about = ", ".join(filter(None, (title and f'"{title}"', found.place)))
            unreadable[number] = f"Conversation {number}{about and f' ({about})'} was skipped. {cause}"
            notices.append(Notice(unreadable[number], "skipped"))
        else:
            formats.append(found.format)
            transcripts.append(
                replace(transcript, title=transcript.title or found.title, number=number, format=found.format)
            )
    if transcripts:
        return Imported(formats[0], tuple(transcripts), tuple(notices), unreadable)
    skipped = [notice.text for notice in notices if notice.kind in ("skipped", "uncounted")]
    if len(unreadable) == len(skipped) == 1:
        raise InputError(cause)
    opening = if_empty if if_empty == _NO_CALLS or not skipped else "No conversation could be read."
    raise InputError(" ".join([opening, *skipped[:3]]))


def _paired(transcript: Transcript) -> Transcript:
    """Gives a result with no id that of the call which it answers, as a log's are given on the way."""
    results = (message.tool_result for message in transcript.conversation)
    if transcript.setup or all(result.call_id for result in results if result):
        return transcript
    return replace(transcript, conversation=Conversation(linked(transcript.conversation)))


def _stem(sources: Sequence[Source]) -> str:
    names = [source[0] if isinstance(source, tuple) else source.name for source in sources]
    return PurePath(names[0]).stem if len(names) == 1 else ""


def _titled(imported: Imported, stem: str) -> Imported:
    def title(transcript: Transcript) -> str:
        """Agents open with tagged context in the user's name, which says nothing of the task."""
        asked = [each.text for each in transcript.conversation[:_OPENING_LINES] if each.role == "user"]
        text = next((text for text in asked if not text.startswith("<")), asked[0] if asked else "")
        opening = whole_words(" ".join(text[: 4 * _TITLE_LENGTH].split()), _TITLE_LENGTH)
        own = transcript.title.strip() or (stem if imported.total == 1 else "")
        return well_formed(own or opening or f"Conversation {transcript.number}")

    return replace(imported, transcripts=tuple(replace(t, title=title(t)) for t in imported.transcripts))
