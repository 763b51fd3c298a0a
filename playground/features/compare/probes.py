"""A Probe: a question, and the messages that hold its answer. Their files, and the invented examples."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files

from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import well_formed
from playground.text.decoding import decode_text
from playground.transcripts import Transcript, broken_json, read_transcripts, sheet

MAX_PROBES = 1000
MAX_BYTES = 5_000_000
MAX_CHARACTERS = 5000
FIELDS = ("question", "evidence", "answer", "outdated", "conversation")
_SHAPE = 'Probes are a JSON list of {"question": "…", "evidence": [3, 17]}, or a CSV with those two columns.'
_BETWEEN_NUMBERS = re.compile(r"[\s,;|\[\]]+")
_JSON_OPENING = re.compile(r'^[ \t]*+(?:\[\s*+)?\{\s*+"', re.MULTILINE)
_FENCED = re.compile(r"(\s*+)```[^\n]*+(.*)```", re.DOTALL)
_NUMBER = re.compile(r"[0-9]{1,9}(?:\.0)?")


@dataclass(frozen=True, slots=True)
class Probe:
    question: str
    evidence: tuple[int, ...]
    """Positions, from 0, of the messages that must all be sent."""
    answer: str = ""
    """The words that a right answer holds."""
    outdated: tuple[int, ...] = ()
    """Positions of the messages that give a value which the evidence corrects."""


Entry = tuple[str, Mapping[str, object]]
"""A probe's name in errors, and its fields as they were written."""


def read_probes(
    data: bytes, lengths: Mapping[int, int], left_out: Callable[[int], None] | None = None
) -> dict[int, tuple[Probe, ...]]:
    """Probes by conversation. `lengths` gives the messages in each, by its number in its file."""
    if len(data) > MAX_BYTES:
        raise InputError(f"A file of probes is at most {MAX_BYTES // 10**6} MB. Is this the transcript?")
    text = decode_text(data).rstrip()
    if fenced := _FENCED.fullmatch(text):  # As a model hands them over. Lines keep their numbers.
        text = fenced[1] + fenced[2]
    entries = _json_entries(text) if text.lstrip().startswith(("[", "{")) else _csv_entries(text)
    return probes_in(entries, lengths, left_out)


def probes_in(
    entries: Iterable[Entry], lengths: Mapping[int, int], left_out: Callable[[int], None] | None = None
) -> dict[int, tuple[Probe, ...]]:
    """Skips blank entries, and those for a conversation not in `lengths`, whose number `left_out` gets."""
    found: dict[int, list[Probe]] = {number: [] for number in lengths}
    for place, written in entries:
        if all(value is None or not str(value).strip() for value in written.values()):
            continue
        fields = {str(name).strip().lower(): value for name, value in written.items()}
        named = _numbers(place, "conversation", fields.get("conversation"))
        if len(named) > 1 or (not named and len(lengths) > 1):
            raise InputError(
                f"{place} must name the one conversation that it is about. "
                'Give it "conversation": N, or compare one alone: on the command line, --conversation N.'
            )
        number = named[0] if named else next(iter(lengths))
        if number in found:
            found[number].append(_probe(place, fields, lengths[number]))
            if len(found[number]) > MAX_PROBES:
                raise InputError(f"A conversation can have at most {MAX_PROBES:,} probes. Remove some.")
        elif left_out:
            left_out(number)
    return {number: tuple(probes) for number, probes in found.items()}


def write_probes(probes: Mapping[int, Iterable[Probe]]) -> str:
    """From probes by conversation, as `read_probes` gives them."""

    def entry(number: int, probe: Probe) -> str:
        fields = {
            "question": probe.question,
            "evidence": [at + 1 for at in probe.evidence],
            "answer": probe.answer,
            "outdated": [at + 1 for at in probe.outdated],
            "conversation": number if len(probes) > 1 else 0,
        }
        return json.dumps({name: value for name, value in fields.items() if value}, ensure_ascii=False)

    lines = (f"  {entry(number, probe)}" for number, each in probes.items() for probe in each)
    return "[\n" + ",\n".join(lines) + "\n]\n"


