"""`competing-instructions`: two that cannot both be followed."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from playground.analysis.checks.subject import (
    CheckedText,
    Subject,
    general_sentences,
    own_instructions,
    positions,
)
from playground.analysis.finding import Finding
from playground.text.instructions import Instruction, find_instructions
from playground.text.requirements import Requirement

_ABOUT = {
    "length": "ask for different lengths",
    "language": "disagree about the language",
    "format": "disagree about the format",
    "case": "disagree about capital letters",
    "subject": "allow and forbid the same subject",
    "habit": "say to do and never to do the same thing",
}
_MOST_REQUIREMENTS = 200
"""Of one topic. Comparing every pair of more would be slow, and by then there is a finding anyway."""
_NAMES_A_CASE = re.compile(
    r"\b(?:for|about|regarding|during|after|before|then|first|of|\w+s who)\b(?! the rest| this conv| your)"
    r"|^(?!important|note|rule|remember)\w[\w ]{1,20}:|^(?:in|on|with|to) [^,]+,",
    re.IGNORECASE,
)
"""As in "Be brief about prices" or "Billing: be brief", which leave room for detail elsewhere."""


def _general_instructions(text: str) -> tuple[Instruction, ...]:
    general = set(general_sentences(text))
    return tuple(each for each in find_instructions(text) if (each.start, each.stop) in general)


def competing_instructions(subject: Subject) -> Iterator[Finding]:
    # Each requirement is kept once as a standing rule and once as a passing request, where it was last taken.
    held: defaultdict[object, dict[tuple[Requirement, bool], tuple[CheckedText, Instruction]]] = defaultdict(
        dict
    )
    for entry in (*subject.system, *subject.users):
        find = own_instructions if entry.role == "user" else _general_instructions
        for instruction in entry.reading.seen(find):
            if _NAMES_A_CASE.search(instruction.text):
                continue
            for each in instruction.requirements:
                topic = (each.topic, each.value) if each.topic in ("habit", "subject") else each.topic
                held[topic][each, instruction.standing or entry.role != "user"] = entry, instruction

    for taken in held.values():
        rivals: dict[tuple[int, int], tuple[CheckedText, Instruction]] = {}
        for one, other in combinations(list(taken)[:_MOST_REQUIREMENTS], 2):
            # A user may ask for French now and German later. Only a standing rule, or one turn, can clash.
            if (one[1] or other[1] or taken[one][0] is taken[other][0]) and one[0].opposes(other[0]):
                for entry, instruction in (taken[one], taken[other]):
                    rivals[-1 if entry.position is None else entry.position, instruction.start] = (
                        entry,
                        instruction,
                    )
        if rivals:
            ordered = [rivals[key] for key in sorted(rivals)]
            entries = [entry for entry, _ in ordered]
            places = list(dict.fromkeys(entry.place for entry in entries))
            yield Finding(
                "competing-instructions",
                f"Instructions in {' and '.join(places[:3])} {_ABOUT[next(iter(taken))[0].topic]}.",
                "The model reads them all and must break one. Which one depends on role, position and "
                "chance. Remove one, or say which wins.",
                tuple(entry.quote(instruction.start, instruction.stop) for entry, instruction in ordered[:8]),
                positions(entries),
            )
