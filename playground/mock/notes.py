"""Extractive summaries and lists of facts: the speakers' own clauses, with corrections applied."""

from collections.abc import Callable, Sequence

from playground.core.message import Message, Role
from playground.mock.concepts import PERSONAL
from playground.mock.facts import Fact, Heard, by_the_user, hear, settle
from playground.mock.text import capitalised, excerpt, is_chinese, pattern
from playground.mock.values import values
from playground.mock.wording import Wording
from playground.text.framing import Block, frame, unquote

MAX_LINES = 200
NO_FACTS = "(none)"
_ROLES: dict[str, Role] = {"user": "user", "assistant": "assistant", "tool": "tool"}
_BINDING = pattern(r"\b(?:must|always|never)\b|^(?:all|every) |必须|所有|一律|都要")
_WEIGHTY = PERSONAL | {"@budget", "@deadline", "@decide", "@use", "@trip", "@flight", "@order", "@meeting"}
_STANDING = 3
"""The weight from which a statement is a standing fact, and not just something said."""


def summarise(blocks: Sequence[Block], fits: Callable[[str], bool]) -> str:
    heard = _heard(blocks, "messages_to_summarise")
    others = [fact for fact in settle(heard) if fact.voice.speaker in ("assistant", "tool")]
    facts = sorted(by_the_user(heard) + others, key=lambda fact: fact.number)
    wording = Wording(is_chinese(" ".join(fact.statement.text[:40] for fact in facts[:10])))
    heading = wording.say("summary")
    # Of equals it keeps the older, which is the less likely to be said again.
    weighed = [((weight, -at), fact) for at, fact in enumerate(facts) if (weight := _weight(fact))]
    return _best_that_fit(weighed, [heading], fits) or wording.join(heading, wording.say("empty summary"))


def list_facts(blocks: Sequence[Block], fits: Callable[[str], bool]) -> str:
    """Whatever is in the list so far stays while there is room, since someone may have typed it there."""
    facts = by_the_user(_heard(blocks, "messages_to_extract_facts_from"))
    weighed = [
        ((weight, at), fact)
        for at, fact in enumerate(facts)
        if (weight := _weight(fact)) >= _STANDING or fact.voice.block or _is_exact(fact)
    ]
    return _best_that_fit(weighed, [], fits) or NO_FACTS


def _heard(blocks: Sequence[Block], tag: str) -> list[Heard]:
    so_far = (block.text for block in blocks if block.tag in ("summary", "facts"))
    messages = [Message.of("user", frame("summary", text)) for text in so_far if text.strip() != NO_FACTS]
    for role, text in (line for block in blocks if block.tag == tag for line in unquote(block.text)):
        if speaker := _ROLES.get(role):
            messages.append(Message.of(speaker, text.partition("[calls ")[0]))
    return hear(messages)


def _is_exact(fact: Fact) -> bool:
    """A number, a code or a date is worth keeping whatever the sentence around it."""
    statement = fact.statement
    return len(statement.terms) > 1 and any(value.kind != "proper" for value in values(statement.text))


def _weight(fact: Fact) -> float:
    """Stated facts, rules and decisions count most, then names and numbers; the user's words come first."""
    statement = fact.statement
    if fact.voice.speaker != "user" and not statement.values and "@decide" not in statement.terms:
        return 0
    if len(statement.terms) < 2 and not statement.elliptical:
        return 0
    own = statement.person == 1
    weight = (
        2 * bool(statement.terms & _WEIGHTY and statement.topic)
        + 2 * bool(statement.rule or _BINDING.search(statement.text))
        + 2 * statement.elliptical
        + bool(statement.topic or statement.rule)
        + (bool(statement.values) or _is_exact(fact)) * (1 + own)
        + (statement.single and (own or bool(statement.values)))
    )
    return weight if fact.voice.speaker == "user" else weight / 3


def _best_that_fit(
    weighed: Sequence[tuple[tuple[float, int], Fact]], heading: list[str], fits: Callable[[str], bool]
) -> str:
    """The weightiest lines that fit, in the order they were said."""
    lines = {_line(fact): (weight, at) for at, (weight, fact) in enumerate(weighed)}
    chosen: list[str] = []
    text = ""
    for line in sorted(lines, key=lambda line: lines[line][0], reverse=True)[:MAX_LINES]:
        longer = sorted([*chosen, line], key=lambda line: lines[line][1])
        if fits(attempt := "\n".join([*heading, *longer])):
            chosen, text = longer, attempt
    return text


def _line(fact: Fact) -> str:
    speaker = "" if fact.voice.speaker == "user" else f"{fact.voice.speaker}: "
    return f"- {speaker}{capitalised(excerpt(fact.statement.text))}"
