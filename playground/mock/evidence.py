"""Chooses the sentences that bear on a question, by the words that they share with it."""

from collections import Counter
from collections.abc import Iterable, Sequence

from playground.mock.reading import Quotable, Sentence
from playground.mock.text import pattern
from playground.text.words import has_chinese

MAX_MATCHES = 3
CLOSE_ENOUGH = 0.7
"""The share of the best score that another sentence needs, to be quoted beside the best."""
CORRECTION_REACH = 3
"""How many statements after a quoted one may be corrections of it."""
_A_ROLE_OR_RULE = pattern(r"^(?:you|keep|help|ask|answer|be|use|do|don't|never|always|if)\b|^[你请]")


def bearing_on(asked: frozenset[str], lines: Sequence[Quotable]) -> list[Quotable]:
    """In the order they were said. Questions and the system's rules are used only if nothing else matches."""
    lines = distinct(lines)
    matching = [line for line in lines if asked & line.sentence.topics]
    matching = [line for line in matching if not _is_aside(line.sentence)] or [
        line for line in matching if len(line.sentence.topics - asked) > (0 if line.sentence.tells else 4)
    ]
    holders = Counter(topic for line in matching for topic in asked & line.sentence.topics)

    def score(line: Quotable) -> float:
        # A rare word counts for more, and a Chinese character is half a word.
        shared = sorted(asked & line.sentence.topics)
        return sum((1 + 1 / holders[topic]) / (2 if has_chinese(topic) else 1) for topic in shared)

    least = max(min(1, len(asked) / 2), CLOSE_ENOUGH * max(map(score, matching), default=0))
    # Of equals it keeps the latest that was said, and the first passage, which the search ranked highest.
    passages = [line for line in matching if line.sentence.speaker == "passage"]
    ranked = [line for line in reversed(matching) if line.sentence.speaker != "passage"] + passages
    ranked.sort(key=score, reverse=True)
    best = [line for line in ranked if score(line) >= least][:MAX_MATCHES]
    return with_corrections(best, lines)


def with_corrections(chosen: Sequence[Quotable], lines: Sequence[Quotable]) -> list[Quotable]:
    """Adds the corrections that soon follow them, such as "Sorry, I meant Thursday."."""
    found: list[Quotable] = []
    statements_since = CORRECTION_REACH
    for line in lines:
        if line in chosen or (line.sentence.corrects and statements_since < CORRECTION_REACH):
            found.append(line)
            statements_since = 0
        elif not line.sentence.asks and line.sentence.speaker != "assistant":
            statements_since += 1
    corrections = [line for line in found if line not in chosen][-MAX_MATCHES:]
    return [line for line in found if line in chosen or line in corrections]


def stated_by_the_user(lines: Sequence[Quotable]) -> list[Quotable]:
    own = (line for line in lines if line.sentence.speaker == "user" and not line.sentence.asks)
    return distinct(line for line in own if line.sentence.topics and not line.sentence.is_a_rule)


def distinct(lines: Iterable[Quotable]) -> list[Quotable]:
    """Each sentence once: where it was last said, or failing that where a reply last repeated it."""
    kept: dict[str, Quotable] = {}
    for line in lines:
        key = line.sentence.text.casefold()
        if (
            key not in kept
            or line.sentence.speaker != "assistant"
            or kept[key].sentence.speaker == "assistant"
        ):
            kept.pop(key, None)
            kept[key] = line
    return list(kept.values())


def _is_aside(sentence: Sentence) -> bool:
    return sentence.asks or (sentence.speaker == "system" and bool(_A_ROLE_OR_RULE.match(sentence.text)))
