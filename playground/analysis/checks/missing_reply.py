"""`missing-reply`: two user turns with no reply between them."""

from collections.abc import Iterator
from itertools import pairwise

from playground.analysis.checks import edits
from playground.analysis.checks.subject import MOST_QUOTES, Subject, positions
from playground.analysis.finding import Finding, Fix
from playground.analysis.numbering import numbered


def missing_reply(subject: Subject) -> Iterator[Finding]:
    turns = [entry for entry in subject.sent if entry.role not in ("system", "developer")]
    pairs = [(one, other) for one, other in pairwise(turns) if one.role == other.role == "user"]
    if not pairs:
        return
    involved = list({entry.position: entry for pair in pairs for entry in pair}.values())
    between = (subject.conversation[one.position : other.position] for one, other in pairs)
    hidden = {each.id for gap in between for each in gap if each.role in ("assistant", "tool")}

    if "assistant" in subject.setup.roles_off:
        cause, fix = " The assistant role is switched off.", None
    elif hidden:
        cause = " A reply between them is switched off."
        fix = Fix("Switch the reply back on", lambda chat: edits.switch(chat, hidden, True))
    else:
        cause, fix = "", None
    yield Finding(
        "missing-reply",
        f"User turns follow one another with no reply between: {numbered(positions(involved))}.{cause}",
        "A model knows what it said only if its replies are sent back. Without them it may answer old "
        "questions again, and some chat templates refuse the request.",
        tuple(entry.quote() for entry in involved[:MOST_QUOTES]),
        positions(involved),
        fix,
    )
