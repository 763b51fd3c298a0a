"""What typed text and Markdown have in common: code fences, and which "Name:" lines start a message.

Each side has one main name. Any other name is a speaker only if it takes a turn: somewhere it stands
between two messages of the other side. Where that leaves doubt, a Notice names the line.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from playground.core.errors import Notice
from playground.core.message import Role
from playground.transcripts.fields import SPEAKERS
from playground.transcripts.transcript import Found

_OTHER: dict[Role, Role] = {"user": "assistant", "assistant": "user"}
_PEOPLE = ("customer", "client", "agent", "support", "客户", "客戶", "顾客", "客服")
"""Less sure than "User", but surer than "Model" or "Q", which often open an ordinary line."""


class Label(NamedTuple):
    line: int
    """From 0."""
    name: str
    role: Role | None
    in_a_form: bool
    """It follows a line that ends in a colon, or stands beside another "Field: value" line."""

    @property
    def key(self) -> str:
        return self.name.lower()


def find_speakers(labels: list[Label]) -> tuple[list[Label], list[Notice]]:
    main = {role: name for role in _OTHER if (name := _main_name(labels, role))}
    sure = [
        label
        for label in labels
        if label.role in main
        and (label.key == main[label.role] or {label.key, main[label.role]} <= SPEAKERS.keys())
    ]
    gaps = list(_gaps(labels, sure))
    others = _turn_takers(labels, gaps, main)
    sure_lines = {label.line for label in sure}
    speakers: list[Label] = []
    cautions: dict[str, Notice] = {}

    def caution(label: Label, what: str) -> None:
        cautions.setdefault(label.key, Notice(f'Line {label.line + 1:,}: "{label.name}:" {what}'))

    begun = False
    for label in labels:
        if label.key in others:
            speakers.append(label._replace(role=others[label.key]))
            if label.role is None:
                caution(label, f"was read as the {others[label.key]}, since it takes turns with the other.")
        elif label.line in sure_lines:
            speakers.append(label)
        elif label.role not in _OTHER and label.key in SPEAKERS:
            if label.role == "tool" and speakers and speakers[-1].role == "user":
                caution(label, "was kept as text, since a tool's result cannot follow the user.")
            elif not begun or label.role == "tool":
                speakers.append(label)
            elif not label.in_a_form:
                speakers.append(label)
                caution(label, f"starts a {label.role} message. If it is only text, indent it four spaces.")
            else:
                caution(label, "was kept as text. If it starts a message, put a blank line around it.")
        elif begun and label.role in _OTHER and label.key in (*SPEAKERS, *_PEOPLE):
            caution(
                label, f'was kept as text. If it is the {label.role}, write "{main[label.role].title()}:".'
            )
        begun = begun or bool(speakers and speakers[-1].role in _OTHER)
    for missing, between, closed in _gaps(labels, speakers):
        alone = all(speaker.role != missing for speaker in speakers[:4])
        if between and (closed or (missing == "assistant" and (alone or not between[0].in_a_form))):
            caution(between[0], f'was kept as text. If it is the {missing}, write "{missing.title()}:".')
    return speakers, list(cautions.values())


def _main_name(labels: list[Label], role: Role) -> str:
    """The first that the role goes by, unless that is a heading or a field, such as "Customer: Acme"."""
    names = [label.key for label in labels if label.role == role]
    names = [name for name in names if name in SPEAKERS or name in _PEOPLE] or names
    plain = next((name for name in names if name in SPEAKERS), "")
    plain_partner = any(label.role == _OTHER[role] and label.key in SPEAKERS for label in labels)
    partner = any(label.role == _OTHER[role] for label in labels)
    if plain and names.count(names[0]) == 1 and (plain_partner or not partner):
        return plain
    return next(iter(names), "")


def _gaps(labels: list[Label], speakers: list[Label]) -> Iterator[tuple[Role, list[Label], bool]]:
    """Where a turn is missing: whose, the labels there, and whether the other side speaks again after."""
    position = {label.line: at for at, label in enumerate(labels)}
    for speaker, following in pairwise([*speakers, None]):
        if speaker and speaker.role in _OTHER and (following is None or following.role == speaker.role):
            end = position[following.line] if following else len(labels)
            yield _OTHER[speaker.role], labels[position[speaker.line] + 1 : end], following is not None


def _turn_takers(
    labels: list[Label], gaps: list[tuple[Role, list[Label], bool]], main: dict[Role, str]
) -> dict[str, Role]:
    uses = Counter(label.key for label in labels)
    takers: dict[str, Role] = {}
    for missing, between, closed in gaps:
        for label in between:
            if label.role == missing:
                takes = closed or (label.key in (*SPEAKERS, *_PEOPLE) and not label.in_a_form)
            else:
                stranger = label.role is None and missing not in main and len(between) == 1
                takes = stranger and closed and uses[label.key] > 1
            if takes:
                takers.setdefault(label.key, missing)
                break
    return takers


_MARK = re.compile(r"(`{3,}+|~{3,}+)([^`]*+)")


def fenced_lines(lines: Iterable[str]) -> set[int]:
    """A fence that is never closed holds nothing, or one stray mark would swallow every later message."""
    inside: set[int] = set()
    opened, fence = 0, ""
    for number, line in enumerate(lines):
        if not (mark := _MARK.fullmatch(line.strip())) or not mark[1].startswith(fence):
            continue
        if fence and not mark[2]:
            inside.update(range(opened + 1, number))
            fence = ""
        else:
            opened, fence = number, mark[1]
    return inside


_LONGEST_TITLE = 200


def read_preamble(text: str) -> tuple[str, list[Found]]:
    """Its first line as a title, and a remark unless it was plainly nothing more than that."""
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    if not lines:
        return "", []
    title = lines[0].lstrip("#").strip()[:_LONGEST_TITLE]
    if len(lines) == 1 and lines[0].startswith("#"):
        return title, []
    remark = (
        "The text above the first speaker is not a message, so its first line became the title. "
        'If it is a system prompt, put "System:" before it.'
    )
    return title, [Notice(remark, "note" if len(" ".join(lines)) <= _LONGEST_TITLE else "skipped")]
