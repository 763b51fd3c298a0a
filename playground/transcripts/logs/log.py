"""A Log gathers what the readers find in any number of files. A Reader knows one format."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import ClassVar

from playground.core.errors import InputError, Notice
from playground.core.message import well_formed
from playground.text.loose_json import Json, as_object, label
from playground.text.secrets import mask_secrets
from playground.transcripts.limits import TOO_DEEP
from playground.transcripts.logs.builder import TranscriptBuilder
from playground.transcripts.logs.grouping import group
from playground.transcripts.logs.linking import Exchange
from playground.transcripts.logs.pool import Pool
from playground.transcripts.transcript import Transcript

NO_CAUSE = "The log gives no cause."
"""The error of a call that is only marked as failed."""


@dataclass(frozen=True, slots=True)
class Place:
    file: str
    spot: str = ""
    """Such as "line 7"."""

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.file, self.spot)))

    def within(self, spot: str) -> "Place":
        return Place(self.file, ", ".join(filter(None, (self.spot, spot))))


class Log:
    def __init__(self, seen: set[int] | None = None) -> None:
        """`seen` is given where only totals are wanted, and is shared by the Logs of one folder."""
        self.only_totals = seen is not None
        self.pool = Pool()
        self.builders: list[TranscriptBuilder] = []
        self.exchanges: list[Exchange] = []
        self.notices: list[Notice] = []
        self._seen = set() if seen is None else seen

    def is_new(self, *identity: Hashable) -> bool:
        """False if it was met before, in this file or another."""
        known = (key := hash(identity)) in self._seen
        self._seen.add(key)
        return not known

    def add(self, exchange: Exchange) -> None:
        """Test servers give every reply one id, so a repeat must match in more than that."""
        call, sent = exchange.call, exchange.sent
        reply_id = "" if exchange.is_captured else exchange.reply_id
        mark = reply_id or (call.at and (call.at, call.seconds, call.error, exchange.user))
        tokens = (call.usage.input, call.usage.output)
        ending = (len(sent), (sent and sent[-1].key) or 0, exchange.reply and exchange.reply.key)
        if not mark or self.is_new(mark, tokens, ending):
            self.exchanges.append(exchange)

    def skip(self, place: Place, cause: str) -> None:
        where = str(place) if place.file else place.spot.capitalize() or "Part of the log"
        self.notices.append(Notice(well_formed(f"{where} was skipped. {mask_secrets(cause)}"), "skipped"))

    def pass_over(self, record: Json, place: Place) -> None:
        """For a kind of line that we do not know. It is missed only if it holds a message or usage."""
        holders = (record, as_object(record.get("payload")))
        is_missed = any(isinstance(each.get(key), dict) for each in holders for key in ("message", "usage"))
        if is_missed and self.is_new("unknown", place.file, kind := label(record, "type")[:40]):
            self.skip(place, f"Its type, {kind!r}, is not one that we know. So were any more of that type.")

    @contextmanager
    def skipping(self, place: Place) -> Iterator[None]:
        """What is wrong with one record costs only that record."""
        try:
            yield
        except InputError as error:
            self.skip(place, str(error))
        except RecursionError:
            self.skip(place, TOO_DEEP)
        while self.pool.faults:
            self.skip(place.within("a part of the request"), self.pool.faults.pop(0))

    def transcripts(self) -> list[Transcript]:
        """Subagents come right after their parent."""
        builders = [builder for builder in (*self.builders, *group(self.exchanges)) if builder.calls]
        keyed = {builder.key: builder for builder in reversed(builders) if builder.key}
        children: dict[TranscriptBuilder | None, list[TranscriptBuilder]] = defaultdict(list)
        for builder in builders:
            children[keyed.get(builder.parent)].append(builder)
        positions: dict[TranscriptBuilder, int] = {}
        found: list[Transcript] = []
        waiting = [*children[None], *builders][::-1]  # Those that name each other as parent come last.
        while waiting:
            if (builder := waiting.pop()) in positions:
                continue
            parent = positions.get(keyed[builder.parent]) if builder.parent in keyed else None
            found.append(builder.built(parent))
            positions[builder] = len(found)
            waiting += sorted(children[builder], key=lambda child: child.calls[0].at)[::-1]
        return found


class Reader(ABC):
    """One is made for all the files of its format, so that it can join what they hold."""

    NAME: ClassVar[str]
    LABEL: ClassVar[str]
    BILLED: ClassVar[tuple[bytes, ...]] = ()
    """If it can give totals from only the lines that hold one of these, it reads a folder faster."""

    def __init__(self, log: Log) -> None:
        self.log = log

    @staticmethod
    @abstractmethod
    def recognises(record: Json) -> bool:
        """Whether a file with this among its first records is in this format."""

    @abstractmethod
    def add(self, record: Json, place: Place) -> None:
        """Takes one line, or one entry of a list, or a whole document. Raises InputError to skip it."""

    def finish(self) -> None:  # noqa: B027
        """Called after the last file, for a format whose records make sense only together."""
