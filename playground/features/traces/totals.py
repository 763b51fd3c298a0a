"""The conversations in a folder with their totals, from usage alone. One file is held at a time."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path, PurePath

from playground.analysis.assumptions import Assumptions
from playground.analysis.recorded import billed
from playground.core.billing import Usage, dollars
from playground.core.errors import InputError, Notice
from playground.core.job import Progress, quietly
from playground.text.wording import counted
from playground.transcripts.fields import read_time
from playground.transcripts.reading import read_usage_alone
from playground.transcripts.sources import File, Source, listed

MOST_BROKEN_DOWN = 100_000_000
"""Bytes. Of a larger folder, only the conversations that are opened are broken down."""
ABOUT_ROWS = (
    "A subagent has a row of its own. A call that a resumed log repeats counts in only one row, but shows "
    "in both breakdowns."
)
_TAIL = 1 << 16
_TIME = re.compile(rb'"(?:timestamp|lastUpdated|created)": ?"?([0-9][^",}\r\n]{8,34})')


@dataclass(frozen=True, slots=True)
class ConversationTotals:
    file: File
    number: int
    """Within its file."""
    title: str
    last_call: float
    calls: int
    usage: Usage
    cost: Decimal | None
    """Of the calls that have a price."""

    @property
    def day(self) -> str:
        return date.fromtimestamp(self.last_call).isoformat() if self.last_call else ""


@dataclass(frozen=True, slots=True)
class Totals:
    conversations: list[ConversationTotals]
    notices: list[Notice]

    @property
    def calls(self) -> int:
        return sum(each.calls for each in self.conversations)

    @property
    def usage(self) -> Usage:
        return sum((each.usage for each in self.conversations), Usage())

    @property
    def cost(self) -> Decimal | None:
        known = [each.cost for each in self.conversations if each.cost is not None]
        return sum(known, Decimal(0)) if known else None

    @property
    def headline(self) -> str:
        made = f"{counted(self.calls, 'call')} in {counted(len(self.conversations), 'conversation')}"
        is_partial = any(notice.kind == "uncounted" for notice in self.notices)
        cost = (
            ""
            if self.cost is None
            else f" They cost {'at least ' if is_partial else ''}{dollars(self.cost)}."
        )
        return f"{made} sent {self.usage.input:,} tokens and got {self.usage.output:,}.{cost}"


def files_since(sources: Sequence[Source], since: float = 0) -> list[File]:
    """A parent's file comes before the folder of its subagents, which has the same name."""
    if not (files := listed(sources)):
        raise InputError("There is no log in that folder.")
    if since:
        times = list(map(_last_written, files))
        if max(times) < since:
            raise InputError(
                f"The newest log ends on {date.fromtimestamp(max(times))}. Give that date or an earlier one."
            )
        files = [file for file, at in zip(files, times, strict=True) if at >= since]
    return sorted(files, key=lambda file: PurePath(file.name.removesuffix(".jsonl")).parts)


def totals_of(files: Sequence[File], assumptions: Assumptions, progress: Progress = quietly) -> Totals:
    rows: list[ConversationTotals] = []
    notices: dict[Notice, None] = {}
    seen: set[int] = set()
    without_usage = 0
    for done, file in enumerate(files):
        progress("Reading", done / len(files))
        if not file.was_chosen and file.name.lower().endswith((".md", ".txt")):
            continue
        try:
            imported = read_usage_alone(file, seen)
        except InputError as error:
            if len(files) == 1:
                raise
            if " was skipped." in str(error):
                notices[Notice(str(error).removeprefix("No conversation could be read. "), "skipped")] = None
            continue
        notices |= dict.fromkeys(imported.notices)
        for transcript in imported.transcripts:
            ledger = billed(transcript, assumptions)
            notices |= dict.fromkeys(ledger.notices)
            without_usage += len(transcript.calls) - len(ledger.calls)
            if ledger.calls:
                last, count = max(call.at for call in ledger.calls), len(transcript.calls)
                title = ("Subagent: " if transcript.parent else "") + transcript.title
                rows.append(
                    ConversationTotals(
                        file, transcript.number, title, last, count, ledger.usage, ledger.known_cost
                    )
                )
    if not rows:
        causes = " ".join(each.text for each in list(notices)[:3])
        raise InputError(f"No call here has its usage recorded, so there are no totals. {causes}".strip())
    if without_usage:
        notices[Notice(f"Calls with no usage recorded are left out: {without_usage:,}.", "uncounted")] = None
    return Totals(rows, list(notices))


def _last_written(file: File) -> float:
    """Copying a file makes it look new, so the last time that it holds counts too."""
    with file.open() as stream:
        stream.seek(max(0, file.size - _TAIL))
        times = [
            at for found in _TIME.findall(stream.read()) if (at := read_time(found.decode(errors="replace")))
        ]
    changed = file.content.stat().st_mtime if isinstance(file.content, Path) else math.inf
    return min(changed, max(times, default=math.inf))