@dataclass(frozen=True, slots=True)
class SavedProbes:
    """A user's probes, in a form that can follow their messages through later edits."""

    probes: tuple[Probe, ...]
    ids: dict[int, str]
    """Of the messages that they name, by the position that each then had."""

    @classmethod
    def of(cls, probes: Sequence[Probe], conversation: Conversation) -> "SavedProbes":
        named = {at for probe in probes for at in (*probe.evidence, *probe.outdated)}
        return cls(tuple(probes), {at: conversation[at].id for at in named})

    def moved_to(self, conversation: Conversation) -> tuple[Probe, ...]:
        """For a later version of their conversation, but for those whose evidence is deleted."""
        now = {at: conversation.position(id) for at, id in self.ids.items()}

        def follow(positions: tuple[int, ...]) -> tuple[int, ...]:
            return tuple(sorted(place for at in positions if (place := now.get(at)) is not None))

        return tuple(
            replace(probe, evidence=evidence, outdated=follow(probe.outdated))
            for probe in self.probes
            if len(evidence := follow(probe.evidence)) == len(probe.evidence)
        )


def _probe(place: str, fields: Mapping[str, object], length: int) -> Probe:
    question, answer = (_text(place, name, fields.get(name)) for name in ("question", "answer"))
    evidence, outdated = (_numbers(place, name, fields.get(name)) for name in ("evidence", "outdated"))
    if not question:
        raise InputError(f"{place} has no question. Give it one, or remove it.")
    if not evidence:
        raise InputError(f"{place} has no evidence. List the numbers of the messages that answer it, from 1.")
    for number in (*evidence, *outdated):
        if not 1 <= number <= length:
            raise InputError(
                f"{place} names message {number}, but the messages are numbered from 1 to {length:,}."
            )
    return Probe(question, tuple(n - 1 for n in evidence), answer, tuple(n - 1 for n in outdated))


def _text(place: str, name: str, value: object) -> str:
    if isinstance(value, dict | list):
        raise InputError(f"{place}: its {name} must be text.")
    text = "" if value is None else well_formed(str(value)).strip()
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{place}: its {name} is over {MAX_CHARACTERS:,} characters. Shorten it.")
    return text


def _numbers(place: str, name: str, value: object) -> list[int]:
    written = (
        value if isinstance(value, list) else _BETWEEN_NUMBERS.split("" if value is None else str(value))
    )
    pieces = [piece for each in written if (piece := str(each).strip())]
    for piece in pieces:
        if not _NUMBER.fullmatch(piece):
            raise InputError(f"{place}: {piece[:40]!r} in its {name} is not a whole number from 1.")
    return sorted({int(float(piece)) for piece in pieces})


def _json_entries(text: str) -> Iterator[Entry]:
    try:
        listed = json.loads(text)
    except json.JSONDecodeError as error:
        fault = broken_json(error, name="The probes' JSON")
        raise InputError(f"{fault} {_SHAPE}") from None
    except (ValueError, RecursionError):
        raise InputError(f"The probes' JSON cannot be read. {_SHAPE}") from None
    if isinstance(listed, dict):
        listed = listed.get("probes", [listed])
    if not isinstance(listed, list):
        raise InputError(_SHAPE)
    for number, entry in enumerate(listed, 1):
        if not isinstance(entry, dict):
            raise InputError(f"Probe {number} is not an object. {_SHAPE}")
        yield f"Probe {number}", entry


def _csv_entries(text: str) -> Iterator[Entry]:
    lines, needed = sheet.lines_of(text), ("question", "evidence")
    for at, line in sheet.opening(lines):
        for layout in sheet.layouts(line, {name: name for name in FIELDS}):
            if all(name in layout.columns for name in needed):
                for number, cells in sheet.rows(lines, at + 1, layout, needed):
                    place = f"The probe on line {number}"
                    layout.check_width(cells, place)
                    yield place, {name: layout.cell(cells, name) for name in FIELDS}
                return
    if opening := _JSON_OPENING.search(text):
        line_number = text.count("\n", 0, opening.start()) + 1
        raise InputError(
            f"There is text above the probes' JSON, which starts at line {line_number:,}. "
            "JSON has no comments or titles, so remove it."
        )
    raise InputError(f"No header names the columns question and evidence. {_SHAPE}")


EXAMPLES = {
    "agent": "An agent fixes a bug",
    "planning": "Long planning, with corrected facts",
    "support": "Customer support",
    "coding": "Coding with tools",
}


@cache
def example(name: str) -> tuple[Transcript, tuple[Probe, ...]]:
    folder = files("playground").joinpath("data/examples")
    transcript = read_transcripts(folder.joinpath(f"{name}.json").read_bytes()).pick()
    probes = read_probes(
        folder.joinpath(f"{name}-probes.json").read_bytes(), {1: len(transcript.conversation)}
    )
    return replace(transcript, title=EXAMPLES[name]), probes[1]
