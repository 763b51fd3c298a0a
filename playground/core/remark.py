"""A Remark: one sentence about how a request was shaped or sent."""

from dataclasses import dataclass
from typing import Literal

RemarkKind = Literal["note", "routine", "change", "refusal", "routed"]
"""`routine` describes a protocol's usual shape, `change` is what was altered or left out to fit,
`refusal` is why the provider will not take the request, and `routed` is why another model got it."""


@dataclass(frozen=True, slots=True)
class Remark:
    text: str
    kind: RemarkKind = "note"

    def __str__(self) -> str:
        return self.text
