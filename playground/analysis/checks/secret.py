"""`secret`: a key, token or password in what is sent."""

from collections.abc import Iterator

from playground.analysis.checks.subject import MOST_QUOTES, Subject, positions
from playground.analysis.finding import Finding


def secret(subject: Subject) -> Iterator[Finding]:
    rules = [entry for entry in subject.system if entry.position is None]
    for group in (subject.sent, [*rules, *subject.files, *subject.tools]):
        entries = [entry for entry in group if entry.reading.secrets]
        if not entries:
            continue
        firsts = [(entry, entry.reading.secrets[0]) for entry in entries[:MOST_QUOTES]]
        others = f", and in {len(entries) - 1:,} more" if entries[1:] else ""
        yield Finding(
            "secret",
            f"There is what looks like {firsts[0][1][2]} in {entries[0].place}{others}.",
            "It goes to the provider and into logs with every call, and anyone who chats with the model can "
            "ask for it. Keep it in the code that runs your tools, and replace it if it was already sent.",
            tuple(entry.quote(max(0, start - 60), stop + 40) for entry, (start, stop, _) in firsts),
            positions(entries),
        )
