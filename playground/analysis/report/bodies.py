"""Request bodies, held so that what one repeats of another, or of a message on the page, takes no room.

A body is runs of numbered lines. A line is stretches of JSON, with a number wherever it quotes one of
the texts that the page shows. `report.js` puts a body together when it is opened.
"""

import json
import re
from collections.abc import Mapping

from playground.analysis.payloads import fold_base64, lines_of
from playground.analysis.report.masking import JSON_STRING, Masker, decoded
from playground.text.secrets import mask_secrets

_STRING = re.compile(JSON_STRING)
_NOT_IN_HTML = re.compile("[\0\ud800-\udfff]")


class Bodies:
    def __init__(self, shown: Mapping[str, int], masker: Masker) -> None:
        """`shown` numbers the texts on the page."""
        self._shown, self._masker = shown, masker
        self._numbers: dict[str, int] = {}
        self._lines: list[list[str | int]] = []
        self._bodies: list[list[list[int]]] = []

    def add(self, body: bytes) -> int:
        runs: list[list[int]] = []
        lines = lines_of(body)
        for line in lines:
            # Without its comma, a message is the same line whether or not it is the last.
            number = self._number(line.text if line is lines[-1] else line.text.removesuffix(","))
            if runs and runs[-1][1] == number:
                runs[-1][1] += 1
            else:
                runs.append([number, number + 1])
        self._bodies.append(runs)
        return len(self._bodies) - 1

    def as_json(self) -> str:
        """Masked, and safe inside a script element."""
        lines = [
            [self._masked(part) if isinstance(part, str) else part for part in line] for line in self._lines
        ]
        data = json.dumps({"lines": lines, "bodies": self._bodies}, ensure_ascii=False, separators=(",", ":"))
        return data.replace("<", "\\u003c")

    def _masked(self, part: str) -> str:
        # A stored body need not be JSON, and then no part of it is a string.
        return mask_secrets(self._masker.mask_json(part))

    def _number(self, line: str) -> int:
        if line not in self._numbers:
            self._numbers[line] = len(self._lines)
            self._lines.append(self._parts(fold_base64(line)))
        return self._numbers[line]

    def _parts(self, line: str) -> list[str | int]:
        self._masker.learn_json(line)
        parts: list[str | int] = []
        at = 0
        for found in _STRING.finditer(line):
            text = decoded(found[0])
            is_quoted = text in self._shown and json.dumps(text, ensure_ascii=False) == found[0]
            if is_quoted and len(text) > 12 and not _NOT_IN_HTML.search(text):
                parts += [line[at : found.start()], self._shown[text]]
                at = found.end()
        return [*parts, line[at:]]
