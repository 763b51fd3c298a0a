"""Tells which files are logs and in what format, and hands their records to its reader."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from playground.core.errors import InputError
from playground.transcripts.logs.formats import READERS
from playground.transcripts.logs.formats.requests import Requests, read_exchange
from playground.transcripts.logs.linking import LinkFinder
from playground.transcripts.logs.log import Log, Place, Reader
from playground.transcripts.logs.records import records
from playground.transcripts.sources import File, unpacked

Progress = Callable[[float], object]
"""Is told the share of the input that has been read, from 0 to 1."""

_LOOKED_AT = 50
"""A log may open with records that say nothing of its format."""


class _BareRequests:
    """Requests with no replies are a log if one goes on from another. Otherwise each is a conversation."""

    def __init__(self) -> None:
        self.are_a_log = False
        self._log, self._finder = Log(), LinkFinder()

    def look_at(self, found: Iterable[tuple[str, Any]]) -> bool:
        """Whether these records hold any request."""
        any_request = False
        for _, record in found:
            with suppress(InputError, RecursionError):
                read_exchange(record if isinstance(record, dict) else {}, Place(""), self._log)
            while self._log.exchanges:
                any_request, exchange = True, self._log.exchanges.pop()
                self.are_a_log = self.are_a_log or bool(self._finder.continued(exchange))
                self._finder.add(exchange, None)
            if any_request and self.are_a_log:
                break
        return any_request


class LogReading:
    def __init__(self) -> None:
        self.log = Log()
        self.taken: set[tuple[int, int]] = set()
        """The files that were logs: each one's position, and its position inside a zip."""
        self._readers: dict[type[Reader], Reader] = {}

    @property
    def format(self) -> str:
        return next((kind.NAME for kind in self._readers), "")

    def read_files(self, files: list[File], most_unzipped: int | None, on_progress: Progress) -> None:
        bare, undecided = _BareRequests(), set()
        for key, file, report in _with_progress(files, most_unzipped, on_progress):
            found = _records(file, report)
            kind, opening = _recognise(found)
            if kind:
                self.read(kind, file.name, chain(opening, found))
                self.taken.add(key)
            elif (len(opening) > 1 or file.name) and bare.look_at(chain(opening, found)):
                undecided.add(key)
        for key, file, report in _with_progress(files * bare.are_a_log, most_unzipped, on_progress):
            if key in undecided:
                self.read(Requests, file.name, _records(file, report))
                self.taken.add(key)
        for reader in self._readers.values():
            reader.finish()

    def read(self, kind: type[Reader], name: str, found: Iterable[tuple[str, Any]]) -> None:
        if kind not in self._readers:
            self._readers[kind] = kind(self.log)
        for spot, record in found:
            with self.log.skipping(place := Place(name, spot)):
                if isinstance(record, InputError):
                    raise record
                if not isinstance(record, dict):
                    raise InputError("It is not a JSON object.")
                self._readers[kind].add(record, place)


def _recognise(found: Iterator[tuple[str, Any]]) -> tuple[type[Reader] | None, list[tuple[str, Any]]]:
    """The reader, and the records that were taken to find it."""
    opening = []
    for spot, record in islice(found, _LOOKED_AT):
        opening.append((spot, record))
        with suppress(RecursionError):
            if isinstance(record, dict) and (
                kind := next((r for r in READERS if r.recognises(record)), None)
            ):
                return kind, opening
    return None, opening


def _records(file: File, report: Progress) -> Iterator[tuple[str, Any]]:
    size = file.size
    with file.open() as stream:
        for found in records(stream):
            yield found
            read = stream.tell()  # A file that is being written may have grown past `size`.
            report(read / size if read < size else 1)


def _with_progress(
    files: list[File], most_unzipped: int | None, on_progress: Progress
) -> Iterator[tuple[tuple[int, int], File, Progress]]:
    """Progress is told at most a hundred times, and never goes back."""
    sizes = [file.size for file in files]
    total, done, told = max(1, sum(sizes)), 0, 0

    def report(share: float) -> None:
        nonlocal told
        if (percent := int(100 * (done + share * size) / total)) > told:
            on_progress((told := percent) / 100)

    for position, (outer, size) in enumerate(zip(files, sizes, strict=True)):
        for inner, file in enumerate(unpacked(outer, most_unzipped)):
            yield (position, inner), file, report
        done += size
