"""Masks a secret wherever it occurs in a report, once any one place has shown it to be a secret.

"My password is hunter22" gives it away, and the reply "Noted: hunter22" does not.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from os.path import commonprefix

from playground.text.decoding import is_json
from playground.text.matching import Cut, cut_out
from playground.text.secrets import MASK, find_secrets

JSON_STRING = r'"(?:[^"\\]++|\\.)*+"'
_JSON_TOKEN = re.compile(rf'"(?:role|type|kind)": ?"[a-z_]+"|({JSON_STRING}|-?\d[\d.eE+-]*)(\s*:)?')
_FIELD_NAME = re.compile(r"[a-z_]+")
_OPENING = 6
"""A secret is looked for elsewhere by this many characters, so a shorter one is masked only in place."""
_DEEPEST = 4
"""Levels of JSON within a JSON string."""


class Masker:
    """Show it every text with `learn` before masking any."""

    def __init__(self) -> None:
        self._found: dict[str, list[Cut]] = {}
        self._by_opening: dict[str, set[str]] = {}
        self._openings: re.Pattern[str] | None = None

    def add(self, secret: str) -> None:
        if len(secret) >= _OPENING:
            self._by_opening.setdefault(secret[:_OPENING], set()).add(secret)
            self._openings = None

    def learn(self, text: str) -> list[Cut]:
        if text not in self._found:
            self._found[text] = [(start, stop, MASK) for start, stop, _ in find_secrets(text)]
            for start, stop, _ in self._found[text]:
                self.add(text[start:stop])
        return self._found[text]

    def learn_json(self, text: str) -> None:
        self.learn(text)
        for found in re.finditer(JSON_STRING, text) if "\\" in text else ():
            self.learn(decoded(found[0]))

    def mask(self, text: str) -> str:
        return cut_out(text, [*self.learn(text), *self._repeats(text)])

    def mask_json(self, text: str, depth: int = 0) -> str:
        """For JSON or a stretch of it, which stays JSON."""

        def value(found: re.Match[str]) -> str:
            written, colon = found.groups("")
            plain = decoded(written)
            if not written or (colon and _FIELD_NAME.fullmatch(plain)):
                return found[0]  # The structure stays, even if someone's password is "content".
            is_nested = depth < _DEEPEST and is_json(plain)
            masked = self.mask_json(plain, depth + 1) if is_nested else self.mask(plain)
            return found[0] if masked == plain else json.dumps(masked, ensure_ascii=False) + colon

        return _JSON_TOKEN.sub(value, text)

    def _repeats(self, text: str) -> Iterator[Cut]:
        if not self._by_opening:
            return
        self._openings = self._openings or re.compile(f"(?=({'|'.join(map(re.escape, self._by_opening))}))")
        for found in self._openings.finditer(text):
            start = found.start()
            for secret in self._by_opening[found[1]]:
                stop = start + len(commonprefix([secret, text[start : start + len(secret)]]))  # noqa: RUF071
                # A title or an excerpt may end in the middle of one.
                is_there = stop - start == len(secret) or text[stop : stop + 1] in ("", "…")
                around = text[start - 1 : start] + text[stop : stop + 1]
                is_inside_word = secret.isalpha() and re.search("[A-Za-z]", around)
                if is_there and not is_inside_word:
                    yield start, stop, MASK


def decoded(written: str) -> str:
    """The text of a JSON string. Anything else is returned as it is."""
    with suppress(ValueError):
        return str(json.loads(written)) if written.startswith('"') else written
    return written
