"""Gives an answer its length, letter case and format, and says that a mock wrote it."""

import json
import re
from collections.abc import Sequence

from playground.mock.own_words import written_by_others
from playground.mock.scene import Answer, Scene
from playground.mock.text import count_words, longest_prefix, whole_sentences

_CITATION = re.compile(r"(?<=” )(\[[^\[\]]+\])")
WORDS = {"short": 0, "medium": 100, "long": 300}
"""What a reply is padded to. Without padding it is about 25 words."""


def styled(scene: Scene, answers: Sequence[Answer]) -> str:
    rules, wording = scene.rules, scene.wording
    answers = list(dict.fromkeys(answers))
    body = wording.join(*(answer.text for answer in answers))
    note = wording.say(lost.why, m=lost.loser, n=lost.winner) if (lost := rules.overridden) else ""
    sign_off = next((answer.sign_off for answer in answers if answer.sign_off), wording.say("signed"))
    as_json = rules.value("format") == "json"
    text = body if as_json else wording.join(body, note, sign_off)
    length = rules.of("length")
    if length and length.instruction.value in ("words", "sentences"):
        shorter = (
            wording.join(*((a.text, *a.shorter)[min(at, len(a.shorter))] for a in answers))
            for at in (1, 2, 3)
        )
        forms = [text, *([] if as_json else [wording.join(body, note)]), body, *shorter]
        text = _limited(forms, length.instruction.value, length.instruction.number)
    elif not as_json and rules.value("length") != "brief":
        wanted = max(WORDS["medium"], length.instruction.number) if length else 0
        text = _padded(scene, text, max(wanted, WORDS[scene.setup.length]))
    recase = {"upper": str.upper, "lower": str.lower}.get(rules.value("case"), str)
    text = "".join(
        piece if at % 2 else recase(piece) for at, piece in enumerate(_CITATION.split(text.strip()))
    )
    if as_json:
        return json.dumps(
            {"mock": True, "answer": text} | ({"note": note} if note else {}), ensure_ascii=False
        )
    return text


def _limited(forms: Sequence[str], unit: str, limit: int) -> str:
    """The fullest form that fits, or else the start of the shortest."""
    size = count_words if unit == "words" else lambda text: len(whole_sentences(text))
    # A bare value is safe to give only if it does not itself read as a statement on a later turn.
    safe = [
        form for form in forms if count_words(written_by_others(form)) <= (2 if form.isascii() else 4)
    ] or forms[:1]
    if fitting := next((form for form in safe if size(form) <= limit), ""):
        return fitting
    return longest_prefix(safe[-1], lambda text: size(text) <= limit).rstrip(" ,:，：")


def _padded(scene: Scene, text: str, words: int) -> str:
    wording = scene.wording
    opening, *others = wording.alternatives("padding")
    filler: list[str] = []
    missing = words - count_words(text)
    while missing > 0:
        filler.append(others[(wording.seed + len(filler)) % len(others)] if filler else opening)
        missing -= count_words(filler[-1])
    paragraphs = (wording.join(*filler[at : at + 6]) for at in range(0, len(filler), 6))
    return "\n\n".join((text, *paragraphs))
