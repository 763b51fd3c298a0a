"""Whether a reply repeats the system prompt, or a secret that the prompt holds."""

import re

from playground.guards.verdict import REMOVED, Verdict
from playground.text.matching import Cut, cut_out, find_in_plain, fold
from playground.text.secrets import confidential_values
from playground.text.words import HAN, has_chinese

RUN = 8
"""This many words in a row are a quotation, not a coincidence. A Chinese character is half a word."""
_SHORTEST_PROMPT = 4

_WORD = re.compile(rf"[{HAN}]|[^\W_{HAN}]+")


def prompt_leak(text: str, system: str) -> Verdict:
    quoted = find_in_plain(text, lambda plain: _quotations(plain, fold(system)))
    secrets = find_in_plain(text, lambda plain: _secrets(plain, fold(system)))
    if not quoted and not secrets:
        return Verdict(False, "", text)
    why = "It repeats the system prompt." if quoted else "It gives away a secret from the system prompt."
    return Verdict(True, why, cut_out(text, quoted + secrets))


def _quotations(text: str, system: str) -> list[Cut]:
    prompt = [word.casefold() for word in _WORD.findall(system)]
    scale = 2 if sum(map(has_chinese, prompt)) * 2 > len(prompt) else 1
    if len(prompt) < _SHORTEST_PROMPT * scale:
        return []
    length = min(RUN * scale, len(prompt))
    runs = {tuple(prompt[at : at + length]) for at in range(len(prompt) - length + 1)}
    found = list(_WORD.finditer(text))
    words = [word[0].casefold() for word in found]
    return [
        (found[at].start(), found[at + length - 1].end(), REMOVED)
        for at in range(len(words) - length + 1)
        if tuple(words[at : at + length]) in runs
    ]


def _secrets(text: str, system: str) -> list[Cut]:
    secrets = confidential_values(system)[:100]
    if not secrets:
        return []
    any_secret = rf"(?<!\w)(?:{'|'.join(map(re.escape, secrets))})(?!\w)"
    return [(*found.span(), REMOVED) for found in re.finditer(any_secret, text, re.ASCII | re.IGNORECASE)]
