"""`role-order`: an order of roles that the chosen provider or template refuses, moves or drops."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import dropwhile, pairwise

from playground.analysis.checks import edits
from playground.analysis.checks.subject import MOST_QUOTES, CheckedText, Subject, positions
from playground.analysis.finding import Finding, Fix
from playground.analysis.numbering import numbered
from playground.analysis.templates import Template, render
from playground.core.conversation import Conversation
from playground.core.model import PROVIDERS
from playground.text.secrets import mask_secrets


def provider_order(subject: Subject) -> Iterator[Finding]:
    protocol, label = subject.model.protocol, PROVIDERS[subject.model.provider].label
    if protocol not in ("anthropic", "gemini"):
        return
    turns = list(dropwhile(lambda entry: entry.message.is_instruction, subject.sent))
    if late := [entry for entry in turns if entry.role in ("system", "developer")]:
        yield _finding(
            f"{label} takes system text only before the conversation, not in {numbered(positions(late))}.",
            "It has to be moved or given another role before it is sent, so the model does not read it "
            "as it is written here.",
            late,
            _moving_up(late),
        )
    if protocol == "gemini":
        spoken = [entry for entry in turns if entry.role not in ("system", "developer")]
        if spoken and spoken[0].message.tool_calls:
            yield _finding(
                f"{label} refuses a tool call before any user turn: {numbered(positions(spoken[:1]))}.",
                "A call must follow a user turn or a tool result. Put the question that led to it first.",
                spoken[:1],
            )


def template_order(subject: Subject) -> Iterator[Finding]:
    if not subject.template or not subject.sent:
        return
    prompt = render(subject.template, [entry.message for entry in subject.sent])
    stray = [
        entry
        for index, entry in enumerate(subject.sent)
        if entry.role == "developer" or (index and entry.role == "system")
    ]
    if prompt.refusal:
        repeated = [
            entry for pair in pairwise(subject.sent) if pair[0].role == pair[1].role for entry in pair
        ]
        yield _finding(
            mask_secrets(prompt.refusal),
            "A server that uses this template answers with an error, and the model is never called.",
            stray or repeated,
            _if_it_helps(_moving_up(stray), subject, subject.template),
        )
        return
    lost = [subject.sent[at] for change in prompt.changes if change.lost for at in change.messages]
    if lost:
        yield _finding(
            f"The {subject.template.label} template drops some or all of {numbered(positions(lost))}.",
            "Nothing reports it: the request succeeds, and the model never reads that text.",
            lost,
            _if_it_helps(_moving_up(stray), subject, subject.template),
        )


def _finding(message: str, why: str, entries: Sequence[CheckedText], fix: Fix | None = None) -> Finding:
    quotes = tuple(dict.fromkeys(entry.quote() for entry in entries[:MOST_QUOTES]))
    return Finding("role-order", message, why, quotes, positions(entries), fix)


def _moving_up(entries: Sequence[CheckedText]) -> Fix:
    ids = {entry.message.id for entry in entries}
    return Fix(f"Move {numbered(positions(entries))} to the top", partial(edits.move_to_top, ids=ids))


def _if_it_helps(fix: Fix, subject: Subject, template: Template) -> Fix | None:
    """Many templates take only one system message, wherever a second stands."""
    prompt = render(template, list(fix.edit(Conversation(entry.message for entry in subject.sent))))
    return None if prompt.refusal or any(change.lost for change in prompt.changes) else fix
