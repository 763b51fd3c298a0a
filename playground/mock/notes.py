"""Extractive summaries and lists of facts: the speakers' own sentences, in the order they were said."""

from collections.abc import Callable, Sequence

from playground.mock.answers import distinct
from playground.mock.reading import Quotable, Sentence, note_sentences, sentences_of
from playground.mock.text import pattern
from playground.mock.wording import Wording
from playground.text.facts import stated_facts
from playground.text.framing import FramedBlock, unquote
from playground.text.words import is_chinese

MAX_LINES = 200
NO_FACTS = "(none)"
_BINDING = pattern(r"\b(?:must|always|never|decided|agreed)\b|^(?:all|every) |必须|所有|一律|都要|决定")
_EXACT = pattern(
    r"\d|@|\b(?:mon|tues|wednes|thurs|fri|satur|sun)day|[一二三四五六七八九十两][月百千万岁点]|周[一二三四五六日]"
)
_NAMED = pattern(r" (?-i:[A-Z][a-z])")
_STANDING = 2
"""The weight from which a sentence is a lasting fact, and not just something said."""


def write_note(blocks: Sequence[FramedBlock], as_facts: bool, fits: Callable[[str], bool]) -> str:
    """The weightiest sentences that fit. A correction is listed after what it corrects."""
    so_far = [
        each for block in blocks if block.tag in ("summary", "facts") for each in note_sentences(block.text)
    ]
    quoted = (pair for block in blocks if block.tag.startswith("messages_to") for pair in unquote(block.text))
    new = [each for role, text in quoted for each in sentences_of(role, text.partition("[calls ")[0])]
    said = [
        line.sentence
        for line in distinct(Quotable(0, each) for each in so_far + new if each.text != NO_FACTS)
    ]
    weights: dict[int, float] = {}
    for at, sentence in enumerate(said):
        weight = _weight(sentence)
        # Whatever is in a list of facts stays while there is room, since someone may have typed it there.
        if (weight >= _STANDING or sentence in so_far) if as_facts else weight:
            weights[at] = weight
    heading = (
        [] if as_facts else [Wording(is_chinese(" ".join(s.text[:40] for s in said[:10]))).say("heading")]
    )
    chosen: list[int] = []
    text = ""
    # Of equals, a list keeps the newer and a summary the older, which is the less likely to be said again.
    for at in sorted(weights, key=lambda at: (-weights[at], -at if as_facts else at))[:MAX_LINES]:
        longer = sorted([*chosen, at])
        if fits(attempt := "\n".join([*heading, *(_listed(said[each]) for each in longer)])):
            chosen, text = longer, attempt
    return text or "\n".join([*heading, NO_FACTS])


def _weight(sentence: Sentence) -> float:
    """Corrections count most, then stated facts and rules, then numbers and names. The user comes first."""
    text = sentence.text
    if sentence.corrects:
        return 7 if sentence.topics else 0
    if sentence.asks or sentence.speaker == "system" or len(sentence.topics) < 2:
        return 0
    weight = 0.0
    if _EXACT.search(text):
        weight += 2
    if _NAMED.search(text):
        weight += 0.5
    if sentence.speaker != "user":
        return weight / 5
    if stated_facts(text) or sentence.is_a_rule or _BINDING.search(text):
        weight += 3
    return weight + 0.5


def _listed(sentence: Sentence) -> str:
    return (
        f"- {sentence.speaker}: {sentence.text}"
        if sentence.speaker in ("assistant", "tool")
        else f"- {sentence.text}"
    )
