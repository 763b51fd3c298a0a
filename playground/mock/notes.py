"""Extractive summaries and lists of facts: the speakers' own clauses, with corrections applied."""

from collections.abc import Callable, Sequence

from playground.core.framing import Block, frame, unquote
from playground.core.message import Message
from playground.mock.concepts import PERSONAL
from playground.mock.facts import Fact, hear, settle
from playground.mock.text import capitalised, excerpt, is_chinese
from playground.mock.wording import Wording

MAX_LINES = 200
_WEIGHTY = PERSONAL | {"@budget", "@deadline", "@decide", "@use", "@trip", "@flight", "@order", "@meeting"}
_STANDING = 3
"""The weight from which a statement is a standing fact, and not just something said."""


def summarise(blocks: Sequence[Block], fits: Callable[[str], bool]) -> str:
    facts = _facts(blocks, "messages_to_summarise")
    wording = Wording(is_chinese(" ".join(fact.statement.text[:40] for fact in facts[:10])))
    heading = wording.say("summary")
    weighed = [(weight, fact) for fact in facts if (weight := _weight(fact)) > 0]
    return _best_that_fit(weighed, [heading], fits) or wording.join(heading, wording.say("empty summary"))


def list_facts(blocks: Sequence[Block], fits: Callable[[str], bool]) -> str:
    facts = [
        fact for fact in _facts(blocks, "messages_to_extract_facts_from") if fact.voice.speaker == "user"
    ]
    weighed = [(max(_weight(fact), _STANDING * bool(fact.voice.block)), fact) for fact in facts]
    return _best_that_fit([it for it in weighed if it[0] >= _STANDING], [], fits) or "(none)"


def _facts(blocks: Sequence[Block], tag: str) -> list[Fact]:
    so_far = [frame("summary", block.text) for block in blocks if block.tag in ("summary", "facts")]
    messages = [Message.of("user", text) for text in so_far]
    for role, text in (line for block in blocks if block.tag == tag for line in unquote(block.text)):
        if role in ("user", "assistant", "tool"):
            messages.append(Message.of(role, text.partition("[calls ")[0]))  # type: ignore[arg-type]
    return [
        fact
        for fact in settle(hear(messages))
        if fact.voice.speaker != "passage" and fact.statement.text != "(none)"
    ]


def _weight(fact: Fact) -> float:
    """Stated facts, rules and decisions count most, then names and numbers; the user's words come first."""
    statement = fact.statement
    binding = (
        statement.rule
        and len(statement.terms) >= 2
        or any(
            w in statement.text.lower()
            for w in ("must ", "all ", "always ", "never ", "必须", "都", "所有", "一律")
        )
    )
    weight = (
        2.0 * bool(statement.terms & _WEIGHTY and statement.topic)
        + 2.0 * (binding and len(statement.terms) >= 2)
        + 1.0 * bool(statement.topic or statement.rule)
        + 1.0 * bool(statement.values)
        + 1.0 * (statement.single and (bool(statement.values) or statement.person == 1))
        + 1.0 * (statement.person == 1 and bool(statement.values))
        + 2.0 * statement.elliptical
    )
    if fact.voice.speaker == "user":
        return weight if len(statement.terms) > 1 or statement.elliptical else 0
    return weight / 3 if statement.values or "@decide" in statement.terms else 0


def _best_that_fit(
    weighed: Sequence[tuple[float, Fact]], heading: list[str], fits: Callable[[str], bool]
) -> str:
    """The weightiest lines that fit, in the order they were said. Of equals, the older is kept."""
    lines = {_line(fact): (weight, at) for at, (weight, fact) in enumerate(weighed)}
    chosen: list[str] = []
    text = ""
    for line in sorted(lines, key=lambda line: (-lines[line][0], lines[line][1]))[:MAX_LINES]:
        longer = sorted([*chosen, line], key=lambda line: lines[line][1])
        if fits(attempt := "\n".join([*heading, *longer])):
            chosen, text = longer, attempt
    return text


def _line(fact: Fact) -> str:
    speaker = "" if fact.voice.speaker == "user" else f"{fact.voice.speaker}: "
    return f"- {speaker}{capitalised(excerpt(fact.statement.text))}"
