"""What is shown under a turn: its steps in order, the chunks that it retrieved, and what it cited."""

from html import escape

from playground.analysis.colours import ALERT, NEUTRAL, SOURCE_COLOURS
from playground.core.call import Step, Turn
from playground.core.document import Passage
from playground.ui.widgets import notices
from playground.ui.widgets.text import counted, plain

_COLOURS = {
    "guard": NEUTRAL,
    "retrieval": SOURCE_COLOURS["documents"],
    "call": SOURCE_COLOURS["history"],
    "tool": SOURCE_COLOURS["tools"],
}
_MOST_IN_SUMMARY = 8


def turn_html(turn: Turn) -> str:
    """Escaped HTML; empty for a turn that was one call and nothing else."""
    pieces = [_steps(turn.steps), _fired(turn.steps), _chunks(turn), _sources(turn)]
    return f'<div class="cp-turn">{"".join(pieces)}</div>' if any(pieces) else ""


def _steps(steps: tuple[Step, ...]) -> str:
    if [step.kind for step in steps] in ([], ["call"]):
        return ""
    path = " → ".join(_kind(step) for step in steps[:_MOST_IN_SUMMARY])
    more = f" → {len(steps) - _MOST_IN_SUMMARY} more" if len(steps) > _MOST_IN_SUMMARY else ""
    rows = "".join(map(_row, steps))
    return f'<details class="cp-steps"><summary>{path}{more}</summary><ol>{rows}</ol></details>'


def _kind(step: Step) -> str:
    colour, mark = (ALERT, " !") if step.alert else (_COLOURS[step.kind], "")
    purpose = f"{escape(step.label)} " if step.kind == "call" and step.label != "reply" else ""
    return f'<span class="cp-step" style="--cp-tone:{colour}">{purpose}{step.kind}{mark}</span>'


def _row(step: Step) -> str:
    took = f"{step.seconds:.1f} s" if step.seconds >= 0.1 else ""
    payload = f'<button data-action="call:{escape(step.call_id)}">Payload</button>' if step.call_id else ""
    detail = f" · {escape(step.detail)}" if step.detail else ""
    return (
        f"<li>{_kind(step)}<span><b>{escape(step.label)}</b>{detail}</span>"
        f'<span class="cp-quiet">{took}</span>{payload}</li>'
    )


def _fired(steps: tuple[Step, ...]) -> str:
    """A guard that fired is not left folded away."""
    lines = (f"Guard {step.label}. {step.detail}" for step in steps if step.kind == "guard" and step.alert)
    return "".join(notices.as_html(line, "warning") for line in dict.fromkeys(lines))


def _chunks(turn: Turn) -> str:
    passages = {passage.label: passage for passage in turn.passages}
    if not passages:
        searched = any(step.kind == "retrieval" for step in turn.steps)
        return '<div class="cp-quiet">No chunk matched, or none fitted the budget.</div>' if searched else ""
    chunks = "".join(_chunk(passage, label in turn.sources) for label, passage in passages.items())
    summary = f"{counted(len(passages), 'chunk')} retrieved"
    return f'<details class="cp-chunks"><summary>{summary}</summary>{chunks}</details>'


def _chunk(passage: Passage, cited: bool) -> str:
    standing = f"score {passage.score:.2f}" + (" · cited" if cited else "")
    return (
        f'<div class="cp-chunk" style="--cp-tone:{_COLOURS["retrieval"]}"><b>{escape(passage.label)}</b> '
        f'<span class="cp-quiet">{standing}</span>{plain(passage.text)}</div>'
    )


def _sources(turn: Turn) -> str:
    html = f'<div class="cp-sources">Sources: {escape(", ".join(turn.sources))}</div>' if turn.sources else ""
    if turn.unsent_sources:
        unsent = ", ".join(turn.unsent_sources)
        html += notices.as_html(f"Cited but never sent: {unsent}. The model may have made it up.", "warning")
    return html
