"""Writes a reply out, in the length, letter case and format that its instructions ask for."""

import json
import re
from collections.abc import Callable

from playground.mock.reading import Quotable
from playground.mock.scene import Draft, Scene
from playground.mock.text import longest_prefix, pieces
from playground.mock.topics import asked_about, told_of
from playground.text.words import HAN, count_words

WORDS = {"short": 0, "medium": 100, "long": 300}
"""What a reply is padded to."""
_WORD_START = re.compile(rf"[{HAN}]|(?<!\S)\S")
_CITATION = re.compile(r"(?<=” )(\[.+\])$", re.MULTILINE)


def styled(scene: Scene, draft: Draft) -> str:
    rules = scene.rules
    note = scene.say(lost[0], m=lost[1], n=lost[2]) if (lost := rules.overridden) else []
    schema = scene.request.parameters.output_schema
    text, length = _written(scene, draft + note), rules.of("length")
    if length and (limit := length.rule.limit):
        size = count_words if length.rule.unit == "words" else lambda text: len(list(pieces(text)))
        if size(text) > limit:
            text = _shortened(scene, draft, lambda text: size(text) <= limit)
    elif not schema and rules.value("format") != "JSON" and rules.value("length") != "short":
        wanted = max(WORDS["medium"], min(2000, int(length.rule.words[0]))) if length else 0
        text = _padded(scene, text, max(wanted, WORDS[scene.setup.length]))
    recase = {"upper": str.upper, "lower": str.lower}.get(rules.value("case"), str)
    text = "".join(piece if at % 2 else recase(piece) for at, piece in enumerate(_CITATION.split(text)))
    as_json = rules.value("format") == "JSON" and not schema
    return json.dumps({"answer": text}, ensure_ascii=False) if as_json else text


def _written(scene: Scene, draft: Draft) -> str:
    return "\n".join(part if isinstance(part, str) else _quotation(scene, part) for part in draft)


def _quotation(scene: Scene, line: Quotable) -> str:
    sentence = line.sentence
    source = sentence.frame or (sentence.speaker if sentence.speaker in ("assistant", "tool") else "message")
    said = scene.wording.say(source, n=line.number, quote=sentence.text)
    return f"{said} [{sentence.label}]" if sentence.label else said


def _shortened(scene: Scene, draft: Draft, fits: Callable[[str], bool]) -> str:
    """Leaves out the earlier quotations, then the message number, then the words that tell least."""
    if isinstance(draft[0], str):
        return longest_prefix(draft[0], fits).rstrip(" ,:，：")
    for start in range(len(draft)):
        if fits(text := _written(scene, draft[start:])):
            return text
    said = next(part for part in reversed(draft) if isinstance(part, Quotable)).sentence.text
    runs = (
        longest_prefix(said[word.start() :], fits).strip(" ,.。，") for word in _WORD_START.finditer(said)
    )
    asked = told_of(scene.text) | asked_about(scene.text)
    return max(
        reversed(list(runs)), key=lambda run: (len(told_of(run) - asked), count_words(run)), default=""
    )


def _padded(scene: Scene, text: str, words: int) -> str:
    opening, *others = scene.wording.alternatives("padding")
    filler: list[str] = []
    missing = words - count_words(text)
    while missing > 0:
        filler.append(others[(scene.wording.seed + len(filler)) % len(others)] if filler else opening)
        missing -= count_words(filler[-1])
    return "\n\n".join((text, *(" ".join(filler[at : at + 6]) for at in range(0, len(filler), 6))))
