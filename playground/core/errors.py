"""What users are told: errors, which say what happened and what to do, and Notices beside a result."""

from dataclasses import dataclass
from typing import Literal

Fault = Literal["key", "model", "overflow", "rate", "quota", "network", "timeout", "cut", "server", "request"]
OVERFLOW_ADVICE = "Send less, or lower the reply limit."
"""The engine, which knows the conversation, puts better advice in its place."""


class PlaygroundError(Exception):
    """Its text is fit to show as it is, and never holds a key."""


class InputError(PlaygroundError, ValueError):
    """Something typed, uploaded or configured cannot be used."""


class Unsendable(InputError):
    """The next request is empty, or is too large for its window."""


class StoreError(PlaygroundError):
    """The database cannot be read or written."""


class CapReached(PlaygroundError):
    """A live call was not made, because it could pass a spend cap or a rate limit."""


class ProviderError(PlaygroundError):
    """A call failed, at the server or on the way there."""

    def __init__(self, message: str, fault: Fault, status: int | None = None) -> None:
        super().__init__(message)
        self.fault = fault
        self.status = status


def overflow_message(tokens: int | None = None, window: int | None = None, reserve: int = 0) -> str:
    """The one wording for a request that does not fit, whoever noticed it."""
    if tokens is None or window is None or tokens + reserve <= window:
        return f"This request does not fit the model's window. {OVERFLOW_ADVICE}"
    size = f"{tokens:,} tokens" + (f" plus {reserve:,} reserved for the reply" if reserve else "")
    return (
        f"This request is {size}, {tokens + reserve - window:,} over the {window:,} window. {OVERFLOW_ADVICE}"
    )


def missing_extra(what: str, extra: str) -> str:
    """The one wording for an optional part that is not installed."""
    return f'{what} needs the {extra} extra. In the project\'s folder, run: pip install ".[{extra}]"'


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
