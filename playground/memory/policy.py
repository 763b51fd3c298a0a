"""A Policy: a Preset, a size and a few options, written as `tokens:4000,step=1000`."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Option:
    name: str
    """Also the name of its field on a Policy."""
    label: str
    about: str
    takes: Literal["number", "names"] | None = None
    """None if it is on or off."""
    unit: str = ""
    """What its number counts, if that is not what the policy's size counts."""
    refines_mask: bool = False


OPTIONS = {
    option.name: option
    for option in (
        Option(
            "step", "Trim in steps", "Drops this much at once, so the cache survives between trims.", "number"
        ),
        Option(
            "first", "Keep the opening turns", "The task is often set in the first turns.", "number", "turns"
        ),
        Option(
            "mask",
            "Mask old tool output",
            "All but this turn's last three results become a short placeholder.",
        ),
        Option(
            "keep",
            "Keep the last results",
            "This many stay whole, whichever turn they are in.",
            "number",
            "results",
            refines_mask=True,
        ),
        Option(
            "batch",
            "Mask in batches",
            "Masks this many at once, so the cache survives in between.",
            "number",
            "results",
            refines_mask=True,
        ),
        Option(
            "spare",
            "Spare these tools",
            "Their output is never masked. Join names with +.",
            "names",
            refines_mask=True,
        ),
        Option(
            "cap",
            "Cap each result",
            "A longer one is sent as its head and tail, with a marker.",
            "number",
            "tokens",
        ),
        Option("images", "Mask old images", "Images and files from earlier turns become a placeholder."),
        Option("summary", "Summarise what is left out", "Costs a call now and then."),
        Option(
            "facts", "List facts as they are stated", "Costs a call on most turns. The list is always sent."
        ),
        Option("embed", "Search by meaning too", "Finds other wordings. Needs an embedding model."),
    )
}
MASKING = ("mask", "keep", "batch", "spare", "cap", "images")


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
    """None if it needs no size."""
    options: tuple[str, ...] = ()
    recent_share: float = 1
    """How much of the size goes to the most recent turns."""
    summarises: bool = False
    keeps_facts: bool = False
    clears: bool = False
    """Whether it decides for itself which tool output to mask, and when."""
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
    keep: int = 0
    batch: int = 0
    spare: str = ""
    """Names of tools, joined by +."""
    cap: int = 0
    images: bool = False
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

    @property
    def drops_messages(self) -> bool:
        return bool(self.size or not self.preset.recent_share)

    @property
    def tradeoff(self) -> str:
        if self.name == "full" and (self.mask or self.cap or self.images):
            return "Keeps every message but shortens some, so what was cut may have to be fetched again."
        return self.preset.tradeoff

    @property
    def options(self) -> list[Option]:
        """Those that have an effect as it stands."""
        options = (OPTIONS[name] for name in self.preset.options)
        return [each for each in options if self.mask or self.preset.clears or not each.refines_mask]

    @property
    def in_words(self) -> str:
        said = [self.preset.label + (f", {self.size:,} {self.preset.unit}" if self.size else "")]
        for option in self.options:
            if (value := getattr(self, option.name)) is True:
                said.append(option.label.lower())
            elif value:
                amount = f"{value:,} {option.unit or self.preset.unit}" if option.takes == "number" else value
                said.append(f"{option.label.lower()} ({amount})")
        return "; ".join(said)

    def spares(self, tool: str) -> bool:
        return tool.lower() in self.spare.lower().split("+")

    def __str__(self) -> str:
        head = self.name if self.size is None else f"{self.name}:{self.size}"
        chosen = ((each.name, value) for each in self.options if (value := getattr(self, each.name)))
        return ",".join([head, *(name if value is True else f"{name}={value}" for name, value in chosen)])

    def __repr__(self) -> str:
        return f"<Policy {self}>"
