"""Chooses the sentences that bear on a question, by the words that they share with it."""

from collections import Counter
from collections.abc import Iterable, Sequence

from playground.mock.reading import Quotable, Sentence
from playground.mock.text import pattern
from playground.mock.topics import stems
from playground.text.questions import without_asking_words
from playground.text.words import count_words, has_chinese

MAX_MATCHES = 3
CLOSE_ENOUGH = 0.7
"""The share of the best score that another sentence needs, to be quoted beside the best."""
CORRECTION_REACH = 3
"""How many statements after a quoted one may be corrections of it."""
LEANS_BACK = pattern(
    r"\b(?:it|its|that|those|they|them|she|he|her|his|instead)\b|^not? |^(?:\w+ )?[!-~]*\d\S*$|[它他她]"
)
_A_ROLE_OR_RULE = pattern(r"^(?:you|keep|help|ask|answer|be|use|do|don't|never|always|if)\b|^[你请]")


def bearing_on(asked: frozenset[str], lines: Sequence[Quotable]) -> list[Quotable]:
    """In the order they were said. Questions and the system's rules are used only if nothing else matches."""
    lines = distinct(lines)
    matching = [line for line in lines if asked & line.sentence.topics]
    matching = [line for line in matching if not _is_aside(line.sentence)] or [
        line for line in matching if len(line.sentence.topics - asked) > 4 * (not line.sentence.tells)
    ]
    holders = Counter(topic for line in matching for topic in asked & line.sentence.topics)

    def score(line: Quotable) -> float:
        # A rare word counts for more, and a Chinese character is half a word.
        shared = sorted(asked & line.sentence.topics)
        return sum((1 + 1 / holders[topic]) / (1 + has_chinese(topic)) for topic in shared)

    least = max(min(1, len(asked) / 2), CLOSE_ENOUGH * max(map(score, matching), default=0))
    # Of equals it keeps the latest that was said, and the first passage, which the search ranked highest.
    passages = [line for line in matching if line.sentence.speaker == "passage"]
    ranked = [line for line in reversed(matching) if line.sentence.speaker != "passage"] + passages
    ranked.sort(key=score, reverse=True)
    best = [line for line in ranked if score(line) >= least][:MAX_MATCHES]
    return with_sequels(best, lines)


def with_sequels(chosen: Sequence[Quotable], lines: Sequence[Quotable]) -> list[Quotable]:
    """Adds what may change their meaning, such as "Double that." or "Sorry, I meant Thursday."."""
    found: list[Quotable] = []
    words: set[str] = set()
    since, last = CORRECTION_REACH, None
    for line in lines:
        sentence, near = line.sentence, since < CORRECTION_REACH
        # "I left Sony." takes up "I work at Sony.", and a Chinese character is half a word.
        takes_up = sum(1 / (1 + has_chinese(word)) for word in words & sentence.topics) >= 1
        follows = last is not None and last.speaker == sentence.speaker and not sentence.asks
        if (
            line in chosen
            or (sentence.corrects and (near or takes_up))
            or (follows and sentence.speaker == "user" and (takes_up or _leans_back(sentence)))
            or (follows and last and last.text == sentence.before and _leans_back(sentence))
        ):
            found.append(line)
            words |= stems(without_asking_words(sentence.text))
            since, last = 0, sentence
        elif not sentence.asks and (sentence.speaker != "assistant" or (last and last.speaker != "user")):
            since, last = since + 1, None
    sequels = [line for line in found if line not in chosen][-MAX_MATCHES:]
    return [line for line in found if line in chosen or line in sequels]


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


def _leans_back(sentence: Sentence) -> bool:
    return count_words(sentence.text) <= 10 and bool(LEANS_BACK.search(sentence.text))


def _is_aside(sentence: Sentence) -> bool:
    return sentence.asks or (sentence.speaker == "system" and bool(_A_ROLE_OR_RULE.match(sentence.text)))
