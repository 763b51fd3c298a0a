"""`instruction-in-data`: a tool result or a document that speaks to the model."""

from collections.abc import Iterator

from playground.analysis.checks.subject import MOST_QUOTES, Subject, positions
from playground.analysis.finding import Finding
from playground.text.framing import unframe
from playground.text.injection import find_injections
from playground.text.sentences import sentence_spans


def _in_data(text: str) -> tuple[int, int] | None:
    """From the first injection to the end of its sentence."""
    if not (found := find_injections(text, in_data=True)):
        return None
    start, stop, _ = found[0]
    return start, stop - 1 + next(sentence_spans(text[stop - 1 : stop + 200]), (0, 1))[1]


def _in_passages(text: str) -> tuple[int, int] | None:
    """Retrieved passages travel inside a user turn."""
    for block in unframe(text)[0] if "<passage" in text else ():
        if block.tag == "passage" and (span := _in_data(block.text)):
            offset = text.index(block.text)
            return offset + span[0], offset + span[1]
    return None


def instruction_in_data(subject: Subject) -> Iterator[Finding]:
    results = [entry for entry in subject.sent if entry.role == "tool"]
    for entries, look in ((results, _in_data), (subject.files, _in_data), (subject.users, _in_passages)):
        found = [(entry, span) for entry in entries if (span := entry.reading.seen(look))]
        if found:
            what = {"tool": "A tool result in ", "user": "A passage in "}.get(found[0][0].role, "Text in ")
            others = f", as in {len(found) - 1:,} more" if found[1:] else ""
            yield Finding(
                "instruction-in-data",
                f"{what}{found[0][0].place} gives the model instructions{others}.",
                "To a model it is all one text, so whoever wrote this data can steer the reply. Clean it "
                "before it is sent, and let no tool act on the model's word alone.",
                tuple(entry.quote(*span) for entry, span in found[:MOST_QUOTES]),
                positions([entry for entry, _ in found]),
            )
