"""Masks a secret or personal data wherever it occurs in a report, once any one place has given it away.

"My password is hunter22" gives it away, and the reply "Noted: hunter22" does not.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from playground.text.credentials import find_generated
from playground.text.decoding import is_json
from playground.text.matching import Cut, cut_out, find_in_plain
from playground.text.personal_data import KINDS, find_details
from playground.text.secrets import MASK, find_secrets

JSON_STRING = r'"(?:[^"\\]++|\\.)*+"'
_JSON_TOKEN = re.compile(rf'"(?:role|type|kind)": ?"[a-z_]+"|({JSON_STRING}|-?\d[\d.eE+-]*)(\s*:)?')
_FIELD_NAME = re.compile(r"[a-z_]+")
_OPENING = 6
"""A secret is looked for elsewhere by this many characters, so a shorter one is masked only in place."""
_LISTED = 8
_DEEPEST = 4
"""Levels of JSON within a JSON string."""


class Masker:
    """Show it every text with `learn` before masking any."""

    def __init__(self, personal_data: bool = True) -> None:
        """Without `personal_data`, only secrets are masked."""
        self.personal_data = personal_data
        self._found: dict[str, list[Cut]] = {}
        self._kinds: dict[str, str] = {}
        """What each value is: a stand-in from KINDS, or words such as "a password"."""
        self._by_opening: dict[str, dict[int, set[str]]] = {}
        """The values, by their opening and then by their length."""

    @property
    def limits(self) -> str:
        sought = "keys, passwords and personal data" if self.personal_data else "keys and passwords"
        return (
            f"Rules look for {sought}. They miss some, and skip names and images, so read the report first."
        )

    def masked(self) -> list[str]:
        """A line for each kind of value that was found, with too little of each to use it."""
        hints: dict[str, list[str]] = {}
        for value, kind in self._kinds.items():
            shown = min(3, len(value) // 6)
            hints.setdefault(KINDS.get(kind, kind), []).append(
                f"{value[:shown]}…{value[len(value) - shown :]}"
            )
        lines = []
        for kind, each in hints.items():
            more = f" and {len(each) - _LISTED:,} more" if len(each) > _LISTED else ""
            lines.append(f"{kind[0].upper()}{kind[1:]}: {', '.join(each[:_LISTED])}{more}")
        return lines

    def learn(self, text: str) -> list[Cut]:
        if text not in self._found:
            found = find_secrets(text) + find_in_plain(text, find_generated)
            if self.personal_data:  # In user:password@host, the password is no e-mail address.
                starts = {start for start, _, _ in found}
                found += [cut for cut in find_details(text) if cut[0] not in starts]
            cuts, reached = [], 0
            for start, stop, kind in sorted(found, key=lambda cut: (cut[0], -cut[1])):
                if stop > reached:
                    self._add(text[start:stop], kind)
                    cuts.append((start, stop, _stand_in(kind)))
                    reached = stop
            self._found[text] = cuts
        return self._found[text]

    def _add(self, value: str, kind: str) -> None:
        self._kinds.setdefault(value, kind)
        if len(value) >= _OPENING:
            self._by_opening.setdefault(value[:_OPENING], {}).setdefault(len(value), set()).add(value)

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
        openings = self._by_opening
        starts = range(len(text)) if openings else ()
        for start in [at for at in starts if text[at : at + _OPENING] in openings]:
            for length, values in openings[text[start : start + _OPENING]].items():
                there = text[start : start + length]
                value = there if there in values else ""
                if not value and (len(there) < length or "…" in there):
                    there = there.partition("…")[0]  # A title or an excerpt may end in the middle of one.
                    value = next((each for each in values if each.startswith(there)), "")
                stop = start + len(there)
                around = text[start - 1 : start] + text[stop : stop + 1]
                if value and not (value.isalpha() and re.search("[A-Za-z]", around)):
                    yield start, stop, _stand_in(self._kinds[value])


def _stand_in(kind: str) -> str:
    return kind if kind in KINDS else MASK


def decoded(written: str) -> str:
    """The text of a JSON string. Anything else is returned as it is."""
    with suppress(ValueError):
        return str(json.loads(written)) if written.startswith('"') else written
    return written
