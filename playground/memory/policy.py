"""A Policy: a Preset, a size and a few options, written as `tokens:4000,step=1000`."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Option:
    name: str
    """Also the name of its field on a Policy."""
    label: str
    about: str
    takes_number: bool = False
    """Otherwise it is on or off."""


OPTIONS = {
    option.name: option
    for option in (
        Option(
            "step",
            "Trim in steps",
            "Drops this much at once, so the cache survives between trims.",
            takes_number=True,
        ),
        Option(
            "first", "Keep the opening turns", "The task is often set in the first turns.", takes_number=True
        ),
        Option("mask", "Mask old tool output", "Results from before this turn become a short placeholder."),
        Option("summary", "Summarise what is left out", "Costs a call now and then."),
        Option(
            "facts", "List facts as they are stated", "Costs a call on most turns. The list is always sent."
        ),
        Option("embed", "Search by meaning too", "Finds other wordings. Needs an embedding model."),
    )
}


@dataclass(frozen=True, slots=True)
class Preset:
    """One way to set the four stages."""

    name: str
    label: str
    tradeoff: str
    """One sentence."""
    unit: Literal["messages", "tokens"] | None = None
    """What its size counts; None if it has no size."""
    default_size: int | None = None
    options: tuple[str, ...] = ()
    recent_share: float = 1
    """How much of the size goes to the most recent turns."""
    summarises: bool = False
    keeps_facts: bool = False
    rank: Literal["relevance", "recency"] | None = None
    """How the retrieve stage ranks the older turns that it brings back."""
    why_not: str = "does not fit the budget"
    """The reason shown beside what it leaves out. `{size}` stands for the size."""


@dataclass(frozen=True, slots=True)
class Policy:
    """Made by `parse_policy`, which checks it."""

    preset: Preset
    size: int | None = None
    step: int = 0
    """In the preset's unit."""
    first: int = 0
    mask: bool = False
    summary: bool = False
    facts: bool = False
    embed: bool = False

    @property
    def name(self) -> str:
        return self.preset.name

    @property
    def budget(self) -> int | None:
        """The most tokens that the whole prompt may take."""
        return self.size if self.preset.unit == "tokens" else None

    @property
    def summarises(self) -> bool:
        return self.summary or self.preset.summarises

    @property
    def keeps_facts(self) -> bool:
        return self.facts or self.preset.keeps_facts

    def __str__(self) -> str:
        head = self.name if self.size is None else f"{self.name}:{self.size}"
        chosen = ((name, value) for name in OPTIONS if (value := getattr(self, name)))
        return ",".join(
            [
                head,
                *(name if value is True else f"{name}={value}" for name, value in chosen),
            ]
        )

    def __repr__(self) -> str:
        return f"<Policy {self}>"
