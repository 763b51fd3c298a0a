"""A Notice: one sentence beside a result, about what was skipped, changed or estimated."""

from dataclasses import dataclass
from typing import Literal

NoticeKind = Literal["note", "routine", "change", "refusal", "routed", "estimate", "uncounted", "skipped"]
"""
- `routine` describes a protocol's usual shape, and `change` what was altered or left out to fit.
- `refusal` is why the provider will not take the request, and `routed` is why another model got it.
- `estimate` is something that had to be assumed, and `uncounted` makes tokens and costs lower bounds.
- `skipped` is a part of a file that was left out.
"""


@dataclass(frozen=True, slots=True)
class Notice:
    text: str
    kind: NoticeKind = "note"

    def __str__(self) -> str:
        return self.text

    @property
    def about_costs(self) -> str:
        return f"{self.text} Tokens and costs are lower bounds." if self.kind == "uncounted" else self.text
